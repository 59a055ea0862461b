"""Events are the difference between two statuses, so neither a retry nor a restart repeats one."""

from collections.abc import Iterator
from typing import NamedTuple

from kafkalistener.api.status import Status, moment
from kafkalistener.controller import names
from kafkalistener.controller.kube import MANAGER, Body
from kafkalistener.health.conditions import ConditionType
from kafkalistener.health.consuming import FAILURE_REASONS

_WARNINGS = {(ConditionType.STALLED, "True"), (ConditionType.SCALING_LIMITED, "True")}


class Event(NamedTuple):
    reason: str
    message: str
    warning: bool = False

    def body(self, owner: names.Owner, now: float) -> Body:
        time = moment(now).isoformat()
        return {
            "metadata": {"namespace": owner.namespace, "generateName": f"{names.label_value(owner.name)}-"},
            "involvedObject": owner.reference | {"namespace": owner.namespace},
            "type": "Warning" if self.warning else "Normal",
            "reason": self.reason,
            "message": self.message,
            "source": {"component": MANAGER},
            "firstTimestamp": time,
            "lastTimestamp": time,
            "count": 1,
        }


def events_between(before: Status, status: Status, concurrency: int) -> Iterator[Event]:
    if (start := status.latest_start) and start != before.latest_start:
        yield Event("StartedAtLatest", f"autoOffsetReset: latest passed over {start.skipped:,} records.")
    asked_anew = (status.observed_generation, status.cap) != (before.observed_generation, before.cap)
    if status.cap and concurrency > status.cap and asked_anew:
        message = f"concurrency {concurrency} is reduced to {status.cap}: {status.cap_reason}."
        yield Event("ConcurrencyReduced", message, warning=True)
    for step in status.scale_steps or ():
        if step not in (before.scale_steps or ()):
            reason = "ScaledUp" if step.to_replicas > step.from_replicas else "ScaledDown"
            yield Event(reason, f"{step.from_replicas} → {step.to_replicas}: {step.reason}")
    if (added := status.partitions_added) and added != before.partitions_added:
        message = (
            f"{added.from_partitions} → {added.to_partitions} partitions, as scaling.maxPartitions allows. "
            "Keys will move: a key's new records may be handled before its older ones."
        )
        yield Event("PartitionsAdded", message, warning=True)
    for each in status.rebalances or ():
        if each not in (before.rebalances or ()):
            yield Event("Rebalanced", f"{each.joined} joined and {each.left} left; members: {each.members}")
    yield from _changed_verdicts(before, status)


def _changed_verdicts(before: Status, status: Status) -> Iterator[Event]:
    for condition in status.conditions or ():
        old = before.condition(condition.type)
        if old and (old.status, old.reason) == (condition.status, condition.reason):
            continue
        verdict = (condition.type, condition.status)
        if verdict == (ConditionType.READY, "True"):
            yield Event(condition.reason, condition.message)
        elif verdict in _WARNINGS or condition.reason in FAILURE_REASONS:
            yield Event(condition.reason, condition.message, warning=True)
