"""Turns successive snapshots into a demand: from the pods' notes if they send any, or else from offsets."""

from dataclasses import replace
from statistics import fmean

from kafkalistener.scaling.arrivals import Arrivals
from kafkalistener.scaling.capacity import Capacity
from kafkalistener.scaling.demand import Demand, Load
from kafkalistener.scaling.goal import Goal
from kafkalistener.scaling.trail import Offsets, Stint, Trail
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member
from kafkalistener.snapshots.subscription import PartitionId

_NO_LOAD = Load(0, 0, 0)  # No number of pods gets a partition past a failing record.
_NOTABLE_OVERHEAD = 1.1


class DemandMeter:
    def __init__(self, pod_capacity: float | None) -> None:
        self.pod_capacity = pod_capacity
        """Records per second, once that is known."""
        self.steady_seconds = 0.0
        """How long the same members have held the same partitions."""
        self._ids: list[PartitionId] = []
        self._arrivals = Arrivals()
        self._members: tuple[Member, ...] | None = None
        self._trails: list[Trail] = []
        self._offsets: Offsets | None = None
        self._capacity: Capacity | None = None
        self._busy_share = Capacity()
        """Seconds of busy time per second, for a pod that is flat out."""
        self._demand: Demand | None = None

    def measure(self, goal: Goal, group: GroupSnapshot) -> Demand | None:
        """None while it cannot be known: at first sight, or before any record has been timed."""
        before = self._offsets
        if before and before.time == group.time:
            return self._demand
        ids = [each.id for each in group.partitions]
        now = self._offsets = Offsets(
            group.time,
            [each.end - each.backlog for each in group.partitions],
            [each.end for each in group.partitions],
        )
        if before is None or ids != self._ids or now.time < before.time:
            self._ids, self._arrivals, self._members, before = ids, Arrivals(), None, now
        stints = self._follow_members(goal, group, before, now)
        rates = self._arrivals.observe(now.time, now.ends, goal.target_delay)
        if rates is None:
            demand = None
        elif goal.own_consumer:
            demand = self._from_offsets(goal, now, rates, stints)
        else:
            demand = self._from_notes(goal, group, before, now, rates, stints)
        if demand and demand.cost is None and any(load.arrival or load.backlog for load in demand.loads):
            demand = replace(demand, measured=False, unsure=True) if goal.own_consumer else None
        if demand and demand.cost and demand.measured:
            self.pod_capacity = goal.consumers_per_pod / demand.cost
        self._demand = demand
        return demand

    @property
    def rising(self) -> bool:
        return self._arrivals.rising

    def forget_arrivals(self) -> None:
        """The rate will be taken from the latest snapshot on."""
        self._arrivals.keep(1)
        self._demand = None

    def _follow_members(
        self, goal: Goal, group: GroupSnapshot, before: Offsets, now: Offsets
    ) -> list[tuple[Trail, Stint]]:
        members = group.members if group.state is GroupState.STABLE else None
        # Records that retention has taken were not handled.
        overtaken = any(
            each.start > was for each, was in zip(group.partitions, before.positions, strict=True)
        )
        if members is None or members != self._members or overtaken:
            indexes = {each: index for index, each in enumerate(self._ids)}
            deal = ([indexes[each] for each in m.partitions if each in indexes] for m in members or ())
            self._trails = [Trail(partitions, now) for partitions in deal if partitions]
            self._members, self.steady_seconds = members, 0.0
            return []
        self.steady_seconds += now.time - before.time
        return [(t, stint) for t in self._trails if (stint := t.observe(before, now, goal.target_delay))]

    def _from_offsets(
        self, goal: Goal, now: Offsets, rates: list[float], stints: list[tuple[Trail, Stint]]
    ) -> Demand:
        if self._capacity is None:
            self._capacity = Capacity(
                self.pod_capacity / goal.consumers_per_pod if self.pod_capacity else None
            )
        capacity = self._capacity
        for _, stint in stints:
            capacity.observe(stint, now.time)
        cost = 1 / capacity.rate if capacity.rate else None
        waiting: dict[int, int] = {}
        stuck: set[int] = set()
        for trail in self._trails:
            waiting |= trail.waiting
            stuck |= trail.stuck
        loads = [
            _NO_LOAD
            if index in stuck
            else Load(rate, waiting.get(index, now.ends[index] - now.positions[index]), cost or 0)
            for index, rate in enumerate(rates)
        ]
        return Demand(
            loads=loads,
            deal=[trail.partitions for trail in self._trails],
            cost=cost,
            consumers_per_pod=goal.consumers_per_pod,
            current=False,
            measured=capacity.measured,
            trusted=capacity.trusted(now.time),
            unsure=any(trail.unsure for trail in self._trails),
        )

    def _from_notes(
        self,
        goal: Goal,
        group: GroupSnapshot,
        before: Offsets,
        now: Offsets,
        rates: list[float],
        stints: list[tuple[Trail, Stint]],
    ) -> Demand:
        noted = [each.note and each.note.cost for each in group.partitions]
        failing = {index for index, each in enumerate(group.partitions) if each.failure}
        # Busy time leaves out polling and committing. A pod that is flat out shows what those take.
        for trail, stint in stints if goal.max_in_flight == 1 else ():
            own = [cost for index in trail.partitions if (cost := noted[index])]
            if own and stint.flat_out and failing.isdisjoint(trail.partitions):
                self._busy_share.observe(stint._replace(records=stint.records * fmean(own)), now.time)
        overhead = 1 / (self._busy_share.rate or 1)
        if overhead < _NOTABLE_OVERHEAD:
            overhead = 1
        costs = [cost * overhead if cost else None for cost in noted]
        known = [cost for cost in costs if cost]
        usual = fmean(known) if known else 1 / self.pod_capacity if self.pod_capacity else None
        # A note is up to a read old, so what came since the last read may well be done.
        ends = before.ends if self._trails else now.ends
        loads = [
            _NO_LOAD
            if index in failing
            else Load(rate, end - position if end > position else 0, cost or usual or 0)
            for index, (rate, end, position, cost) in enumerate(
                zip(rates, ends, now.positions, costs, strict=True)
            )
        ]
        return Demand(
            loads=loads,
            deal=[trail.partitions for trail in self._trails],
            cost=usual,
            widest=1 / goal.max_in_flight if goal.ordering == "Partition" else 1,
        )
