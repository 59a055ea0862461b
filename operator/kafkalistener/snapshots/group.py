"""A consumer group and its partitions, as one read of Kafka found them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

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
    def position(self) -> int:
        """Where a new owner would start."""
        return self._within_log(self.committed)

    @property
    def lag(self) -> int:
        return self.end - self._within_log(self.committed)

    @property
    def overtaken(self) -> int:
        """Unfinished records that Kafka has deleted."""
        if self.committed is None or self.committed >= self.start:
            return 0
        return max(self.start - (self.note.finished if self.note else self.committed), 0)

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


class Age(NamedTuple):
    """How old a partition's backlog was when it was last looked up."""

    id: PartitionId
    offsets: range
    timestamp: float
    """Of the first of those records. Retention counts from no earlier time for any of them."""
    retention: float | None
    """How long the partition keeps a record; None if for ever, or if the broker does not say."""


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
    ages: tuple[Age, ...] = ()
    """Of the partitions whose backlog has stood for a while."""

    @property
    def lag(self) -> int:
        return sum(partition.lag for partition in self.partitions)
