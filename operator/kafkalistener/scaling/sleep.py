"""Whether a listener has anything to stay awake for."""

from kafkalistener.scaling.goal import Goal
from kafkalistener.scaling.trail import MARKER
from kafkalistener.snapshots.group import GroupSnapshot, GroupState
from kafkalistener.snapshots.subscription import PartitionId

_IDLE_TARGETS = 4


class Idleness:
    def __init__(self) -> None:
        self.seconds = 0.0
        """How long running consumers have had nothing to read."""
        self.sleepy = False
        self._since: float | None = None
        self._ends: dict[PartitionId, int] = {}
        self._ending_in_a_record: set[PartitionId] = set()

    def observe(self, goal: Goal, group: GroupSnapshot | None) -> None:
        """Call it while pods run. A pod that starts and finds nothing new does not start the wait again."""
        self.seconds, self.sleepy = 0.0, False
        if goal.concurrency or group is None:
            return
        ends = {each.id: each.end for each in group.partitions}
        for each, end in ends.items() - self._ends.items():
            # A transaction's records and its marker become readable together, so a step of one is a record.
            if self._ends.get(each) == end - 1:
                self._ending_in_a_record.add(each)
            else:
                self._ending_in_a_record.discard(each)
        unread = any(
            each.lag > (MARKER if goal.own_consumer and each.id not in self._ending_in_a_record else 0)
            for each in group.partitions
        )
        if ends != self._ends or lacks_a_commit(goal, group) or unread:
            self._since, self._ends = None, ends
        elif group.state is GroupState.STABLE:
            if self._since is None:
                self._since = group.time
            self.seconds = group.time - self._since
            self.sleepy = self.seconds >= _IDLE_TARGETS * goal.target_delay

    def waiting(self, group: GroupSnapshot) -> int:
        """The records to wake for. An entry that a running consumer left alone for so long is a marker."""
        read_to = self._ends if self.sleepy else {}
        markers = sum(
            each.lag > 0 and read_to.get(each.id) == each.end - each.lag + MARKER for each in group.partitions
        )
        return group.lag - markers


def lacks_a_commit(goal: Goal, group: GroupSnapshot) -> bool:
    """A consumer that woke without one might start at the end, past the very record that woke it."""
    return not goal.starts_at_oldest and any(each.committed is None for each in group.partitions)
