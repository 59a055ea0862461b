import pytest

from kafkalistener.snapshots.group import GroupState
from tests.unit.scaling.group import TARGET, Group

either_consumer = pytest.mark.parametrize("own", [False, True], ids=["ours", "own"])


def asleep(partitions=4, **goal):
    """A listener that has worked hard enough to show its capacity."""
    group = Group(partitions, concurrency=0, replicas=1, **goal)
    group.run(40, rates=300 // partitions)
    group.run(10 * TARGET)
    assert group.replicas == 0
    return group


@either_consumer
def test_an_idle_listener_goes_to_zero_in_one_step_and_one_record_wakes_it(own):
    group = Group(4, concurrency=0, replicas=1, own_consumer=own)
    assert group.run(120, rates=70) + group.run(3 * TARGET) == [4]
    assert group.run(20 * TARGET) == [0]
    group.ends[2] += 1
    assert group.run(1) == [1]
    assert group.run(3 * TARGET) == []
    assert group.run(2 * TARGET) == [0]


@either_consumer
def test_a_trickle_keeps_it_awake(own):
    group = Group(4, concurrency=0, replicas=1, own_consumer=own)
    for _ in range(5):
        assert group.run(3 * TARGET) + group.run(1, rates=[1, 0, 0, 0]) == []


@either_consumer
@pytest.mark.parametrize("restart", [False, True])
def test_it_wakes_to_the_right_size_in_one_step(own, restart):
    group = asleep(12, own_consumer=own)
    if restart:
        group.restart_operator()
        assert group.run(30) == []
    assert group.run(1, rates=3) + group.run(1, rates=26) == [4]
    assert group.run(300, rates=26) == []


@either_consumer
@pytest.mark.parametrize("start", [0, 1_000_000])
def test_with_no_commit_it_runs_a_pod_until_there_is_one_and_then_sleeps(own, start):
    group = Group(4, concurrency=0, own_consumer=own, commit_seconds=300)
    group.starts, group.ends, group.done = ([start] * 4 for _ in range(3))
    group.committed = [start, start, start, None]
    assert group.run(299) == [1]
    assert group.run(5 * TARGET) == [0]
    assert group.run(1, rates=[0, 0, 0, 1]) == [1]


def test_an_own_consumer_that_starts_at_the_oldest_record_needs_no_commit_to_sleep():
    group = Group(4, concurrency=0, own_consumer=True, starts_at_oldest=True)
    group.committed = [None] * 4
    assert group.run(100) == []
    assert group.run(1, rates=[1, 0, 0, 0]) == [1]


def test_a_trailing_marker_lets_an_own_consumer_sleep_and_one_real_record_wakes_it():
    group = Group(4, concurrency=0, replicas=1, own_consumer=True)
    group.markers = 1
    assert group.run(20, rates=5) + group.run(20 * TARGET) == [0]
    assert group.limit is None
    assert group.run(1, rates=[1, 0, 0, 0]) == [1]


def test_a_failing_record_keeps_it_awake():
    group = Group(4, concurrency=0, replicas=1)
    group.failing = {0}
    assert group.run(1, rates=1) + group.run(20 * TARGET) == []


@pytest.mark.parametrize("doubt", [{"readable": False}, {"state": GroupState.EMPTY}], ids=str)
def test_it_does_not_sleep_while_in_doubt(doubt):
    group = Group(4, concurrency=0, replicas=1)
    vars(group).update(doubt)
    assert group.run(20 * TARGET) == []


def test_records_do_not_wake_a_suspended_listener():
    group = asleep()
    group.edit(suspended=True)
    assert group.run(60, rates=5) == []
    group.edit(suspended=False)
    assert group.run(2) == [1]


def test_a_pod_that_ran_only_to_keep_the_offsets_stops_as_soon_as_it_may():
    group = asleep()
    group.edit(concurrency=1)
    assert group.run(15) == [1]
    group.edit(concurrency=0)
    assert group.run(1) == [0]


def test_an_own_consumer_is_not_put_to_sleep_on_a_lone_record_that_takes_long():
    group = asleep(own_consumer=True)
    group.failing = {2}
    group.ends[2] += 1
    assert group.run(20 * TARGET) == [1]
    group.failing = set()
    assert group.run(5 * TARGET) == [0]
