"""What has happened to a listener, which no later look at Kafka or Kubernetes could tell."""

from collections import Counter
from dataclasses import dataclass, field

from kafkalistener.api.resolve import Listener
from kafkalistener.api.status import MOST_ENTRIES, LatestStart, Rebalance, ScaleStep, Status, moment
from kafkalistener.api.values import duration
from kafkalistener.health.rebalances import SeenRebalance
from kafkalistener.scaling.cap import Cap
from kafkalistener.scaling.policy import Decision
from kafkalistener.snapshots.group import GroupSnapshot


@dataclass
class Journal:
    scale_steps: list[ScaleStep]
    rebalances: list[Rebalance]
    latest_start: LatestStart | None
    cap: Cap | None
    rolled_out: str | None
    offsets_expiry: float | None
    steps_total: Counter[str] = field(default_factory=lambda: Counter(up=0, down=0))
    rebalances_total: int = 0
    errors_total: int = 0

    @classmethod
    def resume(cls, status: Status) -> "Journal":
        """Status is the operator's only store."""
        return cls(
            scale_steps=status.scale_steps or [],
            rebalances=status.rebalances or [],
            latest_start=status.latest_start,
            cap=Cap(status.cap, status.cap_reason or "") if status.cap else None,
            rolled_out=status.rolled_out,
            offsets_expiry=status.offsets_expire_at.timestamp() if status.offsets_expire_at else None,
        )

    def add_step(self, now: float, before: int, decision: Decision) -> None:
        step = ScaleStep(
            time=moment(now), from_replicas=before, to_replicas=decision.replicas, reason=decision.reason
        )
        self.scale_steps = [*self.scale_steps, step][-MOST_ENTRIES:]
        self.steps_total["up" if decision.replicas > before else "down"] += 1

    def add_rebalance(self, seen: SeenRebalance) -> None:
        rebalance = Rebalance(
            time=moment(seen.time),
            duration=duration(seen.seconds),
            members=seen.members,
            joined=seen.joined,
            left=seen.left,
        )
        self.rebalances = [*self.rebalances, rebalance][-MOST_ENTRIES:]
        self.rebalances_total += 1

    def latest_is_pending(self, listener: Listener) -> bool:
        """A use that found no partition counts only for the same topics: their name may have been a typo."""
        used = self.latest_start
        return listener.spec.auto_offset_reset == "latest" and not (
            used
            and used.group_id == listener.settings.group_id
            and (used.partitions > 0 or used.topics == str(listener.subscription))
        )

    def add_latest_start(self, listener: Listener, group: GroupSnapshot, skipped: int) -> None:
        self.latest_start = LatestStart(
            time=moment(group.time),
            group_id=listener.settings.group_id,
            topics=str(listener.subscription),
            partitions=len(group.partitions),
            skipped=skipped,
        )
