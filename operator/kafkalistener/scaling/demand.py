"""The work that a group faces, in consumers: 1 is all that one member of the group can do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Load(NamedTuple):
    """The work in one partition."""

    arrival: float
    """Records per second."""
    backlog: int
    cost: float
    """A consumer's seconds per record."""


class Strain(NamedTuple):
    """The work of one consumer."""

    utilisation: float
    wait: float
    """The seconds that it needs for what is already waiting."""


@dataclass(frozen=True, kw_only=True)
class Demand:
    loads: Sequence[Load]
    """One for every partition, in the snapshot's order."""
    deal: Sequence[Sequence[int]]
    """Each member's partitions, as indexes into the loads."""
    cost: float | None
    consumers_per_pod: int = 1
    widest: float = 1.0
    """The most of a consumer that one partition can use."""
    measured: bool = True
    """Otherwise the cost is only an upper bound."""
    trusted: bool = True
    """Otherwise the consumers may be faster than the cost says."""
    current: bool = True
    """Otherwise the backlog is that of the last commit."""
    unsure: bool = False
    """Some backlog may not show yet."""

    @cached_property
    def strains(self) -> list[Strain]:
        strains = []
        for partitions in self.deal:
            utilisation = wait = longest = 0.0
            for index in partitions:
                arrival, backlog, cost = self.loads[index]
                utilisation += arrival * cost
                if backlog:
                    wait += backlog * cost
                    longest = max(longest, backlog * cost / self.widest)
            strains.append(Strain(utilisation, max(wait, longest)))
        return strains

    @cached_property
    def wait(self) -> float:
        """The busiest consumer's."""
        return max((strain.wait for strain in self.strains), default=0)

    def wait_after(self, seconds: float) -> float:
        """What that will be if nothing changes."""
        # One slow record inflates the cost for a while. A pod known to have no backlog is coping.
        strains = (each for each in self.strains if each.wait or not self.current)
        return max((wait + (utilisation - 1) * seconds for utilisation, wait in strains), default=0)

    @property
    def arrival(self) -> float:
        return sum(load.arrival for load in self.loads)

    @property
    def utilisation(self) -> float:
        """How many consumers the arrivals alone would keep busy."""
        return sum(load.arrival * load.cost for load in self.loads)

    def throughput(self, seconds: float) -> float:
        """The records per second that the group will handle over that time."""
        busy = sum(min(1, utilisation + wait / seconds) for utilisation, wait in self.strains)
        return busy / self.cost if self.cost else 0

    def __str__(self) -> str:
        bound = "" if self.measured else "at least "
        capacity = f"a pod handles {bound}{_rate(self.consumers_per_pod / self.cost)}, " if self.cost else ""
        backlog = sum(load.backlog for load in self.loads)
        return f"{_rate(self.arrival)} records/s arriving, {capacity}{backlog:,} behind"


def _rate(per_second: float) -> str:
    return f"{per_second:,.0f}" if per_second >= 10 else f"{per_second:.2g}"
