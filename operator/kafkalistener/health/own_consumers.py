"""What has to be inferred about a consumer that is not ours: it sends no notes, and no pod's name."""

from dataclasses import replace
from typing import NamedTuple

from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId
from kafkalistener.snapshots.workload import Rollout


class OwnConsumer(NamedTuple):
    per_pod: int
    steady_for: float = 0
    """Seconds since the number of pods last changed."""
    self_assigned: bool = False
    """It commits without joining the group, as one that calls `assign()` does."""


class OwnConsumerTracker:
    def __init__(self, *, self_assigned: bool) -> None:
        self.self_assigned = self_assigned
        self.assignor: str | None = None
        """The last that the group showed. It shows none while empty."""
        self._first_ends: dict[PartitionId, int] = {}
        self._commits_while_empty: dict[PartitionId, int] = {}
        self._counts: tuple[int, int] | None = None
        self._steady_since = 0.0

    def observe(self, group: GroupSnapshot, replicas: int) -> None:
        before, self._commits_while_empty = self._commits_while_empty, {}
        if group.members:
            self.self_assigned = False
            self.assignor = None if group.kip_848 else group.classic_assignor or self.assignor
        elif replicas:
            commits = {each.id: each.committed for each in group.partitions if each.committed is not None}
            self.self_assigned |= any(offset > before.get(each, offset) for each, offset in commits.items())
            self._commits_while_empty = commits

    def from_first_sight(self, group: GroupSnapshot) -> GroupSnapshot:
        """For a consumer whose offset reset may be `latest`: it would never read what was there before."""
        self._first_ends = {
            each.id: min(self._first_ends.get(each.id, each.end), each.end)
            for each in group.partitions
            if each.committed is None
        }
        partitions = (
            replace(each, start=max(each.start, self._first_ends.get(each.id, 0)))
            for each in group.partitions
        )
        return replace(group, partitions=tuple(partitions)) if self._first_ends else group

    def facts(self, per_pod: int, rollout: Rollout | None, now: float) -> OwnConsumer:
        counts = (rollout.existing, rollout.ready) if rollout else (0, 0)
        if counts != self._counts:
            self._counts, self._steady_since = counts, now
        return OwnConsumer(per_pod, now - self._steady_since, self.self_assigned)
