"""The topic, the pods and the load of one simulated run."""

from dataclasses import dataclass

import numpy as np

from tests.benchmarks.scaling.traces import Floats

PARTITIONS = 24
_SEED = 1
_ZIPF = 0.32  # Gives the busiest of 24 partitions twice the mean.
_RATE_NOISE = 0.05


@dataclass(frozen=True)
class Scenario:
    arrivals: Floats
    """Records, by second and partition."""
    capacity: float = 100.0
    """A pod's records per second."""
    service_noise: float = 0.1
    start_seconds: int = 10
    pause_seconds: int = 3
    commit_seconds: int = 1
    target_delay: float = 30.0


def arrivals_of(trace: Floats, *, skewed: bool) -> Floats:
    """Poisson counts around a rate that is itself noisy."""
    random = np.random.default_rng(_SEED)
    weights = random.permutation(np.arange(1, PARTITIONS + 1) ** -_ZIPF) if skewed else np.ones(PARTITIONS)
    # The busiest partition gets what each does under an even spread, which keeps the load servable.
    shares = weights / weights.max() / PARTITIONS
    rates = trace * random.gamma(_RATE_NOISE**-2, _RATE_NOISE**2, len(trace))
    return random.poisson(np.outer(rates, shares)).astype(float)
