"""Keeps the offsets of a listener that has no pods from expiring.

A classic group's clock starts when it empties, and only a member resets it: so one pod is woken in good time.
KIP-848 counts from each commit, which an idle consumer need not repeat: so they are repeated as it empties.
"""

from kafkalistener.snapshots.group import GroupSnapshot, GroupState
from kafkalistener.snapshots.subscription import PartitionId

_UNKNOWN_RETENTION = 24 * 3600  # The shortest default that Kafka has had.
_SHARE_OF_RETENTION = 1 / 3  # The rest is for an operator that is down, or a pod that cannot start.


class OffsetKeeper:
    def __init__(self, asleep_since: float | None) -> None:
        self.asleep_since = asleep_since
        self._last_awake: GroupSnapshot | None = None

    def observe(self, group: GroupSnapshot, replicas: int) -> dict[PartitionId, int] | None:
        """As the group falls asleep, the commits to repeat before `fell_asleep` is called."""
        if group.members and group.state is GroupState.STABLE:
            self.asleep_since, self._last_awake = None, group
        awake = self._last_awake
        if replicas or group.members or not awake:
            return None
        # Old commits can expire in the moment between the last member's leaving and this read.
        known = (*awake.partitions, *group.partitions) if awake.kip_848 else ()
        return {each.id: each.committed for each in known if each.committed is not None}

    def fell_asleep(self) -> None:
        assert self._last_awake
        self.asleep_since, self._last_awake = self._last_awake.time, None

    def needs_member(self, group: GroupSnapshot) -> bool:
        """True too for a group that has not been seen with a member: it may have been empty for days."""
        since = self._last_awake.time if self._last_awake else self.asleep_since
        retention = group.offsets_retention or _UNKNOWN_RETENTION
        return since is None or group.time - since > retention * _SHARE_OF_RETENTION
