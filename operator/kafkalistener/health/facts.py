"""Everything that a verdict may rest on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

from kafkalistener.health.own_consumers import OwnConsumer
from kafkalistener.health.progress import PartitionProgress
from kafkalistener.health.rebalances import SeenRebalance
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId, Subscription
from kafkalistener.snapshots.workload import PodSnapshot, Rollout

_SECONDS_TO_WAKE = 120


class Verdict(NamedTuple):
    """A changed verdict is written at once, so its message holds no figure that moves with every read."""

    holds: bool | None
    reason: str
    message: str

    @property
    def status(self) -> Literal["True", "False", "Unknown"]:
        return "Unknown" if self.holds is None else "True" if self.holds else "False"


@dataclass(frozen=True, kw_only=True)
class Facts:
    now: float
    subscription: Subscription
    target_delay: float
    suspended: bool = False
    resetting: bool = False
    """The pods are held at zero while the offsets are moved."""
    reading: GroupSnapshot | Fault | None = None
    """None until Kafka has answered or failed to."""
    progress: tuple[PartitionProgress, ...] = ()
    """Of the partitions that have lag."""
    overdue: Collection[PartitionId] = ()
    """Where an own consumer has missed several commits."""
    drain_seconds: float | None = None
    unsettled_since: float | None = None
    """When the rebalance that is under way began."""
    unexpected: tuple[SeenRebalance, ...] = ()
    """The last rebalances that no scale step or rollout explains."""
    obstacle: Fault | None = None
    """What kept the operator from applying the spec."""
    revision: str | None = None
    """Of the pods that the spec asks for; None while those are held back."""
    rolled_out: str | None = None
    """The revision that had finished rolling out before now."""
    rollout: Rollout | None = None
    pods: tuple[PodSnapshot, ...] = ()
    since_sleep: float = inf
    """Seconds since it last had no pods by design."""
    own: OwnConsumer | None = None
    """Set if the consumer is the user's own."""
    limit: Fault | None = None
    """Why more pods cannot give the capacity that is needed."""

    @property
    def sleeping_or_waking(self) -> bool:
        return self.since_sleep < _SECONDS_TO_WAKE

    @property
    def asleep(self) -> bool:
        return bool(self.sleeping_or_waking and self.group and self.rollout and not self.rollout.replicas)

    @property
    def group(self) -> GroupSnapshot | None:
        return self.reading if isinstance(self.reading, GroupSnapshot) else None

    @cached_property
    def current_pods(self) -> list[PodSnapshot]:
        wanted = (pod for pod in self.pods if pod.revision == self.revision and not pod.terminating)
        return sorted(wanted, key=lambda pod: pod.name)

    @cached_property
    def member_names(self) -> set[str]:
        return {member.client_id for member in self.group.members} if self.group else set()


def unread(facts: Facts) -> Verdict:
    """The verdict on anything that only Kafka could tell."""
    if isinstance(facts.reading, Fault):
        return Verdict(None, facts.reading.reason, facts.reading.message)
    return Verdict(None, "Connecting", "Kafka has not answered yet.")


def listing(items: Sequence[object]) -> str:
    more = f" and {len(items) - 3} more" if len(items) > 3 else ""
    return ", ".join(map(str, items[:3])) + more
