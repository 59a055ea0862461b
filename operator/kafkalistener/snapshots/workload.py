"""A listener's Deployment and pods, as the API server last showed them."""

from dataclasses import dataclass, field

from kafkalistener.snapshots.faults import Fault


@dataclass(frozen=True, slots=True)
class Exit:
    """How a container last ended."""

    container: str
    code: int
    time: float
    ran_for: float
    number: int = field(default=1, compare=False)
    """1 for the container's first exit."""
    out_of_memory: bool = False
    restarted: float | None = field(default=None, compare=False)

    def __str__(self) -> str:
        how = "ran out of memory" if self.out_of_memory else f"exited with code {self.code}"
        return f"container {self.container} {how}"


@dataclass(frozen=True, slots=True)
class PodSnapshot:
    name: str
    revision: str | None
    terminating: bool = False
    running_since: float | None = None
    crashing: bool = False
    fault: Fault | None = None
    """Why it cannot run until someone changes something."""
    waiting_for: str | None = None
    """What holds it up, if that may pass by itself."""
    last_exit: Exit | None = None
    eviction: str | None = None
    """Kubernetes' word for why it is being evicted."""
    ended: bool = False
    """It will never run again, though the object may stay for long."""


@dataclass(frozen=True, slots=True)
class Rollout:
    replicas: int
    observed: bool
    """Whether the counts below describe the Deployment's latest spec."""
    existing: int = 0
    updated: int = 0
    ready: int = 0
    overdue: bool = False
    fault: Fault | None = None

    @property
    def complete(self) -> bool:
        return self.observed and self.replicas == self.existing == self.updated == self.ready
