"""How fast records arrive: averaged for long enough to be exact, yet quick to see a surge."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

_SHORTEST_WINDOW, _LONGEST_WINDOW = 6.0, 60.0
_SHORTEST_SPAN = 0.5
_SURGE_READS = 3  # One burst can straddle two.
_SURGE = 1.2
_DEVIATIONS = 4  # Of a Poisson count, so that chance on a quiet topic is no surge.


class _Sample(NamedTuple):
    time: float
    total: int
    ends: Sequence[int]

    def rate_until(self, later: _Sample) -> float:
        return max(later.total - self.total, 0) / (later.time - self.time)


class Arrivals:
    def __init__(self) -> None:
        self._samples: deque[_Sample] = deque()

    def observe(self, now: float, ends: Sequence[int], target_delay: float) -> list[float] | None:
        """Each partition's records per second, or None at first sight. `now` has to advance."""
        samples = self._samples
        samples.append(_Sample(now, sum(ends), ends))
        # Spread over the target delay, a burst asks for just the pods that clear it in time.
        window = min(max(target_delay, _SHORTEST_WINDOW), _LONGEST_WINDOW)
        while len(samples) > 2 and now - samples[1].time >= window:
            samples.popleft()
        if self._surged(_SURGE_READS):
            self.keep(_SURGE_READS)  # That drops the interval in which it began.
        span = now - samples[0].time
        if span < _SHORTEST_SPAN:
            return None
        return [
            (end - earlier) / span if end > earlier else 0.0
            for end, earlier in zip(ends, samples[0].ends, strict=True)
        ]

    def keep(self, reads: int) -> None:
        """Forgets all but the latest reads."""
        while len(self._samples) > reads:
            self._samples.popleft()

    @property
    def rising(self) -> bool:
        """Whether the latest read alone is high, so that a burst cannot yet be told from a surge."""
        return self._surged(1)

    def _surged(self, reads: int) -> bool:
        if len(self._samples) < reads + 2:
            return False
        latest = [self._samples[index] for index in range(-reads - 1, 0)]
        span = latest[-1].time - latest[0].time
        expected = self._samples[0].rate_until(latest[0]) * span
        sustained = min(earlier.rate_until(later) for earlier, later in pairwise(latest)) * span
        return sustained > max(expected * _SURGE, expected + _DEVIATIONS * sqrt(expected + 1))
