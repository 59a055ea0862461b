"""Follows each partition from one snapshot to the next. One that has no lag costs no memory."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from kafkalistener.health.delay import EndHistory
from kafkalistener.snapshots.group import GroupSnapshot, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId


@dataclass(frozen=True, slots=True)
class PartitionProgress:
    partition: PartitionSnapshot
    delay: float
    standstill: float
    """How long it has had a backlog and a reader without advancing."""
    marker: bool = False
    """All that is left may be a transaction's marker."""
    deadline: float | None = None
    """The earliest time at which retention may delete its oldest unfinished record."""


class Progress(NamedTuple):
    behind: tuple[PartitionProgress, ...] = ()
    """The partitions that have lag."""
    arrived: int = 0
    """Since the last snapshot, like the next two."""
    committed: int = 0
    rewound: tuple[tuple[PartitionId, int], ...] = ()
    """Each commit that went back, and by how much."""


@dataclass(slots=True)
class _Trail:
    finished: int
    still_since: float
    ends: EndHistory = field(default_factory=EndHistory)
    ends_in_record: bool = False


class ProgressTracker:
    def __init__(self, *, was_stuck: bool = False) -> None:
        """`was_stuck` keeps that verdict over a restart of the operator, until the partitions move."""
        self._trails: dict[PartitionId, _Trail] = {}
        self._last: GroupSnapshot | None = None
        self._was_stuck = was_stuck

    def observe(
        self, group: GroupSnapshot, *, has_reader: bool, own_consumer: bool = False, uncommitted: bool = False
    ) -> Progress:
        """Call it once for each snapshot. `uncommitted` is the isolation with which the ends were read."""
        now, last, self._last = group.time, self._last, group
        earlier = {each.id: each for each in last.partitions} if last else {}
        ages = {each.id: each for each in group.ages}
        trails, self._trails = self._trails, {}
        behind, rewound = [], []
        arrived = committed = 0
        for partition in group.partitions:
            before = earlier.get(partition.id)
            if before and partition.end >= before.end:  # Otherwise the topic was made anew.
                arrived += partition.end - before.end
                if partition.committed is not None and partition.committed != before.committed:
                    step = partition.position - max(before.position, partition.start)
                    committed += max(step, 0)
                    if step < 0 and before.committed is not None:
                        rewound.append((partition.id, -step))
            if partition.committed == partition.end or not partition.lag:
                continue
            trail = self._trails[partition.id] = trails.get(partition.id) or self._begin(
                partition, before, last
            )
            if before and partition.end != before.end:
                # A transaction's records and marker become readable together, so a step of one is a record.
                trail.ends_in_record = partition.end == before.end + 1 and not uncommitted
            # Other consumers never commit past a transaction's marker, which looks just like one record.
            marker = (
                own_consumer
                and partition.lag == 1
                and partition.committed is not None
                and not trail.ends_in_record
            )
            if partition.finished != trail.finished or not partition.backlog or marker or not has_reader:
                trail.finished, trail.still_since = partition.finished, now
            if marker:
                trail.ends = EndHistory()  # The next record is not to inherit the marker's age.
                behind.append(PartitionProgress(partition, 0.0, 0.0, marker=True))
                continue
            age = ages.get(partition.id)
            if age and partition.finished not in age.offsets:
                age = None
            delay = trail.ends.delay(partition, now, age.timestamp if age else None)
            deadline = age.timestamp + age.retention if age and age.retention is not None else None
            behind.append(PartitionProgress(partition, delay, now - trail.still_since, deadline=deadline))
        self._was_stuck = False
        return Progress(tuple(behind), arrived, committed, tuple(rewound))

    def _begin(
        self, partition: PartitionSnapshot, before: PartitionSnapshot | None, last: GroupSnapshot | None
    ) -> _Trail:
        assert self._last
        trail = _Trail(partition.finished, -inf if self._was_stuck else self._last.time)
        if before and last and partition.finished >= before.end:
            trail.ends.delay(before, last.time)  # What waits now has come since then.
        return trail
