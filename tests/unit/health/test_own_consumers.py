from dataclasses import replace

import pytest

from kafkalistener.health.conditions import judge
from kafkalistener.health.facts import Facts
from kafkalistener.health.own_consumers import OwnConsumer, OwnConsumerTracker
from kafkalistener.health.progress import ProgressTracker
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId, Subscription
from kafkalistener.snapshots.workload import Rollout


def group(*, members=0, end=10, committed=10, time=0):
    partition = PartitionSnapshot(PartitionId("t", 0), 0, end, committed)
    joined = tuple(Member(str(number), "consumer-1", ()) for number in range(members))
    return GroupSnapshot(time, GroupState.STABLE if members else GroupState.EMPTY, (partition,), joined)


def verdict(kind, reading, own, pods=3, **fields):
    facts = Facts(
        now=reading.time,
        subscription=Subscription(),
        target_delay=30,
        reading=reading,
        revision="r",
        rolled_out="r",
        rollout=Rollout(pods, True, pods, pods, pods),
        own=own,
        **fields,
    )
    return judge(facts)[kind][:2]


@pytest.mark.parametrize(
    ("members", "steady_for", "ready"),
    [
        (6, 61, (True, "PodsInGroup")),
        (2, 5, (True, "PodsInGroup")),
        (2, 61, (False, "PodsNotInGroup")),
        (0, 5, (False, "PodsNotInGroup")),
        (3, 61, (True, "MembersDiffer")),
        (12, 61, (True, "MembersDiffer")),
    ],
)
def test_members_are_counted_against_pods_once_those_have_had_time_to_join(members, steady_for, ready):
    assert verdict("Ready", group(members=members), OwnConsumer(2, steady_for)) == ready


@pytest.mark.parametrize(("pods", "members"), [(1, 1), (0, 0)])
def test_a_marker_at_the_end_has_no_delay_and_lends_none_to_the_next_record(pods, members):
    tracker = ProgressTracker()
    for time in (0, 3600):
        reading = group(members=members, end=11, time=time)
        progress = tracker.observe(reading, has_reader=True, own_consumer=True).behind
    assert progress[0].delay == 0
    assert verdict("Consuming", reading, OwnConsumer(1), pods, progress=progress) == (True, "Advancing")
    later = group(members=members, end=13, time=3601)
    assert tracker.observe(later, has_reader=True, own_consumer=True).behind[0].delay == 0


@pytest.mark.parametrize(
    ("before", "uncommitted", "marker"), [(10, False, False), (9, False, True), (10, True, True)]
)
def test_a_last_entry_that_came_alone_is_a_record(before, uncommitted, marker):
    tracker = ProgressTracker()
    for time, reading in enumerate((group(end=before, committed=before), group(end=11), group(end=11))):
        seen = tracker.observe(
            replace(reading, time=time), has_reader=True, own_consumer=True, uncommitted=uncommitted
        )
    assert seen.behind[0].marker is marker


def test_a_consumer_that_never_joins_is_judged_by_its_commits():
    tracker = OwnConsumerTracker(self_assigned=False)
    for committed in (3, 3, 4):
        assert not tracker.self_assigned
        tracker.observe(reading := group(committed=committed), replicas=3)
    own = tracker.facts(1, None, 0)._replace(steady_for=600)
    assert verdict("Ready", reading, own) == (True, "SelfAssigned")
    assert verdict("Consuming", reading, own) == (True, "Advancing")


def test_lag_counts_from_first_sight_until_there_is_a_commit():
    tracker = OwnConsumerTracker(self_assigned=False)
    readings = (group(committed=None), group(committed=None, end=12), group(committed=3, end=12))
    assert [tracker.from_first_sight(each).lag for each in readings] == [0, 2, 9]


def test_the_assignor_is_remembered_while_the_group_shows_none():
    tracker = OwnConsumerTracker(self_assigned=False)
    tracker.observe(replace(group(members=1), classic_assignor="range"), replicas=1)
    tracker.observe(group(), replicas=0)
    assert tracker.assignor == "range"
