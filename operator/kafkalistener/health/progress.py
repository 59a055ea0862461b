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

    def observe(self, group: GroupSnapshot) -> tuple[PartitionProgress, ...]:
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
            if partition.finished != trail.finished or not partition.backlog or not group.members:
                trail.finished, trail.still_since = partition.finished, now
            progress.append(
                PartitionProgress(partition, trail.ends.delay(partition, now), now - trail.still_since)
            )
        return tuple(progress)
