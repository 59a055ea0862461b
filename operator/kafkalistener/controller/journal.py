"""What has happened to a listener, which no later look at Kafka or Kubernetes could tell."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from kafkalistener.api.resolve import Listener
from kafkalistener.api.status import (
    MOST_ENTRIES,
    Incident,
    LatestStart,
    LearntFigures,
    PartitionsAdded,
    Rebalance,
    Recommendation,
    Reset,
    ScaleStep,
    Status,
    moment,
)
from kafkalistener.api.values import duration, seconds
from kafkalistener.health.causes import EXPECTED, Cause, Reason
from kafkalistener.health.facts import listing
from kafkalistener.health.monitor import News
from kafkalistener.health.rebalances import SeenRebalance
from kafkalistener.scaling.cap import Cap
from kafkalistener.scaling.policy import Decision, Learnt
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId

_SAME_INCIDENT_SECONDS = 600


@dataclass(slots=True)
class Journal:
    scale_steps: list[ScaleStep]
    rebalances: list[Rebalance]
    latest_start: LatestStart | None
    cap: Cap | None
    rolled_out: str | None
    offsets_expiry: float | None
    learnt: Learnt | None
    asleep_since: float | None
    recommendation: Recommendation | None
    partitions_added: PartitionsAdded | None
    holds_group: bool | None
    last_loss: Incident | None
    last_rewind: Incident | None
    lost_records: int
    commit_interval: float
    reset: Reset | None
    reset_preview: Reset | None
    steps_total: Counter[str] = field(default_factory=lambda: Counter(up=0, down=0))
    expected_rebalances_total: int = 0
    unexpected_rebalances_total: int = 0
    rebalance_seconds_total: float = 0
    arrived_total: int = 0
    committed_total: int = 0
    lost_total: int = 0
    errors_total: int = 0

    @classmethod
    def resume(cls, status: Status) -> Journal:
        """Status is the operator's only store."""
        learnt = status.learnt
        return cls(
            scale_steps=status.scale_steps or [],
            rebalances=status.rebalances or [],
            latest_start=status.latest_start,
            cap=Cap(status.cap, status.cap_reason or "") if status.cap else None,
            rolled_out=status.rolled_out,
            offsets_expiry=_seconds(status.offsets_expire_at),
            learnt=Learnt(learnt.capacity, learnt.ceiling, _seconds(learnt.ceiling_until))
            if learnt
            else None,
            asleep_since=_seconds(status.asleep_since),
            recommendation=status.recommendation,
            partitions_added=status.partitions_added,
            holds_group=status.holds_group,
            last_loss=status.last_loss,
            last_rewind=status.last_rewind,
            lost_records=status.lost_records or 0,
            commit_interval=seconds(status.commit_interval or ""),
            reset=status.reset,
            reset_preview=status.reset_preview,
        )

    def learnt_figures(self) -> LearntFigures | None:
        learnt = self.learnt
        if not learnt or not (learnt.capacity or learnt.ceiling):
            return None
        until = moment(learnt.ceiling_until) if learnt.ceiling_until else None
        return LearntFigures(capacity=learnt.capacity, ceiling=learnt.ceiling, ceiling_until=until)

    def recommend(self, decision: Decision | None) -> None:
        """The first reason for a size is kept, since its figures move with every read."""
        if decision is None:
            self.recommendation = None
        elif not self.recommendation or self.recommendation.replicas != decision.replicas:
            reason = decision.reason or "there is no reason to change the size"
            self.recommendation = Recommendation(replicas=decision.replicas, reason=reason)

    def add_partitions(self, group: GroupSnapshot, partitions: int) -> None:
        self.partitions_added = PartitionsAdded(
            time=moment(group.time), from_partitions=len(group.partitions), to_partitions=partitions
        )

    def add_step(self, now: float, before: int, decision: Decision) -> None:
        step = ScaleStep(
            time=moment(now), from_replicas=before, to_replicas=decision.replicas, reason=decision.reason
        )
        self.scale_steps = [*self.scale_steps, step][-MOST_ENTRIES:]
        self.steps_total["up" if decision.replicas > before else "down"] += 1

    def add_news(self, news: News, now: float) -> None:
        self.arrived_total += news.progress.arrived
        self.committed_total += news.progress.committed
        for seen in news.rebalances:
            self._add_rebalance(seen)
        if news.lost:
            self.lost_total += sum(count for _, count in news.lost)
            self.last_loss = _incident(self.last_loss, news.lost, now)
        if news.progress.rewound:
            self.last_rewind = _incident(self.last_rewind, news.progress.rewound, now)

    def seen_rebalances(self) -> list[SeenRebalance]:
        causes = {cause.value: cause for cause in Cause}
        return [
            SeenRebalance(
                each.time.timestamp(),
                seconds(each.duration),
                each.members,
                each.joined,
                each.left,
                Reason(causes.get(each.cause, Cause.UNKNOWN), each.detail),
            )
            for each in self.rebalances
        ]

    def _add_rebalance(self, seen: SeenRebalance) -> None:
        rebalance = Rebalance(
            time=moment(seen.time),
            duration=duration(seen.seconds),
            members=seen.members,
            joined=seen.joined,
            left=seen.left,
            cause=seen.reason.cause.value,
            detail=seen.reason.detail,
        )
        self.rebalances = [*self.rebalances, rebalance][-MOST_ENTRIES:]
        self.rebalance_seconds_total += seen.seconds
        if seen.reason.cause in EXPECTED:
            self.expected_rebalances_total += 1
        else:
            self.unexpected_rebalances_total += 1

    def latest_is_pending(self, listener: Listener) -> bool:
        """A use that found no partition counts only for the same topics: their name may have been a typo."""
        used = self.latest_start
        ours_to_apply = listener.spec.auto_offset_reset == "latest" and not listener.spec.workload_ref
        return ours_to_apply and not (
            used
            and used.group_id == listener.settings.group_id
            and (used.partitions > 0 or used.topics == str(listener.subscription))
        )

    def confirm_latest_start(self, listener: Listener, group: GroupSnapshot) -> None:
        """Topics that have since appeared were no typo, so `latest` is used up."""
        used = self.latest_start
        if used and not used.partitions and group.partitions and not self.latest_is_pending(listener):
            self.latest_start = used.model_copy(update={"partitions": len(group.partitions)})

    def add_latest_start(self, listener: Listener, group: GroupSnapshot, skipped: int) -> None:
        self.latest_start = LatestStart(
            time=moment(group.time),
            group_id=listener.settings.group_id,
            topics=str(listener.subscription),
            partitions=len(group.partitions),
            skipped=skipped,
        )


def _incident(last: Incident | None, counts: Sequence[tuple[PartitionId, int]], now: float) -> Incident:
    records = sum(count for _, count in counts)
    if last and now - last.time.timestamp() < _SAME_INCIDENT_SECONDS:
        return last.model_copy(update={"time": moment(now), "records": last.records + records})
    partitions = listing([partition for partition, _ in counts])
    return Incident(since=moment(now), time=moment(now), records=records, partitions=partitions)


def _seconds(time: datetime | None) -> float | None:
    return time.timestamp() if time else None
