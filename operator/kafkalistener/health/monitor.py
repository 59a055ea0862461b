"""Everything that is remembered about one group from read to read, behind one call."""

from collections.abc import Collection
from typing import NamedTuple

from kafkalistener.health.commit_pace import CommitPace
from kafkalistener.health.drain import DrainClock
from kafkalistener.health.loss import LossTracker
from kafkalistener.health.progress import Progress, ProgressTracker
from kafkalistener.health.rebalances import RebalanceTracker, Roster, SeenRebalance
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId


class News(NamedTuple):
    """What one snapshot showed to have happened."""

    progress: Progress
    rebalances: list[SeenRebalance]
    lost: tuple[tuple[PartitionId, int], ...]


class Monitor:
    def __init__(
        self, progress: ProgressTracker, rebalances: RebalanceTracker, loss: LossTracker, pace: CommitPace
    ) -> None:
        self.rebalances = rebalances
        self.loss = loss
        self.pace = pace
        self.progress = Progress()
        self.overdue: Collection[PartitionId] = ()
        self.drain_seconds: float | None = None
        self._progress = progress
        self._drain = DrainClock()
        self._time: float | None = None

    def observe(
        self, group: GroupSnapshot, roster: Roster, *, has_reader: bool, uncommitted: bool, patience: float
    ) -> News | None:
        """None for a snapshot that it has seen."""
        if group.time == self._time:
            return None
        self._time, own_consumer = group.time, not roster.named
        progress = self.progress = self._progress.observe(
            group, has_reader=has_reader, own_consumer=own_consumer, uncommitted=uncommitted
        )
        if own_consumer:
            self.overdue = self.pace.observe(group, progress.behind, has_reader=has_reader, longest=patience)
        backlog = sum(each.partition.backlog for each in progress.behind if not each.marker)
        seconds = self._drain.observe(group.time, backlog)
        held_up = self.overdue or any(each.partition.failure for each in progress.behind)
        self.drain_seconds = None if held_up else seconds
        lost = self.loss.observe(group, own_consumer=own_consumer)
        return News(progress, self.rebalances.observe(group, roster), lost)

    def lose_sight(self, now: float) -> None:
        """Kafka cannot be read."""
        self.progress, self.overdue, self.drain_seconds = Progress(), (), None
        self._drain = DrainClock()
        self.rebalances.lose_sight(now)
        self.pace.interrupt()
