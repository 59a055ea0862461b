"""How fast the handler is, and what follows from that."""

_TURN_SECONDS = 0.1
_MEMORY_SECONDS = 5.0
_FIRST_DEPTH = 16


class Pace:
    def __init__(self) -> None:
        self._seconds = 0.0
        self._records = 0.0
        self._latest: float | None = None

    def observe(self, records: int, seconds: float) -> None:
        # Old figures fade with the work done since, by time and by count, so that a pause teaches nothing.
        kept = 1 / (1.01 + seconds / _MEMORY_SECONDS)
        self._seconds = self._seconds * kept + seconds
        self._records = self._records * kept + records
        self._latest = seconds / records

    @property
    def seconds_per_record(self) -> float | None:
        return self._seconds / self._records if self._records else None

    @property
    def turn_size(self) -> int:
        """Long enough to share the bookkeeping, and short enough to be fair to other partitions."""
        return 1 if self._latest is None else int(_TURN_SECONDS / max(self._latest, 1e-9)) or 1

    def records_within(self, seconds: float) -> int:
        if not self._records:
            return _FIRST_DEPTH
        return int(seconds * self._records / (self._seconds or 1e-9)) or 1
