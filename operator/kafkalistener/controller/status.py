"""Builds a listener's status, and says when it is worth writing."""

from kafkalistener.api.status import Condition, PartitionStatus, Status, moment
from kafkalistener.api.values import duration, seconds
from kafkalistener.controller.report import Report
from kafkalistener.health.conditions import ConditionType
from kafkalistener.health.facts import Verdict
from kafkalistener.health.progress import PartitionProgress

FIGURES_SECONDS = 30
_NO_FIGURES = dict.fromkeys(
    (
        *("lag", "delay", "worst_partitions", "time_to_drain", "retention_deadline", "lost_records"),
        *("last_loss", "last_rewind", "commit_interval", "learnt", "recommendation"),
    )
)
_LONGEST_MESSAGE = 1000


def build_status(report: Report, before: Status) -> Status:
    facts, journal, group = report.facts, report.journal, report.facts.group
    deadline = report.retention_deadline
    return Status(
        observed_generation=report.generation,
        conditions=conditions(report.verdicts, report.generation, facts.now, before),
        topics=str(facts.subscription) or None,
        group_id=report.listener.settings.group_id if report.listener else None,
        holds_group=journal.holds_group,
        replicas=report.replicas,
        ready_replicas=report.ready_replicas,
        selector=report.selector,
        partitions=len(group.partitions) if group else None,
        cap=journal.cap.pods if journal.cap else None,
        cap_reason=journal.cap.reason if journal.cap else None,
        lag=report.lag if group else None,
        delay=duration(report.delay) if group else None,
        time_to_drain=duration(facts.drain_seconds) if facts.drain_seconds else None,
        retention_deadline=moment(deadline) if deadline else None,
        lost_records=journal.lost_records or None if group else None,
        last_loss=journal.last_loss,
        last_rewind=journal.last_rewind,
        commit_interval=duration(journal.commit_interval) if journal.commit_interval >= 1 else None,
        group_state=group.state.value if group else None,
        members=len(group.members) if group else None,
        worst_partitions=[_partition_status(each) for each in report.worst] or None,
        scale_steps=journal.scale_steps or None,
        recommendation=journal.recommendation,
        learnt=journal.learnt_figures(),
        partitions_added=journal.partitions_added,
        asleep_since=moment(journal.asleep_since) if journal.asleep_since else None,
        rebalances=journal.rebalances or None,
        latest_start=journal.latest_start,
        reset=journal.reset,
        reset_preview=journal.reset_preview,
        offsets_expire_at=moment(journal.offsets_expiry) if journal.offsets_expiry else None,
        rolled_out=journal.rolled_out,
    )


def conditions(
    verdicts: dict[ConditionType, Verdict], generation: int, now: float, before: Status
) -> list[Condition]:
    built = []
    for kind, verdict in verdicts.items():
        old = before.condition(kind)
        built.append(
            Condition(
                type=kind.value,
                status=verdict.status,
                reason=verdict.reason,
                message=verdict.message[:_LONGEST_MESSAGE],
                last_transition_time=old.last_transition_time
                if old and old.status == verdict.status
                else moment(now),
                observed_generation=generation,
            )
        )
    return built


def _partition_status(progress: PartitionProgress) -> PartitionStatus:
    partition, failure = progress.partition, progress.partition.failure
    return PartitionStatus(
        topic=partition.id.topic,
        partition=partition.id.partition,
        lag=partition.lag,
        delay=duration(progress.delay),
        offset=partition.finished,
        owner=partition.owner[:253] if partition.owner else None,
        failing_offset=failure.offset if failure else None,
        error=failure.error if failure else None,
    )


def worth_writing(before: Status, status: Status, *, age: float, target_delay: float) -> bool:
    """`age` is that of `before`."""
    if status == before:
        return False
    if age >= FIGURES_SECONDS:
        return True
    return _gist(before, target_delay) != _gist(status, target_delay)


def _gist(status: Status, target_delay: float) -> object:
    """The status without its figures, but with which side of a line they are on."""
    late = seconds(status.delay or "") > target_delay
    advice, size = status.recommendation, status.replicas or 0
    direction = advice and (advice.replicas > size, advice.replicas < size)
    incidents = [each and each.since for each in (status.last_loss, status.last_rewind)]
    return status.model_copy(update=_NO_FIGURES), late, direction, incidents
