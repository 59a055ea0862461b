"""Runs every policy on one scenario, and sums many such comparisons up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np

from tests.benchmarks.scaling.keda import TUNINGS, Baselines, Tuning
from tests.benchmarks.scaling.scenario import Scenario
from tests.benchmarks.scaling.shipped import Shipped
from tests.benchmarks.scaling.simulator import Outcome, simulate

FIGURES = ("p99_delay", "rebalances", "pod_seconds")


@dataclass(frozen=True)
class Comparison:
    ours: Outcome
    tuned_keda: Outcome
    tuning: Tuning
    default_keda: Outcome
    fixed: Outcome
    foresight_pod_seconds: int
    target_delay: float

    @property
    def keeps_up_with_keda(self) -> bool:
        """Whether ours meets the target, if tuned KEDA does."""
        return self.ours.p99_delay <= self.target_delay or self.tuned_keda.p99_delay > self.target_delay


def compare(scenario: Scenario, *, notes: bool) -> Comparison:
    baselines = simulate(scenario, Baselines(scenario.arrivals.shape[1]))
    keda, fixed = baselines[: len(TUNINGS)], baselines[len(TUNINGS) :]
    tuned = best(keda, scenario.target_delay)
    return Comparison(
        ours=simulate(scenario, Shipped(scenario, notes=notes))[0],
        tuned_keda=keda[tuned],
        tuning=TUNINGS[tuned],
        default_keda=keda[TUNINGS.index(Tuning())],
        fixed=fixed[best(fixed, scenario.target_delay)],
        foresight_pod_seconds=foresight(scenario),
        target_delay=scenario.target_delay,
    )


def best(outcomes: Sequence[Outcome], target_delay: float) -> int:
    """The index of the cheapest run that meets the target, or else of the one with the lowest delay."""
    return min(
        range(len(outcomes)),
        key=lambda run: (max(outcomes[run].p99_delay, target_delay), outcomes[run].pod_seconds),
    )


def foresight(scenario: Scenario) -> int:
    """Pod-seconds if each target delay's records got just their work, from at least one pod, at no cost."""
    records = scenario.arrivals.sum(axis=1)
    starts = np.arange(0, len(records), round(scenario.target_delay))
    work = np.add.reduceat(records, starts) / scenario.capacity
    return round(float(np.maximum(work, np.diff(starts, append=len(records))).sum()))


def ratios(comparisons: Iterable[Comparison]) -> dict[str, float]:
    """Ours over tuned KEDA's, in geometric mean. A run with no rebalance counts as having one."""
    pairs = [(each.ours, each.tuned_keda) for each in comparisons]
    return {
        name: geometric_mean((getattr(ours, name) or 1) / (getattr(keda, name) or 1) for ours, keda in pairs)
        for name in FIGURES
    }
