"""A consumer group and its partitions, as one read of Kafka found them."""

from dataclasses import dataclass
from enum import StrEnum

from kafkalistener.snapshots.note import Failure, Note
from kafkalistener.snapshots.subscription import PartitionId


class GroupState(StrEnum):
    STABLE = "Stable"
    EMPTY = "Empty"
    PREPARING = "PreparingRebalance"
    COMPLETING = "CompletingRebalance"
    RECONCILING = "Reconciling"

    @property
    def settled(self) -> bool:
        return self in (GroupState.STABLE, GroupState.EMPTY)


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    client_id: str
    partitions: tuple[PartitionId, ...]


@dataclass(frozen=True, slots=True)
class PartitionSnapshot:
    id: PartitionId
    start: int
    end: int
    committed: int | None = None
    note: Note | None = None
    owner: str | None = None

    def _within_log(self, offset: int | None) -> int:
        return min(max(offset or 0, self.start), self.end)

    @property
    def lag(self) -> int:
        return self.end - self._within_log(self.committed)

    @property
    def finished(self) -> int:
        """The oldest unfinished record. Unlike the commit, it does not trail under a slow ack mode."""
        return self._within_log(self.note.finished if self.note else self.committed)

    @property
    def backlog(self) -> int:
        """Records that the handler has yet to see."""
        return self.end - self._within_log(self.note.handled if self.note else self.committed)

    @property
    def failure(self) -> Failure | None:
        failure = self.note and self.note.failure
        return failure if failure and self.start <= failure.offset < self.end else None


@dataclass(frozen=True, slots=True)
class GroupSnapshot:
    time: float
    state: GroupState
    partitions: tuple[PartitionSnapshot, ...]
    members: tuple[Member, ...] = ()
    classic_assignor: str | None = None
    missing_topics: tuple[str, ...] = ()
    missing_partitions: tuple[PartitionId, ...] = ()
    missing_outputs: tuple[str, ...] = ()
    offsets_retention: float | None = None
    kip_848: bool = False

    @property
    def lag(self) -> int:
        return sum(partition.lag for partition in self.partitions)
