"""Detects rebalances. Kafka's admin API shows no generation, so several between two reads count as one."""

from typing import NamedTuple

from kafkalistener.snapshots.group import GroupSnapshot, Member


class SeenRebalance(NamedTuple):
    time: float
    seconds: float
    members: int
    joined: int
    left: int


class RebalanceTracker:
    def __init__(self) -> None:
        self._members: frozenset[Member] | None = None
        self._unsettled_since: float | None = None

    def observe(self, group: GroupSnapshot) -> SeenRebalance | None:
        """The rebalance that this snapshot shows to have ended."""
        if self._members is None:
            self._members = frozenset(group.members)
        if not group.state.settled:
            if self._unsettled_since is None:
                self._unsettled_since = group.time
            return None
        before, self._members = self._members, frozenset(group.members)
        began, self._unsettled_since = self._unsettled_since, None
        if before == self._members and began is None:
            return None
        old, new = ({member.id for member in members} for members in (before, self._members))
        seconds = 0 if began is None else group.time - began
        return SeenRebalance(group.time, seconds, len(new), joined=len(new - old), left=len(old - new))
