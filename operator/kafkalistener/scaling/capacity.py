"""What one consumer can do, learnt from offsets alone."""

from kafkalistener.scaling.trail import Stint

_MEMORY_SECONDS = 60.0
_CHANGED = 1.3
_TIMING_ERROR = 1.0
_TRUSTED_SECONDS = 4 * 3600


class Capacity:
    def __init__(self, rate: float | None = None) -> None:
        self.rate = rate
        """Records per second."""
        self.measured = rate is not None
        """Otherwise no consumer has been seen flat out, and the rate is only the most seen so far."""
        self._weight = 0.0
        self._confirmed: float | None = None

    def observe(self, stint: Stint, now: float) -> None:
        if not stint.flat_out:
            self.rate = max(self.rate or 0, stint.records / (stint.seconds + _TIMING_ERROR))
            return
        rate = stint.records / stint.seconds
        if self.rate is None or not 1 / _CHANGED < rate / self.rate < _CHANGED:
            self._weight = 0
        self.rate = ((self.rate or 0) * self._weight + stint.records) / (self._weight + stint.seconds)
        self._weight = min(self._weight + stint.seconds, _MEMORY_SECONDS)
        self.measured, self._confirmed = True, now

    def trusted(self, now: float) -> bool:
        """A consumer that has become faster never shows it while it has too many pods, so trust runs out."""
        if self._confirmed is None:
            self._confirmed = now
        return self.measured and now - self._confirmed < _TRUSTED_SECONDS
