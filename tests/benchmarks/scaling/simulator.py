"""A consumer group with a queue for each partition, second by second.

Many runs share one pass, as rows of the same arrays, because tuning KEDA takes a hundred of them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tests.benchmarks.scaling.assignor import deal
from tests.benchmarks.scaling.delays import Delays
from tests.benchmarks.scaling.scenario import Scenario
from tests.benchmarks.scaling.traces import Floats

Ints = NDArray[np.int64]
_CHUNK = 120
_SEED = 2


@dataclass
class View:
    """What can be seen of a group from outside. Arrays are by run and partition."""

    now: int
    replicas: Ints
    ends: Floats
    committed: Floats
    owners: Ints
    paused_until: Ints
    costs: Floats
    """The seconds per record that each pod has timed, by pod."""


class Policy(Protocol):
    period: int
    """Seconds between looks."""
    first_sizes: Sequence[int]
    """One for each run."""

    def sizes(self, view: View) -> Sequence[int]: ...


@dataclass(frozen=True)
class Outcome:
    p99_delay: float
    rebalances: int
    pod_seconds: int
    pods: Ints
    """By second."""
    delays: Floats
    """The worst, by second."""


def simulate(scenario: Scenario, policy: Policy) -> list[Outcome]:
    seconds, partitions = scenario.arrivals.shape
    group = _Group(scenario, policy.first_sizes)
    runs = len(policy.first_sizes)
    ends = np.vstack([np.zeros(partitions), scenario.arrivals.cumsum(axis=0)])
    noise = np.random.default_rng(_SEED).normal(1, scenario.service_noise, (seconds, partitions))
    speeds = scenario.capacity * noise.clip(0.1)
    delays = Delays(ends, runs)
    pods, worst = np.zeros((seconds, runs), dtype=np.int64), np.zeros((seconds, runs))
    for first in range(0, seconds, _CHUNK):
        last = min(first + _CHUNK, seconds)
        done = [group.done]
        for second in range(first, last):
            pods[second] = group.view.replicas
            group.advance(ends[second + 1], speeds[second])
            done.append(group.done)
            if group.view.now % policy.period == 0:
                group.resize(policy.sizes(group.view))
        worst[first:last] = delays.add(first, np.array(done))
    delays.add_unserved(group.done)
    steps = np.count_nonzero(np.diff(pods, axis=0), axis=0)
    return [
        Outcome(
            float(p99), int(steps[run]), int(pods[:, run].sum()), pods[:, run].copy(), worst[:, run].copy()
        )
        for run, p99 in enumerate(delays.percentile(99))
    ]


class _Group:
    def __init__(self, scenario: Scenario, sizes: Sequence[int]) -> None:
        self._scenario = scenario
        partitions = scenario.arrivals.shape[1]
        shape = (len(sizes), partitions)
        self.done = np.zeros(shape)
        self.view = View(
            now=0,
            replicas=np.array(sizes),
            ends=np.zeros(partitions),
            committed=np.zeros(shape),
            owners=np.array([deal([0] * partitions, size) for size in sizes]),
            paused_until=np.zeros(shape, dtype=np.int64),
            costs=np.full(partitions, 1 / scenario.capacity),
        )
        self._first_pod = np.arange(len(sizes))[:, None] * partitions
        self._ready_at = [[0] * size for size in sizes]
        self._due: defaultdict[int, set[int]] = defaultdict(set)

    def advance(self, ends: Floats, speeds: Floats) -> None:
        view = self.view
        for run in self._due.pop(view.now, ()):
            self._rebalance(run)
        # Pods commit in turn, and a commit holds what was done a second before it is read.
        commits = (view.owners + view.now) % self._scenario.commit_seconds == 0
        np.copyto(view.committed, self.done, where=commits)
        queued = (ends - self.done) * (view.paused_until <= view.now)
        pod = view.owners + self._first_pod
        pod_queues = np.bincount(pod.ravel(), queued.ravel())[pod]
        # A pod shares its time among its partitions in proportion to their queues.
        self.done = self.done + queued * np.minimum(speeds[view.owners] / (pod_queues + 1e-9), 1)
        view.costs += (1 / speeds - view.costs) / 5  # As in the consumer, about the last five seconds count.
        view.now, view.ends = view.now + 1, ends

    def resize(self, sizes: Sequence[int]) -> None:
        view = self.view
        for run in np.flatnonzero(view.replicas != sizes).tolist():
            size, ready_at = sizes[run], self._ready_at[run]
            at = view.now + (self._scenario.start_seconds if size > len(ready_at) else 0)
            ready_at[:] = (ready_at + [at] * size)[:size]  # The newest pods go first.
            view.replicas[run] = size
            self._due[at].add(run)

    def _rebalance(self, run: int) -> None:
        view = self.view
        owners = deal(view.owners[run].tolist(), sum(at <= view.now for at in self._ready_at[run]))
        moved = view.owners[run] != owners
        view.owners[run] = owners
        view.committed[run, moved] = self.done[run, moved]
        view.paused_until[run, moved] = view.now + self._scenario.pause_seconds
