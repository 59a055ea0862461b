"""Follows each partition from one snapshot to the next."""

from dataclasses import dataclass, field
from math import inf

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


@dataclass(slots=True)
class _Trail:
    finished: int
    still_since: float
    ends: EndHistory = field(default_factory=EndHistory)


class ProgressTracker:
    def __init__(self, *, was_stuck: bool = False) -> None:
        """`was_stuck` keeps that verdict over a restart of the operator, until the partitions move."""
        self._trails: dict[PartitionId, _Trail] = {}
        self._was_stuck = was_stuck

    def observe(self, group: GroupSnapshot, *, own_consumer: bool = False) -> tuple[PartitionProgress, ...]:
        now = group.time
        still_since = -inf if self._was_stuck else now
        self._was_stuck = False
        self._trails = {
            each.id: self._trails.get(each.id) or _Trail(each.finished, still_since)
            for each in group.partitions
        }
        progress = []
        for partition in group.partitions:
            trail = self._trails[partition.id]
            # Other consumers never commit past a transaction's marker, which looks just like one record.
            marker = own_consumer and partition.lag == 1 and partition.committed is not None
            has_reader = own_consumer or group.members  # One that calls assign() is no member.
            if partition.finished != trail.finished or not partition.backlog or marker or not has_reader:
                trail.finished, trail.still_since = partition.finished, now
            if marker:
                trail.ends = EndHistory()  # The next record is not to inherit the marker's age.
            delay = 0.0 if marker else trail.ends.delay(partition, now)
            progress.append(PartitionProgress(partition, delay, now - trail.still_since, marker))
        return tuple(progress)
