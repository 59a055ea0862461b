"""Says when more pods cannot give the capacity that is needed, and what would."""

from math import ceil

from kafkalistener.scaling.demand import Demand
from kafkalistener.scaling.goal import Goal
from kafkalistener.scaling.sizing import pods_to_catch_up
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot

# In target delays.
_SHORT_FOR = 0.5
_OVERLOADED_FOR = 4  # Partitions cannot be taken away again.
_NEW_UTILISATION = 0.8
_HOT = 2  # Times the other partitions' mean.
AT_CAP = "AtCap"


class Limits:
    def __init__(self) -> None:
        self.limit: Fault | None = None
        self._short_since: float | None = None
        self._overloaded_since: float | None = None
        self._count = 0

    def clear(self) -> None:
        self.limit = self._short_since = self._overloaded_since = None

    def interrupt(self) -> None:
        """The verdict stands while the group cannot be judged, but that time is no sustained overload."""
        self._overloaded_since = None

    def observe(
        self, goal: Goal, replicas: int, group: GroupSnapshot, demand: Demand, ceiling: int | None
    ) -> int | None:
        """Call it when no step up is due. Returns the partition count to grow the topic to, if any."""
        now, target = group.time, goal.target_delay
        if demand.wait <= target / 2 or not (self.limit or demand.wait_after(target / 2) > target):
            self.clear()
            return None
        if self._short_since is None:
            self._short_since = now
        if now - self._short_since >= _SHORT_FOR * target:
            cause = _cause(goal, replicas, group, demand, ceiling)
            # Two hot partitions that take turns at being the hottest are one verdict.
            if not (self.limit and cause and cause.reason == self.limit.reason == "HotPartition"):
                self.limit = cause
        count = len(group.partitions)
        overloaded = self.limit and self.limit.reason == AT_CAP and demand.utilisation > count * demand.widest
        if not overloaded or self._overloaded_since is None or count != self._count:
            self._overloaded_since, self._count = now if overloaded else None, count
            return None
        sustained = now - self._overloaded_since >= _OVERLOADED_FOR * target
        return _more_partitions(goal, group, demand) if sustained else None


def _cause(
    goal: Goal, replicas: int, group: GroupSnapshot, demand: Demand, ceiling: int | None
) -> Fault | None:
    assert goal.cap
    if ceiling is not None:
        return Fault(
            "DownstreamBottleneck",
            f"More pods than {ceiling} did not raise throughput, so they share a bottleneck, such as a "
            f"database. Relieve it; a larger size is tried again later.",
        )
    if pods_to_catch_up(demand, goal.target_delay, goal.cap.pods) > replicas:
        if goal.most.replicas == goal.cap.pods:
            return None  # A step up is on its way.
        return Fault("MaxReplicas", f"More pods would help, but {goal.most.reason}. Raise it.")
    in_parallel = (
        "Make the consumer faster"
        if goal.own_consumer
        else "Set ordering: Key, so that a partition's keys are handled in parallel"
        if goal.ordering == "Partition"
        else "Raise maxInFlight"
    )
    work = [(load.arrival + load.backlog / goal.target_delay) * load.cost for load in demand.loads]
    others = (sum(work) - max(work)) / (len(work) - 1) if len(work) > 1 else max(work)
    if max(work) > _HOT * others and min(work) < demand.widest:
        return Fault(
            "HotPartition",
            f"Partition {group.partitions[work.index(max(work))].id} has far more work than the others, and "
            f"only one pod can read it. {in_parallel}, or spread the producers' keys more evenly.",
        )
    return Fault(
        AT_CAP,
        f"The delay is beyond its target and more pods cannot help: {goal.cap.reason}. "
        f"{in_parallel}, or add partitions.",
    )


def _more_partitions(goal: Goal, group: GroupSnapshot, demand: Demand) -> int | None:
    if goal.max_partitions is None or len({each.id.topic for each in group.partitions}) != 1:
        return None
    wanted = min(ceil(demand.utilisation / demand.widest / _NEW_UTILISATION), goal.max_partitions)
    if goal.max_replicas is not None:
        wanted = min(wanted, round(goal.max_replicas * goal.consumers_per_pod / demand.widest))
    return wanted if wanted > len(group.partitions) else None
