"""The outcome of one pass over a listener. Status, events and metrics are all drawn from it."""

from dataclasses import dataclass
from heapq import nlargest

from kafkalistener.api.alerts import Alerts
from kafkalistener.api.resolve import Listener
from kafkalistener.api.status import MOST_ENTRIES
from kafkalistener.api.values import seconds
from kafkalistener.controller.journal import Journal
from kafkalistener.controller.names import Owner
from kafkalistener.health.conditions import ConditionType
from kafkalistener.health.facts import Facts, Verdict
from kafkalistener.health.progress import PartitionProgress

_TARGETS_TO_MAX_DELAY = 10


@dataclass(frozen=True, slots=True)
class Report:
    owner: Owner
    generation: int
    listener: Listener | None
    """None if the operator cannot read the spec."""
    replicas: int
    facts: Facts
    verdicts: dict[ConditionType, Verdict]
    journal: Journal
    selector: str | None = None
    alerts: Alerts | None = None

    @property
    def max_delay(self) -> float:
        written = self.alerts and self.alerts.max_delay
        return seconds(written) if written else _TARGETS_TO_MAX_DELAY * self.facts.target_delay

    @property
    def ready_replicas(self) -> int:
        return self.facts.rollout.ready if self.facts.rollout else 0

    @property
    def lag(self) -> int:
        return sum(each.partition.lag for each in self.facts.progress)

    @property
    def delay(self) -> float:
        return max((each.delay for each in self.facts.progress), default=0.0)

    @property
    def retention_deadline(self) -> float | None:
        return min((each.deadline for each in self.facts.progress if each.deadline), default=None)

    @property
    def worst(self) -> list[PartitionProgress]:
        return nlargest(MOST_ENTRIES, self.facts.progress, key=_badness)


def _badness(each: PartitionProgress) -> tuple[bool, float, int]:
    return bool(each.partition.failure), each.delay, each.partition.lag
