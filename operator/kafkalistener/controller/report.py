"""The outcome of one pass over a listener. Status, events and metrics are all drawn from it."""

from dataclasses import dataclass

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.journal import Journal
from kafkalistener.controller.names import Owner
from kafkalistener.health.conditions import ConditionType
from kafkalistener.health.facts import Facts, Verdict


@dataclass(frozen=True)
class Report:
    owner: Owner
    generation: int
    listener: Listener
    replicas: int
    facts: Facts
    verdicts: dict[ConditionType, Verdict]
    journal: Journal
    selector: str | None = None

    @property
    def ready_replicas(self) -> int:
        return self.facts.rollout.ready if self.facts.rollout else 0

    @property
    def delay(self) -> float:
        return max((each.delay for each in self.facts.progress), default=0.0)
