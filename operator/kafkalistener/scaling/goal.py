"""What the policy is asked for, what it answers, and what it wants kept over a restart."""

from dataclasses import dataclass
from typing import NamedTuple

from kafkalistener.scaling.cap import Cap
from kafkalistener.snapshots.faults import Fault


class Decision(NamedTuple):
    replicas: int
    reason: str = ""
    limit: Fault | None = None
    """Why more pods cannot give the capacity that is needed. Its message holds no moving figure."""
    partitions: int | None = None
    """The count to grow the topic to."""


class Learnt(NamedTuple):
    """Rounded, so that it changes seldom."""

    capacity: float | None = None
    """A pod's records per second."""
    ceiling: int | None = None
    """The size beyond which more pods were found not to help."""
    ceiling_until: float | None = None
    """When to try beyond it again, in seconds since the epoch."""


@dataclass(frozen=True)
class Goal:
    """What the spec asks for, and what the partitions allow."""

    concurrency: int
    target_delay: float
    cap: Cap | None
    max_replicas: int | None = None
    suspended: bool = False
    consumers_per_pod: int = 1
    own_consumer: bool = False
    """The user's own: it sends no notes, and may commit late or never pass a transaction marker."""
    ordering: str = "Partition"
    max_partitions: int | None = None
    """None where the topic may not be touched."""
    max_in_flight: int = 1
    starts_at_oldest: bool = False
    """An own consumer that is known to skip nothing in a partition with no commit."""

    @property
    def most(self) -> Decision:
        if self.suspended:
            return Decision(0, "the listener is suspended")
        if self.cap is None:
            return Decision(1, "the partition count is not known yet")
        if self.max_replicas is not None and self.max_replicas < self.cap.pods:
            return Decision(self.max_replicas, f"scaling.maxReplicas is {self.max_replicas}")
        return Decision(self.cap.pods, self.cap.reason)

    @property
    def fewest(self) -> Decision:
        if self.concurrency > self.most.replicas:
            return self.most
        return Decision(self.concurrency, f"concurrency is {self.concurrency}")
