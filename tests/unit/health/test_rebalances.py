from dataclasses import replace

import pytest

from kafkalistener.health.facts import Facts
from kafkalistener.health.rebalances import RebalanceTracker, Roster
from kafkalistener.health.stability import group_stable
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member
from kafkalistener.snapshots.subscription import PartitionId, Subscription
from kafkalistener.snapshots.workload import Exit, PodSnapshot, Rollout

STABLE, EMPTY, PREPARING = GroupState.STABLE, GroupState.EMPTY, GroupState.PREPARING
EITHER_CONSUMER = pytest.mark.parametrize("named", [True, False], ids=["ours", "own"])


class World:
    """Pods a and b, in the group since long ago. A member's id is its pod's name and a number."""

    def __init__(self, named=True):
        self.tracker, self.named, self.now, self.seen = RebalanceTracker(), named, 0, []
        self.replicas, self.old_pods = 2, 0
        self.pods = {name: PodSnapshot(name, None) for name in "ab"}
        self.members, self.state = {"a1": [0], "b1": [1]}, STABLE
        self.run(100)

    def run(self, seconds=10, **changes):
        vars(self).update(changes)
        members = tuple(
            Member(id, id[0] if self.named else "consumer-1", tuple(PartitionId("t", n) for n in share))
            for id, share in self.members.items()
        )
        pods = tuple(self.pods.values())
        rollout = Rollout(self.replicas, True, len(pods), len(pods) - self.old_pods, len(pods))
        for _ in range(seconds):
            self.group = GroupSnapshot(self.now, self.state, (), members)
            self.tracker.happenings.observe(self.now, self.replicas, "r", rollout, pods)
            roster = Roster(pods, max(self.replicas, len(pods)), self.named)
            self.seen += self.tracker.observe(self.group, roster)
            self.now += 1

    def pod(self, name, **fields):
        self.pods[name] = replace(self.pods.get(name) or PodSnapshot(name, None), **fields)

    @property
    def causes(self):
        return [each.reason.cause for each in self.seen]

    @property
    def verdict(self):
        facts = Facts(
            now=self.now,
            subscription=Subscription(),
            target_delay=30,
            reading=self.group,
            unsettled_since=self.tracker.unsettled_since,
            unexpected=self.tracker.unexpected,
            pods=tuple(self.pods.values()),
        )
        return group_stable(facts)


def test_a_steady_group_shows_none_in_whatever_order_its_members_come():
    world = World()
    world.run(members={"b1": [1], "a1": [0]})
    assert world.seen == []


def test_unsettled_states_make_one_rebalance_with_its_duration():
    world = World()
    world.run(2, state=PREPARING, members={"a1": [], "b1": [], "c1": []})
    world.run(2, state=GroupState.COMPLETING)
    world.run(state=STABLE, members={"a1": [0], "b1": [1], "c1": []})
    assert [each[:5] for each in world.seen] == [(104, 4, 3, 1, 0)]


def test_one_that_ends_as_it_began_still_counts():
    world = World()
    world.run(1, state=GroupState.RECONCILING)
    world.run(state=STABLE)
    assert world.causes == ["Unknown"]


def test_one_between_two_reads_is_found_by_what_changed():
    world = World()
    world.run(members={"a2": [0], "b1": [1]})
    world.run(members={"a2": [1], "b1": [0]})
    world.run(state=EMPTY, members={})
    assert [each[1:5] for each in world.seen] == [(0, 2, 1, 1), (0, 2, 0, 0), (0, 0, 0, 2)]


@EITHER_CONSUMER
def test_a_scale_step_explains_a_pod_that_joins_however_late_and_one_that_leaves(named):
    world = World(named)
    world.pod("c")
    world.run(300, replicas=3)
    world.run(100, members=world.members | {"c1": []})
    world.run(1, replicas=2)
    world.pod("c", terminating=True)
    world.run(members={"a1": [0], "b1": [1]})
    assert world.causes == ["ScaleStep", "ScaleStep"]


@EITHER_CONSUMER
def test_a_long_rollout_is_no_storm(named):
    world = World(named)
    for old, new in zip("abcdefgh", "cdefghij", strict=True):
        world.pod(new)
        world.run(20, old_pods=1)
        world.run(2, members=world.members | {f"{new}1": []})
        world.pod(old, terminating=True)
        world.run(20)
        del world.pods[old], world.members[f"{old}1"]
        world.run(2)
    assert world.causes == ["Rollout"] * 16
    assert world.verdict.holds


@EITHER_CONSUMER
@pytest.mark.parametrize(
    ("fields", "cause", "words"),
    [
        ({"last_exit": Exit("app", 137, 100, 50, out_of_memory=True)}, "OutOfMemory", "ran out of memory"),
        ({"last_exit": Exit("app", 1, 100, 50)}, "Crash", "exited with code 1"),
        ({"terminating": True, "eviction": "PreemptionByScheduler"}, "Eviction", "PreemptionByScheduler"),
        ({"terminating": True}, "PodDeleted", "pod b"),
    ],
)
@pytest.mark.parametrize("kafka_first", [True, False])
def test_a_mishap_is_named_whoever_tells_first(named, fields, cause, words, kafka_first):
    world = World(named)
    if kafka_first:
        world.run(3, members={"a1": [0, 1]})
    world.pod("b", **fields)
    world.run(45)
    world.run(members={"a1": [0, 1]})
    assert world.causes == [cause]
    assert words in world.seen[0].reason.detail


def test_a_scale_step_does_not_excuse_a_crash_just_before_it():
    world = World()
    world.pod("b", last_exit=Exit("app", 1, 100, 50))
    world.run(1)
    world.run(replicas=3, members={"a1": [0, 1]})
    assert world.causes == ["Crash"]


@pytest.mark.parametrize(("named", "cause"), [(True, "SessionTimeout"), (False, "PollTimeout")])
def test_a_member_that_keeps_dropping_out_while_its_pod_runs_is_a_storm_until_it_stops(named, cause):
    world = World(named)
    for number in range(2, 5):
        assert world.verdict.holds
        world.run(30, members={"a1": [0, 1]})
        world.run(30, members={"a1": [0], f"b{number}": [1]})
    assert world.causes == [cause] * 6
    assert world.verdict[:2] == (False, "RebalanceStorm")
    assert ("max.poll.interval.ms" in world.verdict.message) is not named
    world.run(240)
    assert world.verdict.holds


@EITHER_CONSUMER
def test_a_member_that_is_none_of_the_pods_is_named_as_it_comes_and_goes(named):
    world = World(named)
    world.run(100, members=world.members | {"x1": []})
    world.run(members={"a1": [0], "b1": [1]})
    assert world.causes == ["Stranger", "Stranger"]


@pytest.mark.parametrize("state", [PREPARING, GroupState.RECONCILING])
def test_a_rebalance_that_outlasts_two_session_timeouts_is_overdue(state):
    world = World()
    world.run(89, state=state)
    assert world.verdict.holds
    world.run(1)
    assert world.verdict[:2] == (False, "RebalanceOverdue")


def test_one_crash_shows_at_once_and_for_a_minute():
    world = World()
    world.pod("b", last_exit=Exit("app", 1, 100, 5000))
    assert world.verdict[:2] == (False, "MemberCrashed")
    world.run(60)
    assert world.verdict.holds


def test_a_crash_loop_is_named_with_its_exit():
    world = World()
    world.pod("b", last_exit=Exit("app", 137, 100, 5, number=2, out_of_memory=True))
    assert world.verdict[:2] == (False, "CrashLoop")
    assert "b; container app ran out of memory" in world.verdict.message
