"""How long a partition's oldest unfinished record has waited.

A record's own timestamp says when it was made, which for a replay is long before it arrived. So the wait is
counted from when the log's end was first seen past it. That can fall short by one read, and never overstates.
"""

from typing import NamedTuple

from kafkalistener.snapshots.group import PartitionSnapshot

_MOST_MARKS = 128


class _Mark(NamedTuple):
    time: float
    end: int


class EndHistory:
    __slots__ = ("_marks",)

    def __init__(self) -> None:
        self._marks: list[_Mark] = []
        """Rising ends. Records below the first arrived at some unknown time before it."""

    def delay(self, partition: PartitionSnapshot, now: float, timestamp: float | None = None) -> float:
        """`timestamp` is that of the oldest unfinished record, for when no note gives it."""
        oldest = partition.finished
        self._record(_Mark(now, partition.end), oldest)
        if oldest == partition.end:
            return 0.0
        first = self._marks[0]
        if oldest >= first.end:
            arrived = self._marks[1].time
        else:
            made = (partition.note and partition.note.oldest) or timestamp
            arrived = made if made and 0 < made < first.time else first.time
        return max(now - arrived, 0.0)

    def _record(self, mark: _Mark, oldest: int) -> None:
        marks = self._marks
        if marks and mark.end < marks[-1].end:  # The topic was made anew.
            marks.clear()
        if not marks or mark.end > marks[-1].end:
            marks.append(mark)
        while len(marks) > 1 and marks[1].end <= oldest:
            del marks[0]
        if len(marks) > _MOST_MARKS:
            # Drops the mark whose neighbours are closest, which keeps the rest evenly spread.
            del marks[min(range(2, len(marks) - 1), key=lambda i: marks[i + 1].time - marks[i - 1].time)]
