"""When more pods cannot help."""

import pytest

from tests.unit.scaling.group import TARGET, Group

either_consumer = pytest.mark.parametrize("own", [False, True], ids=["busy time", "offsets only"])


@pytest.mark.parametrize(
    ("goal", "advice"),
    [
        ({}, "ordering: Key"),
        ({"ordering": "Key"}, "maxInFlight"),
        ({"own_consumer": True}, "consumer faster"),
    ],
)
def test_at_the_cap_it_says_what_would_help_until_the_backlog_is_gone(goal, advice):
    group = Group(4, **goal)
    assert group.run(120, rates=150) == [4]
    limit = group.decision.limit
    assert limit.reason == "AtCap"
    assert advice in limit.message and "add partitions" in limit.message
    group.run(300, rates=150)
    assert {decision.limit for decision in group.decisions} == {limit}
    group.run(400)
    assert group.limit is None


def test_a_listener_that_copes_at_its_cap_is_not_limited():
    group = Group(4)
    assert group.run(300, rates=90) == [4]
    assert {decision.limit for decision in group.decisions} == {None}


@either_consumer
def test_a_hot_partition_is_named_and_adds_no_partitions(own):
    group = Group(12, own_consumer=own, max_partitions=48)
    assert group.run(600, rates=[0, 0, 300] + [0] * 9) == []
    assert (group.limit, group.decision.partitions) == ("HotPartition", None)
    assert "t-2" in group.decision.limit.message


def test_a_partition_can_use_only_one_of_a_pods_calls_in_flight():
    group = Group(4, max_in_flight=4)
    group.timed_share = 1 / 4
    assert group.run(300, rates=[300, 20, 20, 20]) == []
    assert group.limit == "HotPartition"


def test_max_replicas_is_named_when_it_is_what_holds_the_size():
    group = Group(12, max_replicas=2, max_partitions=48)
    assert group.run(400, rates=40) == [2]
    assert (group.limit, group.decision.partitions) == ("MaxReplicas", None)


@either_consumer
def test_a_failing_record_is_no_limit(own):
    group = Group(4, own_consumer=own)
    group.run(60, rates=60)
    group.run(300, rates=5)
    group.failing = {0}
    assert group.run(900, rates=[20, 5, 5, 5]) == []
    assert group.limit is None


@either_consumer
@pytest.mark.parametrize(("most", "wanted"), [(None, None), (4, None), (6, 6), (100, 8)])
def test_only_sustained_overload_asks_for_partitions_and_only_as_many_as_allowed(own, most, wanted):
    group = Group(4, own_consumer=own, max_partitions=most)
    group.run(4 * TARGET, rates=150)
    assert group.decision.partitions is None
    group.run(4 * TARGET, rates=150)
    assert group.decision.partitions == wanted


def test_a_backlog_that_drains_asks_for_no_partitions():
    group = Group(4, max_partitions=100)
    group.run(5, rates=1)
    group.burst(100_000)
    group.run(600, rates=10)
    assert {decision.partitions for decision in group.decisions} == {None}
    assert group.limit == "AtCap"


def overloading_a_database(own):
    group = Group(12, concurrency=2, own_consumer=own, max_partitions=48)
    group.shared_capacity = lambda pods: 200 if pods <= 2 else 160
    assert group.run(200, rates=40) == [6, 2]
    return group


@either_consumer
def test_it_steps_back_from_pods_that_overload_a_database_and_says_why(own):
    group = overloading_a_database(own)
    assert "6 pods handled 156 records/s, and 2 handled 200" in group.reasons[-1]
    assert (group.limit, group.decision.partitions) == ("DownstreamBottleneck", None)


@either_consumer
def test_the_ceiling_outlasts_a_restart_and_is_tried_again_later(own):
    group = overloading_a_database(own)
    group.restart_operator()
    assert group.run(300, rates=40) == []
    group.shared_capacity = None
    assert group.run(300, rates=40) == [12]


def test_a_slowdown_that_fewer_pods_do_not_cure_sets_no_ceiling():
    group = Group(12, concurrency=2)
    assert group.run(8, rates=40) == [6]
    group.capacity = 25
    group.run(120, rates=40)
    assert (group.replicas, group.scaler.learnt.ceiling) == (12, None)
