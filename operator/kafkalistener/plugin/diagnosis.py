"""What is wrong with a listener, causes before symptoms, each with what to run next."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from kafkalistener.api.alerts import FIND_OPERATOR
from kafkalistener.api.reset import refusal
from kafkalistener.api.status import Condition
from kafkalistener.api.values import duration, seconds
from kafkalistener.health import consuming, stability
from kafkalistener.health.conditions import ConditionType
from kafkalistener.plugin.kubectl import Seen

_RECENT_SECONDS = 3600
_RETENTION_SECONDS = 6 * 3600
_EXPIRY_SECONDS = 24 * 3600


class Step(NamedTuple):
    purpose: str
    command: str


class Finding(NamedTuple):
    reason: str
    message: str
    steps: tuple[Step, ...] = ()
    fault: bool = True


class Diagnosis:
    def __init__(self, seen: Seen, scope: str, now: float) -> None:
        """`scope` is the flags for each suggested command."""
        self._listener, self._status, self._generation = (
            seen.listener,
            seen.status,
            seen.metadata["generation"],
        )
        self._scope = scope
        self._now = now

    def findings(self) -> list[Finding]:
        if self._status.observed_generation != self._generation:
            step = Step("If that lasts, see whether it runs", FIND_OPERATOR)
            return [Finding("NotSeen", "The operator has yet to judge the listener as it is now.", (step,))]
        causes = list(self._causes())
        found = [*causes, *self._dangers(explained=any(each.fault for each in causes))]
        return found or [self._all_well()]

    def _verdict(self, kind: ConditionType, status: str) -> Condition | None:
        condition = self._status.condition(kind)
        return condition if condition and condition.status == status else None

    def _causes(self) -> Iterator[Finding]:
        status = self._status
        if status.reset and status.reset.holds_pods:
            yield Finding("Resetting", f"The pods are stopped, to move {status.reset.target}.", fault=False)
            return
        if stalled := self._verdict(ConditionType.STALLED, "True"):
            yield Finding(stalled.reason, stalled.message, (self._events(),))
            return
        unstable = self._verdict(ConditionType.GROUP_STABLE, "False")
        if unstable and unstable.reason in stability.CRASH_REASONS:
            yield Finding(unstable.reason, unstable.message, (self._logs(None, previous=True),))
            return
        stopped = self._verdict(ConditionType.CONSUMING, "False")
        if stopped and stopped.reason != consuming.SUSPENDED:
            yield Finding(stopped.reason, stopped.message, tuple(self._to_get_going(stopped)))
        if unstable:
            yield Finding(unstable.reason, unstable.message, (self._logs(None),))
        if unready := self._verdict(ConditionType.READY, "False"):
            rolling = self._verdict(ConditionType.RECONCILING, "True") is not None
            yield Finding(unready.reason, unready.message, (self._pods(),), fault=not rolling)
        if limited := self._verdict(ConditionType.SCALING_LIMITED, "True"):
            edit = Step("Change the spec", f"kubectl edit kl/{self._listener.name} {self._scope}")
            yield Finding(limited.reason, limited.message, (edit,))

    def _to_get_going(self, verdict: Condition) -> Iterator[Step]:
        reason, message = verdict.reason, verdict.message
        if reason in (consuming.NO_MEMBERS, consuming.NO_OWNER):
            yield self._pods()
            return
        worst = self._status.worst_partitions or ()
        held = next((each for each in worst if f" {each.topic}-{each.partition} at " in message), None)
        yield self._logs(held.owner if held else None)
        if not held or held.offset is None or reason == consuming.OUTAGE or refusal(self._listener):
            return
        topic = "" if self._listener.spec.topic else f" --topic {held.topic}"
        reset = f"kubectl kafkalistener reset {self._listener.name} {self._scope}{topic}"
        reset += f" --partition {held.partition} --to-offset"
        if self._listener.kind.own_consumer:  # Its commit may lie some records before the bad one.
            yield Step("If that names a bad record, preview stepping over it", f"{reset} ITS_OFFSET_PLUS_1")
        elif held.failing_offset in (None, held.offset):  # Otherwise unfinished records would go with it.
            yield Step("Or preview stepping over that record", f"{reset} {held.offset + 1}")

    def _dangers(self, *, explained: bool) -> Iterator[Finding]:
        status, now = self._status, self._now
        delay = seconds(status.delay or "")
        if delay > self._listener.target_delay and not explained and not self._listener.spec.suspend:
            outlook = (
                f"should be gone in {status.time_to_drain}" if status.time_to_drain else "is not shrinking"
            )
            message = (
                f"Records have waited {status.delay}, which is beyond the target. The backlog {outlook}."
            )
            yield Finding("Late", message, () if status.time_to_drain else (self._pods(),))
        if status.retention_deadline:
            left = status.retention_deadline.timestamp() - now
            if left < min(_RETENTION_SECONDS, delay):
                when = f"in {duration(left)}" if left > 0 else "at any moment"
                message = f"Kafka may delete unread records {when}. Raise the topic's retention to gain time."
                yield Finding("RetentionNear", message)
        if (loss := status.last_loss) and now - loss.time.timestamp() < _RECENT_SECONDS:
            message = (
                f"Kafka deleted {loss.records:,} records of {loss.partitions} before they were finished."
            )
            yield Finding("RecordsLost", f"{message} Only their producer can send them again.")
        if (back := status.last_rewind) and now - back.time.timestamp() < _RECENT_SECONDS:
            message = f"The commits of {back.partitions} went back, so {back.records:,} records are repeated."
            yield Finding("OffsetsRewound", message, (self._events(),))
        if self._listener.spec.suspend and (unread := self._verdict(ConditionType.GROUP_STABLE, "Unknown")):
            yield Finding(unread.reason, f"Nothing warns of retention meanwhile. {unread.message}")
        if status.offsets_expire_at and status.offsets_expire_at.timestamp() - now < _EXPIRY_SECONDS:
            message = f"The broker may delete the offsets from {status.offsets_expire_at.isoformat()} on."
            patch = shlex.quote('{"spec":{"suspend":false}}')
            command = f"kubectl patch kl/{self._listener.name} {self._scope} --type=merge -p {patch}"
            yield Finding("OffsetsExpiring", message, (Step("Resume it", command),))

    def _all_well(self) -> Finding:
        ready = self._status.condition(ConditionType.READY)
        if ready and ready.reason != "PodsInGroup":
            return Finding(ready.reason, ready.message, fault=False)
        return Finding("Healthy", "The group is stable and keeps up.", fault=False)

    def _events(self) -> Step:
        return Step("See what led to it", f"kubectl events --for kl/{self._listener.name} {self._scope}")

    def _pods(self) -> Step:
        return Step("See the pods", f"kubectl describe pods {self._scope} {self._selector}")

    def _logs(self, owner: str | None, *, previous: bool = False) -> Step:
        ours = owner and not self._listener.kind.own_consumer and owner.startswith(self._listener.name[:40])
        which = shlex.quote(owner) if ours and owner else f"{self._selector} --prefix"
        options = " --previous --ignore-errors" if previous else ""
        options += " --all-containers" if self._listener.settings.http else ""
        return Step("Read the log", f"kubectl logs {self._scope} {which} --tail=50{options}")

    @property
    def _selector(self) -> str:
        return f"-l {shlex.quote(self._status.selector or '')}"
