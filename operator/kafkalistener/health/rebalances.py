"""Detects rebalances. Kafka's admin API shows no generation, so several between two reads count as one."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kafkalistener.health.causes import EXPECTED, Cause, Happenings, Reason
from kafkalistener.snapshots.group import GroupSnapshot, Member
from kafkalistener.snapshots.workload import PodSnapshot

_NEWS_SECONDS = 7  # The kubelet, or the poll of a workloadRef, may tell of a crash later than Kafka does.
_REMEMBERED = 10


class SeenRebalance(NamedTuple):
    time: float
    seconds: float
    members: int
    joined: int
    left: int
    reason: Reason = Reason(Cause.UNKNOWN)


class Roster(NamedTuple):
    """Who should be in the group."""

    pods: Collection[PodSnapshot]
    seats: int
    named: bool
    """Members carry their pod's name, as ours do."""


class RebalanceTracker:
    def __init__(self, earlier: Iterable[SeenRebalance] = ()) -> None:
        self.happenings = Happenings()
        self.unexpected = tuple(each for each in earlier if each.reason.cause not in EXPECTED)
        """The last few."""
        self.unsettled_since: float | None = None
        self._members: tuple[Member, ...] | None = None
        self._partitions = 0
        self._waiting: list[SeenRebalance] = []
        """Ended, with a cause that is only inferred so far."""
        self._last_reason = Reason(Cause.UNKNOWN)

    def observe(self, group: GroupSnapshot, roster: Roster) -> list[SeenRebalance]:
        """The rebalances that have ended and whose cause is as well known as it will be."""
        if self._members is None:
            self._members = group.members
        elif len(group.partitions) != self._partitions:
            self.happenings.note(Reason(Cause.PARTITIONS_CHANGED), group.time)
        self._partitions = len(group.partitions)
        done = self._explain_waiting(group.time)
        if not group.state.settled:
            if self.unsettled_since is None:
                self.unsettled_since = group.time
        elif self.unsettled_since is not None or set(self._members) != set(group.members):
            seen, certain = self._ended(group, roster)
            if certain and not self._waiting:
                done.append(seen)
            else:
                self._waiting.append(seen)
        if done:
            unexpected = (each for each in done if each.reason.cause not in EXPECTED)
            self.unexpected = (*self.unexpected, *unexpected)[-_REMEMBERED:]
        return done

    def lose_sight(self, now: float) -> None:
        self.unsettled_since = None
        self.happenings.note(Reason(Cause.BROKER_OUTAGE, "Kafka could not be read just before"), now)

    def _explain_waiting(self, now: float) -> list[SeenRebalance]:
        waiting = self._waiting
        if waiting and (news := self.happenings.claim(now)):
            waiting, self._last_reason = [each._replace(reason=news) for each in waiting], news
        self._waiting = [each for each in waiting if now - each.time < _NEWS_SECONDS]
        return waiting[: len(waiting) - len(self._waiting)]

    def _ended(self, group: GroupSnapshot, roster: Roster) -> tuple[SeenRebalance, bool]:
        assert self._members is not None
        began = group.time if self.unsettled_since is None else self.unsettled_since
        old, new = ({member.id: member for member in members} for members in (self._members, group.members))
        joined = [new[id] for id in new if id not in old]
        left = [old[id] for id in old if id not in new]
        self._members, self.unsettled_since = group.members, None
        known = (roster.named and _stranger(joined, roster)) or self.happenings.claim(began)
        reason = self._last_reason = known or self._inferred(joined, left, len(new), roster)
        seen = SeenRebalance(group.time, group.time - began, len(new), len(joined), len(left), reason)
        # A deleted pod may yet turn out to be a step that somebody else has made.
        return seen, known is not None and known.cause is not Cause.POD_DELETED

    def _inferred(self, joined: list[Member], left: list[Member], members: int, roster: Roster) -> Reason:
        if not left and members > roster.seats:
            return Reason(Cause.STRANGER, "the group has more members than the pods account for")
        if not left:
            # A pod that was slow to start, or a member that is back, completes what came before.
            timed_out = self._last_reason.cause in (Cause.POLL_TIMEOUT, Cause.SESSION_TIMEOUT)
            earlier = self._last_reason if timed_out else self.happenings.last
            return earlier if joined and earlier else Reason(Cause.UNKNOWN)
        if roster.named:
            frozen = Reason(Cause.SESSION_TIMEOUT, f"pod {left[0].client_id[:253]} fell silent, but runs on")
            return _stranger(left, roster) or frozen
        if members >= roster.seats and members - len(joined) + len(left) > roster.seats:
            return Reason(Cause.STRANGER, "the group had more members than the pods account for")
        return Reason(
            Cause.POLL_TIMEOUT, "a member left while its pod ran on, as it does after max.poll.interval.ms"
        )


def _stranger(members: list[Member], roster: Roster) -> Reason | None:
    names = {pod.name for pod in roster.pods}
    strangers = (member.client_id for member in members if member.client_id not in names)
    return next(
        (Reason(Cause.STRANGER, f"client {each[:100]!r} is none of the pods") for each in strangers), None
    )
