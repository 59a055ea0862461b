"""When to change the size. Every step is a rebalance, so it grows in one step and shrinks late, once."""

from collections import deque

from kafkalistener.scaling.demand import Demand, DemandMeter
from kafkalistener.scaling.goal import Decision, Goal, Learnt
from kafkalistener.scaling.sizing import pods_for
from kafkalistener.snapshots.group import GroupSnapshot, GroupState

__all__ = ["Decision", "Goal", "Learnt", "Scaler"]

# In target delays.
_BEHIND = 0.5
_CALM = 4
_SIZING = 2  # The end of the calm that sets the new size. Its start still holds the tail of the load.


class Scaler:
    def __init__(self, learnt: Learnt | None = None) -> None:
        self.learnt = learnt or Learnt()
        self._meter = DemandMeter()
        self._calm_since: float | None = None
        self._recent_sizes: deque[tuple[float, int]] = deque()
        self._held_up_at: int | None = None
        """The size, while `concurrency` rather than load is the reason for it."""

    def decide(self, goal: Goal, replicas: int, group: GroupSnapshot | None) -> Decision:
        """`group` is None while Kafka cannot be read. Its time is the policy's clock."""
        demand = self._meter.measure(group, goal.target_delay) if group else None
        fewest, most = goal.fewest, goal.most
        if replicas < fewest.replicas:
            decision = fewest
        elif replicas > most.replicas:
            decision = most
        elif (
            replicas == 0
            and most.replicas
            and group
            and any(each.committed is None or each.backlog for each in group.partitions)
        ):
            decision = Decision(1, "records are waiting")
        elif group and demand and group.state is GroupState.STABLE and fewest.replicas < most.replicas:
            decision = self._follow(goal, replicas, group, demand)
        else:
            self._calm_since = None
            decision = Decision(replicas)
        if decision.replicas != replicas:
            self._calm_since = self._held_up_at = None
        if decision.replicas == fewest.replicas:
            self._held_up_at = decision.replicas
        return decision

    def _follow(self, goal: Goal, replicas: int, group: GroupSnapshot, demand: Demand) -> Decision:
        now, target = group.time, goal.target_delay
        wanted = max(pods_for(demand, target, goal.most.replicas), goal.fewest.replicas)
        behind = demand.backlog_seconds > _BEHIND * target
        last_step_arrived = len(group.members) >= replicas
        if behind and wanted > replicas and last_step_arrived:
            return Decision(wanted, str(demand))
        if behind or wanted >= replicas:
            self._calm_since = self._held_up_at = None
            return Decision(replicas)
        if self._held_up_at == replicas:  # Somebody has lowered `concurrency`, and expects to see it.
            return goal.fewest if wanted == goal.fewest.replicas else Decision(wanted, str(demand))
        if self._calm_since is None:
            self._calm_since = now
            self._recent_sizes.clear()
        peak = self._peak(now, wanted, _SIZING * target)
        if now - self._calm_since < _CALM * target:
            return Decision(replicas)
        return Decision(peak, str(demand))

    def _peak(self, now: float, wanted: int, window: float) -> int:
        """The largest size wanted within the window. Entries that can never be the largest are dropped."""
        sizes = self._recent_sizes
        while sizes and sizes[-1][1] <= wanted:
            sizes.pop()
        sizes.append((now, wanted))
        while sizes[0][0] < now - window:
            sizes.popleft()
        return sizes[0][1]
