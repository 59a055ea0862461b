"""Turns successive snapshots into how much of a pod each partition needs."""

from collections import deque
from dataclasses import dataclass
from statistics import fmean

from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId

UTILISATION = 0.8
_LONGEST_WINDOW = 10.0
_SHORTEST_WINDOW = 1.0


@dataclass(frozen=True, slots=True)
class Load:
    """The work in one partition."""

    owner: str | None
    arrival: float
    """Records per second."""
    backlog: int
    cost: float
    """A pod's seconds per record."""

    def need(self, target_delay: float) -> float:
        """The share of a pod that keeps up and clears the backlog in time. It can never use more than one."""
        return min(1.0, (self.arrival / UTILISATION + self.backlog / target_delay) * self.cost)


@dataclass(frozen=True, slots=True)
class Demand:
    loads: tuple[Load, ...]
    """One for every partition, idle or not."""
    cost: float | None

    def by_pod(self) -> list[list[Load]]:
        pods: dict[str | None, list[Load]] = {}
        for load in self.loads:
            pods.setdefault(load.owner, []).append(load)
        return list(pods.values())

    @property
    def backlog_seconds(self) -> float:
        """How long the busiest pod needs for what is already waiting."""
        return max(sum(load.backlog * load.cost for load in pod) for pod in self.by_pod())

    def __str__(self) -> str:
        arrival = sum(load.arrival for load in self.loads)
        capacity = f"a pod handles {_rate(1 / self.cost)}, " if self.cost else ""
        return f"{_rate(arrival)} records/s arriving, {capacity}{sum(e.backlog for e in self.loads):,} behind"


def _rate(per_second: float) -> str:
    return f"{per_second:,.0f}" if per_second >= 10 else f"{per_second:.2g}"


class DemandMeter:
    def __init__(self) -> None:
        self._ends: deque[tuple[float, dict[PartitionId, int]]] = deque()
        self._cost: float | None = None

    def measure(self, group: GroupSnapshot, target_delay: float) -> Demand | None:
        """None while it cannot be known: at the first snapshot, or before any pod has timed its handler."""
        arrivals = self._arrivals(group, min(target_delay, _LONGEST_WINDOW))
        costs = {each.id: each.note.cost for each in group.partitions if each.note and each.note.cost}
        if costs:
            self._cost = fmean(costs.values())
        if not arrivals:
            return None
        loads = tuple(
            # No number of pods gets a partition past a failing record.
            Load(each.owner, 0, 0, 0)
            if each.failure
            else Load(each.owner, arrivals[each.id], each.backlog, costs.get(each.id, self._cost or 0))
            for each in group.partitions
        )
        if self._cost is None and any(load.arrival or load.backlog for load in loads):
            return None
        return Demand(loads, self._cost)

    def _arrivals(self, group: GroupSnapshot, window: float) -> dict[PartitionId, float]:
        ends = {partition.id: partition.end for partition in group.partitions}
        if not self._ends or self._ends[-1][0] != group.time:
            self._ends.append((group.time, ends))
        while len(self._ends) > 2 and group.time - self._ends[1][0] >= window:
            self._ends.popleft()
        since, earlier = self._ends[0]
        span = group.time - since
        if span < _SHORTEST_WINDOW:
            return {}
        return {each: max(end - earlier.get(each, end), 0) / span for each, end in ends.items()}
