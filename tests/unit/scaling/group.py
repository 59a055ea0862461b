"""A model of a consumer group on virtual time, with the shipped policy in charge of its size."""

from dataclasses import replace

from kafkalistener.scaling.cap import Cap
from kafkalistener.scaling.policy import Goal, Scaler
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Failure, Note
from kafkalistener.snapshots.subscription import PartitionId

TARGET = 30
CAPACITY = 100  # A consumer's records per second.


class Group:
    """A new pod takes 10 s to join. Partitions are dealt round-robin, and served evenly."""

    def __init__(self, partitions, *, replicas=None, commit_seconds=None, **goal):
        cap = Cap(-(-partitions // goal.get("consumers_per_pod", 1)), "cap")
        self.goal = Goal(**{"concurrency": 1, "target_delay": TARGET, "cap": cap} | goal)
        self.scaler = Scaler()
        self.now = self.joins_at = 0
        self.replicas = self.pods = self.goal.fewest.replicas if replicas is None else replicas
        self.starts = [0] * partitions
        self.ends = [0] * partitions
        self.done = [0] * partitions
        self.committed = [0] * partitions
        self.commit_seconds = commit_seconds or (5 if self.goal.own_consumer else 1)
        self.capacity = CAPACITY
        self.shared_capacity = None
        """What a database takes from all the pods together, by their number."""
        self.timed_share = 1
        """How much of a record's time the pod counts as busy."""
        self.failing = set()
        self.markers = 0
        self.state = GroupState.STABLE
        self.readable = self.obeys = True
        self.cost = None
        self.steps = []
        self.reasons = []
        self.decisions = []
        """Those of the latest run."""

    @property
    def decision(self):
        return self.decisions[-1]

    @property
    def backlog(self):
        return sum(self.ends) - sum(self.done)

    @property
    def limit(self):
        return self.decision.limit and self.decision.limit.reason

    def edit(self, **goal):
        self.goal = replace(self.goal, **goal)

    def burst(self, each):
        self.ends = [end + each for end in self.ends]

    def restart_operator(self):
        self.scaler = Scaler(self.scaler.learnt)

    def run(self, seconds, rates=0):
        """`rates` are for each partition, or one for them all. Returns the sizes stepped to."""
        rates = rates if isinstance(rates, list) else [rates] * len(self.ends)
        first, self.decisions = len(self.steps), []
        for _ in range(seconds):
            self.now += 1
            self.ends = [end + rate for end, rate in zip(self.ends, rates, strict=True)]
            self._consume()
            snapshot = self._snapshot() if self.readable else None
            self.decisions.append(self.scaler.decide(self.goal, self.replicas, snapshot))
            assert self.scaler.decide(self.goal, self.replicas, snapshot) == self.decision, "asked twice"
            if self.obeys and self.decision.replicas != self.replicas:
                self.replicas, self.joins_at = self.decision.replicas, self.now + 10
                self.steps.append(self.decision.replicas)
                self.reasons.append(self.decision.reason)
            if self.replicas < self.pods or self.now >= self.joins_at:
                self.pods = self.replicas
        return self.steps[first:]

    def _deal(self):
        consumers = self.pods * self.goal.consumers_per_pod
        return [range(first, len(self.ends), consumers) for first in range(consumers)]

    def _consume(self):
        speed = self.capacity
        if self.shared_capacity and self.pods:
            speed = min(speed, self.shared_capacity(self.pods) // self.pods)
        for partitions in self._deal():
            own, budget = set(partitions) - self.failing, speed
            for served, number in enumerate(sorted(own, key=lambda n: self.ends[n] - self.done[n])):
                taken = min(self.ends[number] - self.done[number], budget // (len(own) - served))
                self.done[number] += taken
                budget -= taken
                if taken and self.timed_share:
                    self.cost = self.timed_share / speed
        if self.pods and self.now % self.commit_seconds == 0:
            self.committed = list(self.done)

    def _snapshot(self):
        ids = [PartitionId("t", number) for number in range(len(self.ends))]
        partitions = []
        for each, start, end, done, committed in zip(
            ids, self.starts, self.ends, self.done, self.committed, strict=True
        ):
            failure = Failure(done, "KeyError") if each.partition in self.failing else None
            silent = self.goal.own_consumer or committed is None
            note = None if silent else Note(self.now, done, done, self.cost, failure=failure)
            partitions.append(PartitionSnapshot(each, start, end + self.markers, committed, note))
        members = tuple(
            Member(str(number), "consumer", tuple(ids[each] for each in own))
            for number, own in enumerate(self._deal())
        )
        if self.state is GroupState.EMPTY or not members:
            return GroupSnapshot(self.now, GroupState.EMPTY, tuple(partitions))
        return GroupSnapshot(self.now, self.state, tuple(partitions), members)
