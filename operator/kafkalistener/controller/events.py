"""Events are the difference between two statuses, so neither a retry nor a restart repeats one."""

from collections.abc import Iterator
from typing import NamedTuple

from kafkalistener.api.status import Reset, Status, moment
from kafkalistener.controller import names
from kafkalistener.controller.kube import MANAGER, Body
from kafkalistener.health.causes import EXPECTED
from kafkalistener.health.conditions import ConditionType
from kafkalistener.health.consuming import FAILURE_REASONS

_WARNINGS = {
    (ConditionType.STALLED, "True"),
    (ConditionType.SCALING_LIMITED, "True"),
    (ConditionType.GROUP_STABLE, "False"),
}
_MOVES_PER_EVENT = 50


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
    start, old = status.latest_start, before.latest_start
    if start and not (old and start == old.model_copy(update={"partitions": start.partitions})):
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
            cause = f"{each.cause}: {each.detail}" if each.detail else each.cause
            message = f"{each.joined} joined and {each.left} left; members: {each.members} ({cause})"
            yield Event("Rebalanced", message, warning=each.cause not in EXPECTED)
    if (loss := status.last_loss) and loss.since != (before.last_loss and before.last_loss.since):
        message = f"Kafka deleted {loss.records:,} records of {loss.partitions} before they were finished."
        yield Event("RecordsLost", message, warning=True)
    if (back := status.last_rewind) and back.since != (before.last_rewind and before.last_rewind.since):
        message = f"The commits of {back.partitions} went back by {back.records:,} records."
        yield Event("OffsetsRewound", message, warning=True)
    if status.reset and status.reset != before.reset:
        yield from _of_reset(status.reset)
    yield from _changed_verdicts(before, status)


def _of_reset(reset: Reset) -> Iterator[Event]:
    if reset.phase == "Moving":  # Before the commit, so that the old offsets are known whatever comes of it.
        moves = [str(each) for each in reset.moves or ()]
        for first in range(0, len(moves), _MOVES_PER_EVENT):
            yield Event("MovingOffsets", ", ".join(moves[first : first + _MOVES_PER_EVENT]))
    elif reset.phase == "Done":
        outcome = f"{reset.skipped:,} records are passed over, and {reset.repeated:,} are read again"
        yield Event("OffsetsReset", f"Moved {reset.target}: {outcome}.")
    elif reset.phase == "Failed":
        yield Event("ResetFailed", f"Could not move {reset.target}. {reset.message}", warning=True)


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
