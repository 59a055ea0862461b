"""When fewer pods have been enough for long enough."""

from collections import deque

# In target delays.
_SHORTEST_WAIT = 2
_LONGEST_WAIT = 32

_SHORTEST_SECONDS = 15.0
_SAME_LOAD = 1.05


class Calm:
    """The wait doubles whenever a step down is taken back soon, or under the same load."""

    def __init__(self) -> None:
        self._patience = _SHORTEST_WAIT
        self._since: float | None = None
        self._sizes: deque[tuple[float, int]] = deque()
        self._shrunk_at: float | None = None
        self._shrunk_for = 0.0

    def size(self, now: float, wanted: int, target_delay: float) -> int | None:
        """Notes that `wanted` would do now, and returns the size to shrink to once the wait is over."""
        if self._since is None:
            self._since = now
            self._sizes.clear()
        wait = self._wait(target_delay)
        peak = self._peak(now, wanted, wait / 2)  # The first half still holds the tail of the load.
        return peak if now - self._since >= wait else None

    def disturb(self) -> None:
        self._since = None

    def stepped(self, now: float, arrival: float, target_delay: float, *, up: bool) -> None:
        if self._shrunk_at is not None:
            soon = now - self._shrunk_at < self._wait(target_delay)
            if up and (soon or arrival < self._shrunk_for * _SAME_LOAD):
                self._patience = min(self._patience * 2, _LONGEST_WAIT)
            else:
                self._patience = max(self._patience // 2, _SHORTEST_WAIT)
        self._shrunk_at, self._shrunk_for = None if up else now, arrival
        self.disturb()

    def _wait(self, target_delay: float) -> float:
        return self._patience * max(target_delay, _SHORTEST_SECONDS / _SHORTEST_WAIT)

    def _peak(self, now: float, wanted: int, window: float) -> int:
        """The largest size wanted within the window. Entries that can never be the largest are dropped."""
        sizes = self._sizes
        while sizes and sizes[-1][1] <= wanted:
            sizes.pop()
        sizes.append((now, wanted))
        while sizes[0][0] < now - window:
            sizes.popleft()
        return sizes[0][1]
