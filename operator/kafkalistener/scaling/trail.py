"""Follows one member of the group from commit to commit.

Between commits, lag grows even for a consumer that keeps up. Only what it is just after one is backlog.
"""

from collections.abc import Sequence
from typing import NamedTuple

MARKER = 1
"""The lag of an own consumer that has read everything, if a transaction marker is the last entry."""
_STINT_SECONDS = 8.0  # A commit's time is known only to within one read.
_SILENT_TARGETS = 10
_UNEVEN = 0.1


class Offsets(NamedTuple):
    """One read of every partition."""

    time: float
    positions: Sequence[int]
    ends: Sequence[int]


class Stint(NamedTuple):
    """What a member got through between two of its commits."""

    records: float
    seconds: float
    flat_out: bool
    """It never ran out of records, so this is all that it can do."""


class Trail:
    def __init__(self, partitions: Sequence[int], first: Offsets) -> None:
        self.partitions = partitions
        """Indexes into the offsets."""
        self.waiting = dict.fromkeys(partitions, 0)
        self.stuck: set[int] = set()
        self.unsure = False
        """It has lag and is late to commit: either slow or stuck."""
        self._advanced = dict.fromkeys(partitions, first.time)
        self._commit: Offsets | None = None
        self._heard = first.time
        self._commit_gap = 0.0
        self._stint_start = first
        self._busy = False

    def observe(self, before: Offsets, now: Offsets, target_delay: float) -> Stint | None:
        moved, lagging = [], False
        for each in self.partitions:
            if now.positions[each] != before.positions[each]:
                moved.append(each)
            elif now.ends[each] - now.positions[each] > MARKER:
                lagging = True
            else:
                self._advanced[each], self.waiting[each] = now.time, 0
                self.stuck.discard(each)
        if moved:
            return self._committed(moved, before, now, target_delay)
        if not lagging:
            self._heard = now.time
        overdue = now.time - self._heard - 2 * self._commit_gap
        if overdue > _SILENT_TARGETS * target_delay:
            self.stuck.update(self.partitions)
        late = self._commit is None or overdue > target_delay / 2
        self.unsure = lagging and late and len(self.stuck) < len(self.partitions)
        return None

    def _committed(
        self, moved: list[int], before: Offsets, now: Offsets, target_delay: float
    ) -> Stint | None:
        last = self._commit
        # Records that were there at its last commit are still not done, so it cannot have been idle.
        busy = last is not None and any(last.ends[each] - now.positions[each] > MARKER for each in moved)
        self._commit_gap = now.time - self._heard
        self._commit, self._heard, self.unsure = now, now.time, False
        self.stuck.difference_update(moved)
        for each in moved:
            self._advanced[each] = now.time
        patience = target_delay + 2 * self._commit_gap
        for each, advanced in self._advanced.items():
            # A partition that stands still is waiting its turn only if the member has other work.
            queued = busy or advanced == now.time
            if not queued and now.time - advanced > patience:
                self.stuck.add(each)
            self.waiting[each] = max(before.ends[each] - now.positions[each] - MARKER, 0) if queued else 0
        if last is None or busy != self._busy:
            self._stint_start, self._busy = last or now, busy
        return self._stint(now, target_delay)

    def _stint(self, now: Offsets, target_delay: float) -> Stint | None:
        start = self._stint_start
        seconds = now.time - start.time
        if seconds < _STINT_SECONDS:
            return None
        self._stint_start = now
        flowing = [each for each in self.partitions if each not in self.stuck]
        records = sum(now.positions[each] - start.positions[each] for each in flowing)
        if records <= 0 or any(now.positions[each] < start.positions[each] for each in flowing):
            return None
        arrived = sum(now.ends[each] - start.ends[each] for each in flowing)
        # A member whose commits merely trail its work also looks busy, but does exactly what arrives.
        uneven = abs(arrived - records) > _UNEVEN * records
        far_behind = sum(self.waiting[each] for each in flowing) * seconds / records > target_delay / 2
        return Stint(records, seconds, self._busy and (uneven or far_behind))
