"""A listener's Deployment and pods, as the API server last showed them."""

from dataclasses import dataclass

from kafkalistener.snapshots.faults import Fault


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
