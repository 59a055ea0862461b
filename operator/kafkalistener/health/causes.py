"""Why a group rebalanced. Kafka does not say, but what has just happened to the pods does."""

from collections.abc import Collection
from enum import StrEnum
from math import inf
from typing import NamedTuple

from kafkalistener.snapshots.workload import PodSnapshot, Rollout

_ECHO_SECONDS = 60  # A killed member stays in the group until its session of 45 s is over.


class Cause(StrEnum):
    SCALE_STEP = "ScaleStep"
    ROLLOUT = "Rollout"
    PARTITIONS_CHANGED = "PartitionsChanged"
    OUT_OF_MEMORY = "OutOfMemory"
    CRASH = "Crash"
    EVICTION = "Eviction"
    POD_DELETED = "PodDeleted"
    POLL_TIMEOUT = "PollTimeout"
    SESSION_TIMEOUT = "SessionTimeout"
    STRANGER = "Stranger"
    BROKER_OUTAGE = "BrokerOutage"
    UNKNOWN = "Unknown"


EXPECTED = frozenset({Cause.SCALE_STEP, Cause.ROLLOUT, Cause.PARTITIONS_CHANGED})
_BEYOND_DOUBT = frozenset({Cause.OUT_OF_MEMORY, Cause.CRASH, Cause.EVICTION})


class Reason(NamedTuple):
    cause: Cause
    detail: str | None = None


class Happenings:
    """The last thing that happened to a listener's pods."""

    def __init__(self) -> None:
        self.last: Reason | None = None
        self._time = -inf
        self._unanswered = False
        """It is a mishap whose rebalance has yet to be seen."""
        self._shape: tuple[int, str | None, Rollout | None] | None = None
        self._pods: tuple[PodSnapshot, ...] = ()

    def note(self, reason: Reason, now: float) -> None:
        if not (reason.cause in EXPECTED and self._unanswered and self._is_recent(now)):
            self.last, self._time, self._unanswered = reason, now, reason.cause in _BEYOND_DOUBT

    def claim(self, now: float) -> Reason | None:
        """What explains a rebalance that began at this time."""
        self._unanswered = False
        return self.last if self._is_recent(now) else None

    def observe(
        self,
        now: float,
        replicas: int,
        revision: str | None,
        rollout: Rollout | None,
        pods: tuple[PodSnapshot, ...],
    ) -> None:
        before, self._shape = self._shape, (replicas, revision, rollout)
        if before and before != self._shape:
            if replicas != before[0]:
                self.note(Reason(Cause.SCALE_STEP), now)
            elif _rolling(rollout) or _rolling(before[2]) or (before[1] and revision != before[1]):
                self.note(Reason(Cause.ROLLOUT), now)
        if pods != self._pods:
            self._compare(pods, now, replicas)
            self._pods = pods

    def _compare(self, pods: Collection[PodSnapshot], now: float, replicas: int) -> None:
        known = {pod.name: pod for pod in self._pods}
        staying = {pod.name for pod in pods if not pod.terminating}
        before = [pod.name for pod in self._pods if not pod.terminating]
        leaving = [name for name in before if name not in staying]
        planned = (
            self.last.cause if self.last and self.last.cause in EXPECTED and self._is_recent(now) else None
        )
        # Outside a rollout, the Deployment takes pods away only while it has too many.
        if leaving and len(before) <= replicas and planned is not Cause.ROLLOUT:
            self.note(Reason(Cause.POD_DELETED, f"pod {leaving[0]} was deleted"), now)
        elif planned and (leaving or len(pods) != len(known)):
            self._time = now  # The step is still being carried out.
        for pod in pods:
            was, exit = known.get(pod.name), pod.last_exit
            if pod.eviction and was and not was.eviction:
                self.note(Reason(Cause.EVICTION, f"pod {pod.name} was evicted ({pod.eviction})"), now)
            elif exit and exit != (was and was.last_exit) and not pod.terminating:
                cause = Cause.OUT_OF_MEMORY if exit.out_of_memory else Cause.CRASH
                if now - exit.time < _ECHO_SECONDS:
                    self.note(Reason(cause, f"in pod {pod.name}, {exit}"), now)

    def _is_recent(self, now: float) -> bool:
        return now - self._time < _ECHO_SECONDS


def _rolling(rollout: Rollout | None) -> bool:
    return rollout is not None and rollout.updated < rollout.existing
