"""The shipped policy, driving a model of a group on virtual time."""

from dataclasses import replace
from math import ceil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kafkalistener.scaling.cap import Cap
from kafkalistener.scaling.policy import Goal, Scaler
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Failure, Note
from kafkalistener.snapshots.subscription import PartitionId

TICK = 2
TARGET = 30
CAPACITY = 100  # A pod's records per second.


class Group:
    """A new pod takes 10 s to join. Partitions are dealt round-robin, and a pod serves its own evenly."""

    def __init__(self, partitions, **goal):
        self.goal = Goal(**{"concurrency": 1, "target_delay": TARGET, "cap": Cap(partitions, "cap")} | goal)
        self.scaler = Scaler()
        self.now = self.joins_at = 0
        self.replicas = self.members = self.goal.fewest.replicas
        self.ends = [0] * partitions
        self.done = [0] * partitions
        self.cost = 1 / CAPACITY
        self.failing = set()
        self.state = GroupState.STABLE
        self.readable = True
        self.steps = []
        self.reasons = []

    @property
    def backlog(self):
        return sum(self.ends) - sum(self.done)

    def edit(self, **goal):
        self.goal = replace(self.goal, **goal)

    def burst(self, each):
        self.ends = [end + each for end in self.ends]

    def run(self, seconds, rates=0):
        """`rates` are for each partition, or one for them all. Returns the sizes stepped to."""
        rates = rates if isinstance(rates, list) else [rates] * len(self.ends)
        first = len(self.steps)
        for _ in range(seconds // TICK):
            self.now += TICK
            self.ends = [end + rate * TICK for end, rate in zip(self.ends, rates, strict=True)]
            self._consume()
            decision = self.scaler.decide(
                self.goal, self.replicas, self._snapshot() if self.readable else None
            )
            if decision.replicas != self.replicas:
                self.replicas, self.joins_at = decision.replicas, self.now + 10
                self.steps.append(decision.replicas)
                self.reasons.append(decision.reason)
            if self.replicas < self.members or self.now >= self.joins_at:
                self.members = self.replicas
        return self.steps[first:]

    def _consume(self):
        for pod in range(self.members):
            own = set(range(pod, len(self.ends), self.members)) - self.failing
            budget = CAPACITY * TICK
            for served, number in enumerate(sorted(own, key=lambda n: self.ends[n] - self.done[n])):
                taken = min(self.ends[number] - self.done[number], budget // (len(own) - served))
                self.done[number] += taken
                budget -= taken

    def _snapshot(self):
        partitions = []
        for number, (end, done) in enumerate(zip(self.ends, self.done, strict=True)):
            failure = Failure(done, "KeyError") if number in self.failing else None
            note = Note(self.now, done, done, self.cost if done else None, failure=failure)
            owner = f"pod-{number % self.members}" if self.members else None
            partitions.append(PartitionSnapshot(PartitionId("t", number), 0, end, done, note, owner))
        members = tuple(Member(str(pod), f"pod-{pod}", ()) for pod in range(self.members))
        return GroupSnapshot(self.now, self.state, tuple(partitions), members)


@pytest.mark.parametrize("partitions", [5, 24])
def test_overload_on_every_partition_reaches_the_cap_in_one_step_and_never_passes_it(partitions):
    assert Group(partitions).run(300, rates=150) == [partitions]


def test_steady_load_gets_the_size_it_needs_and_keeps_it():
    group = Group(12)
    assert group.run(1800, rates=22) == [4]
    assert group.backlog == 0
    assert group.reasons == ["264 records/s arriving, a pod handles 100, 1,640 behind"]


def test_a_burst_that_clears_in_time_adds_no_pod():
    group = Group(12)
    group.run(20)
    group.burst(100)
    assert group.run(300) == []


def test_a_large_backlog_drains_before_one_step_down():
    group = Group(6)
    group.run(20)
    group.burst(60_000)
    assert group.run(580) == [6]
    assert group.backlog > 0
    assert group.run(100) == []
    assert group.backlog == 0
    assert group.run(600) == [1]


def test_load_that_returns_within_the_calm_keeps_the_size():
    group = Group(4)
    assert group.run(60, rates=70) == [4]
    for _ in range(5):
        assert group.run(3 * TARGET) + group.run(TARGET, rates=70) == []


def test_a_hot_partition_gets_no_pods_that_cannot_help():
    assert Group(12).run(600, rates=[300] + [0] * 11) == []


def test_two_hot_partitions_are_parted():
    group = Group(8)
    group.run(600, rates=[75, 0, 0, 0, 75, 0, 0, 0])
    assert group.backlog == 0


def test_a_failing_record_adds_no_pod():
    group = Group(4)
    group.run(10, rates=1)
    group.failing = {0, 1}
    assert group.run(600, rates=[90, 90, 1, 1]) == []


def test_max_replicas_is_used_only_as_far_as_it_relieves_the_busiest_pod():
    assert Group(12, max_replicas=11).run(300, rates=150) == [6]


@pytest.mark.parametrize(
    "doubt",
    [{"readable": False}, {"state": GroupState.PREPARING}, {"state": GroupState.RECONCILING}],
    ids=str,
)
def test_it_holds_while_in_doubt(doubt):
    overloaded, idle = Group(4), Group(4)
    idle.run(30, rates=90)
    for group, rates, size_once_sure in ((overloaded, 90, 4), (idle, 0, 1)):
        vars(group).update(doubt)
        assert group.run(600, rates) == []
        group.readable, group.state = True, GroupState.STABLE
        assert group.run(200, rates) == [size_once_sure]


def test_it_holds_until_a_pod_has_timed_the_handler():
    group = Group(4)
    group.cost = None
    assert group.run(100, rates=90) == []


def test_concurrency_applies_at_once_in_both_directions_even_if_nothing_was_ever_handled():
    group = Group(4)
    group.edit(concurrency=10)
    assert group.run(20) == [4]
    group.edit(concurrency=2)
    assert group.run(TICK) == [2]
    assert group.reasons == ["cap", "concurrency is 2"]


def test_lowering_concurrency_keeps_the_pods_that_the_load_needs():
    group = Group(4, concurrency=4)
    group.run(20, rates=35)
    group.edit(concurrency=1)
    assert group.run(300, rates=35) == [2]


def test_a_size_that_load_has_kept_goes_down_only_after_the_calm():
    group = Group(4, concurrency=4)
    group.run(20, rates=70)
    group.edit(concurrency=1)
    assert group.run(20, rates=70) + group.run(3 * TARGET) == []
    assert group.run(2 * TARGET) == [1]


def test_one_pod_runs_until_the_partitions_are_known_and_none_while_suspended():
    group = Group(4, concurrency=3, cap=None)
    group.readable = False
    assert (group.run(10), group.replicas) == ([], 1)
    group.edit(cap=Cap(4, "cap"))
    assert group.run(10) == [3]
    group.edit(suspended=True)
    assert group.run(10) == [0]
    group.edit(suspended=False)
    assert group.run(10) == [3]


@settings(max_examples=40)
@given(st.data(), st.integers(1, 16), st.integers(1, 20), st.none() | st.integers(0, 10))
def test_any_load_keeps_the_size_within_bounds_and_ends_at_the_floor(data, partitions, concurrency, headroom):
    most = None if headroom is None else concurrency + headroom
    group = Group(partitions, concurrency=concurrency, max_replicas=most)
    floor = group.replicas
    for rates in data.draw(
        st.lists(st.lists(st.integers(0, 120), min_size=partitions, max_size=partitions), max_size=3)
    ):
        group.run(40, rates)
    while group.backlog:
        group.run(20)
    group.run(10 * TARGET)
    assert group.replicas == floor == min(concurrency, partitions)
    assert all(floor <= size <= min(partitions, most or partitions) for size in group.steps)
    for before, after in zip([floor, *group.steps], group.steps, strict=False):
        assert after < before or ceil(partitions / after) < ceil(partitions / before), (
            "it relieves the busiest"
        )
