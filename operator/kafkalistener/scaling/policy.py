"""When to change the size. Every step is a rebalance, so it grows in one step and shrinks late, once."""

from math import inf

from kafkalistener.scaling.calm import Calm
from kafkalistener.scaling.ceiling import Ceiling
from kafkalistener.scaling.demand import Demand
from kafkalistener.scaling.goal import Decision, Goal, Learnt
from kafkalistener.scaling.limits import Limits
from kafkalistener.scaling.meter import DemandMeter
from kafkalistener.scaling.sizing import pods_to_catch_up, pods_to_keep_up
from kafkalistener.scaling.sleep import Idleness, lacks_a_commit
from kafkalistener.snapshots.group import GroupSnapshot

__all__ = ["Decision", "Goal", "Learnt", "Scaler"]

# In target delays.
_BEHIND = 0.2
_LOOK_AHEAD = 0.5
_JOINING = 2

_LONGEST_LOOK_AHEAD = 15.0
_SETTLING_SECONDS = 2.0
_NOTABLE_CHANGE = 0.1


class Scaler:
    """It sees a step only when `replicas` changes, so its advice can be ignored."""

    def __init__(self, learnt: Learnt | None = None) -> None:
        learnt = learnt or Learnt()
        self._capacity = learnt.capacity
        self._meter = DemandMeter(learnt.capacity)
        self._ceiling = Ceiling(learnt.ceiling, learnt.ceiling_until)
        self._calm = Calm()
        self._idleness = Idleness()
        self._limits = Limits()
        self._replicas: int | None = None
        self._advised: int | None = None
        self._stepped_at = -inf
        self._stirred_at: float | None = None
        self._held_up_at: int | None = None
        """The size, while `concurrency` rather than load is the reason for it."""

    @property
    def learnt(self) -> Learnt:
        return Learnt(self._capacity, self._ceiling.pods, self._ceiling.until)

    def decide(self, goal: Goal, replicas: int, group: GroupSnapshot | None) -> Decision:
        """`group` is None while Kafka cannot be read. Its time is the policy's clock."""
        demand = self._observe(goal, replicas, group)
        fewest, most = goal.fewest, goal.most
        if replicas == 0 or goal.suspended:
            self._limits.clear()
        if replicas < fewest.replicas:
            decision = fewest
        elif replicas > most.replicas:
            decision = most
        elif group and replicas == 0 < most.replicas:
            decision = self._wake(goal, group, demand)
        elif self._idleness.sleepy and replicas:
            decision = Decision(0, f"no record has arrived for {self._idleness.seconds:.0f} s")
        elif group and demand and replicas and self._meter.steady_seconds >= _SETTLING_SECONDS:
            decision = self._follow(goal, replicas, group, demand)
        else:
            self._calm.disturb()
            self._limits.interrupt()
            decision = Decision(replicas)
        if replicas == fewest.replicas:
            self._held_up_at = replicas
        if decision.replicas != replicas:
            self._advised = decision.replicas
        return decision._replace(limit=self._limits.limit) if self._limits.limit else decision

    def _observe(self, goal: Goal, replicas: int, group: GroupSnapshot | None) -> Demand | None:
        if replicas:
            self._stirred_at = None
            self._idleness.observe(goal, group)
        if group is None:
            return None
        demand = self._meter.measure(goal, group)
        if self._replicas not in (None, replicas):
            self._stepped_at = group.time
            if replicas == self._advised and replicas and self._replicas and demand:
                self._calm.stepped(
                    group.time, demand.arrival, goal.target_delay, up=replicas > self._replicas
                )
        if replicas != self._held_up_at:
            self._held_up_at = None
        self._replicas = replicas
        capacity = self._meter.pod_capacity
        if capacity and abs(capacity - (self._capacity or 0)) > _NOTABLE_CHANGE * capacity:
            self._capacity = float(f"{capacity:.3g}")
        return demand

    def _wake(self, goal: Goal, group: GroupSnapshot, demand: Demand | None) -> Decision:
        waiting = self._idleness.waiting(group)
        if not waiting:
            self._stirred_at = None
            return (
                Decision(1, "a partition has no commit yet") if lacks_a_commit(goal, group) else Decision(0)
            )
        if waiting > 1 and self._stirred_at is None and (demand is None or demand.cost):
            # The records began at some time since the last read. One more read gives their rate.
            self._stirred_at = group.time
            self._meter.forget_arrivals()
        if self._stirred_at == group.time:
            return Decision(0)
        if demand and demand.cost and demand.measured:
            return Decision(pods_to_catch_up(demand, goal.target_delay, self._most(goal)), str(demand))
        return Decision(1, "1 record is waiting" if waiting == 1 else f"{waiting:,} records are waiting")

    def _follow(self, goal: Goal, replicas: int, group: GroupSnapshot, demand: Demand) -> Decision:
        now, target, ceiling = group.time, goal.target_delay, self._ceiling
        can_grow = demand.measured and self._joined(goal, replicas, group)
        if can_grow:
            ceiling.observe(now, replicas, demand, self._meter.steady_seconds, target)
        most = self._most(goal)
        if replicas > most:
            return Decision(most, f"{ceiling.evidence}; they share a bottleneck")
        falling_behind = demand.wait_after(min(_LOOK_AHEAD * target, _LONGEST_LOOK_AHEAD)) > _BEHIND * target
        if can_grow and falling_behind and not ceiling.pending:
            wanted = pods_to_catch_up(demand, target, most)
            if wanted > replicas:
                self._calm.disturb()
                if self._meter.rising:  # A read or two later, it can be sized in one step.
                    return Decision(replicas)
                self._limits.clear()
                ceiling.try_more_than(replicas, demand)
                return Decision(wanted, str(demand))
        partitions = None
        if can_grow and not ceiling.pending and not demand.unsure:
            partitions = self._limits.observe(goal, replicas, group, demand, ceiling.pods)
        return self._shrink(goal, replicas, now, demand)._replace(partitions=partitions)

    def _shrink(self, goal: Goal, replicas: int, now: float, demand: Demand) -> Decision:
        fewest, target = goal.fewest, goal.target_delay
        wanted = max(pods_to_keep_up(demand, goal.most.replicas), fewest.replicas)
        if wanted >= replicas or demand.unsure or demand.wait > _BEHIND * target:
            self._calm.disturb()
            self._held_up_at = None
            return Decision(replicas)
        if self._held_up_at == replicas:  # Somebody has lowered `concurrency`, and expects to see it.
            return fewest if wanted == fewest.replicas else Decision(wanted, str(demand))
        size = self._calm.size(now, wanted, target)
        about_to_sleep = self._idleness.seconds > target
        return Decision(replicas) if size is None or about_to_sleep else Decision(size, str(demand))

    def _joined(self, goal: Goal, replicas: int, group: GroupSnapshot) -> bool:
        """Until the last step's pods are in the group, the backlog says nothing about that step."""
        # `consumersPerPod` may be wrong, so in the end one member to a pod will do.
        patient = group.time - self._stepped_at < _JOINING * goal.target_delay
        return len(group.members) >= replicas * (goal.consumers_per_pod if patient else 1)

    def _most(self, goal: Goal) -> int:
        return max(min(goal.most.replicas, self._ceiling.pods or goal.most.replicas), goal.fewest.replicas)
