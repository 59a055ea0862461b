"""Tells an own consumer that is stuck from one that commits seldom. Nothing but its commits shows either."""

from collections.abc import Collection, Sequence
from math import inf
from typing import NamedTuple

from kafkalistener.health.progress import PartitionProgress
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId

_SHORTEST_PATIENCE = 14.0
_MISSED_COMMITS = 3
_QUEUED_SECONDS = 5.0
_MEMORY_SECONDS = 25 * 3600  # Batches are longest in a burst, which may come once a day.


class _Wait(NamedTuple):
    finished: int
    delay: float
    seconds: float
    """Since it advanced, or since its member was last seen to have other work. Rebalances do not count."""


class CommitPace:
    def __init__(self, interval: float) -> None:
        self.interval = interval
        """The longest that a member has lately taken to commit while records were waiting."""
        self._learnt_at: float | None = None
        self._waits: dict[PartitionId, _Wait] = {}
        self._advanced: dict[str | None, float] = {}
        self._members: frozenset[str] = frozenset()
        self._members_since = -inf
        self._time = inf

    def observe(
        self, group: GroupSnapshot, behind: Sequence[PartitionProgress], *, has_reader: bool, longest: float
    ) -> Collection[PartitionId]:
        """The partitions whose commit is overdue. A wait beyond `longest` is never taken for a habit."""
        then, self._time = min(self._time, group.time), group.time
        if (members := frozenset(member.id for member in group.members)) != self._members:
            self._members, self._members_since, self._advanced = members, group.time, {}
        if self._learnt_at is None:
            self._learnt_at = group.time
        waiting = [each for each in behind if has_reader and not each.marker]
        if not (waiting or self._waits):
            return ()
        owners = {partition: member.id for member in group.members for partition in member.partitions}
        busy = self._learn(group, owners, then, longest)
        elapsed = group.time - then if group.state.settled else 0
        waits, self._waits = self._waits, {}
        for each in waiting:
            id, finished = each.partition.id, each.partition.finished
            wait = waits.get(id)
            still = wait and wait.finished == finished and owners.get(id) not in busy
            self._waits[id] = _Wait(finished, each.delay, wait.seconds + elapsed if wait and still else 0)
        patience = _SHORTEST_PATIENCE + _MISSED_COMMITS * self.interval
        return {id for id, wait in self._waits.items() if wait.seconds >= patience}

    def interrupt(self) -> None:
        """The time until the next snapshot is not the consumer's doing."""
        self._time = inf

    def _learn(
        self, group: GroupSnapshot, owners: dict[PartitionId, str], then: float, longest: float
    ) -> set[str | None]:
        """Returns the members that are working through a queue: clients take one partition at a time."""
        assert self._learnt_at is not None
        busy, advanced = set(), {}
        for partition in group.partitions:
            wait = self._waits.get(partition.id)
            if wait is None or wait.finished == partition.finished:
                continue
            owner = owners.get(partition.id)
            advanced[owner] = group.time
            silence = min(wait.seconds, then - self._advanced.get(owner, -inf))
            # If it took a restart to get it moving, it was stuck.
            habit = silence < longest and silence <= then - self._members_since
            if habit and (silence >= self.interval or group.time - self._learnt_at > _MEMORY_SECONDS):
                self.interval, self._learnt_at = silence, group.time
            if wait.delay > 2 * self.interval + _QUEUED_SECONDS:
                busy.add(owner)
        self._advanced |= advanced
        return busy
