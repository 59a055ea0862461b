"""Which size the policy chooses, and when."""

from math import ceil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kafkalistener.scaling.cap import Cap
from kafkalistener.snapshots.group import GroupState
from tests.unit.scaling.group import TARGET, Group

either_consumer = pytest.mark.parametrize("own", [False, True], ids=["busy time", "offsets only"])


@pytest.mark.parametrize("partitions", [5, 24])
@either_consumer
def test_overload_on_every_partition_reaches_the_cap_in_one_step_and_never_passes_it(partitions, own):
    assert Group(partitions, own_consumer=own).run(300, rates=150) == [partitions]


@either_consumer
def test_steady_load_gets_the_size_it_needs_and_keeps_it(own):
    group = Group(12, own_consumer=own)
    assert group.run(900, rates=26) == [4]
    assert group.backlog == 0
    (reason,) = group.reasons
    assert reason.startswith("312 records/s arriving, a pod handles 100, ") and reason.endswith(" behind")


@either_consumer
def test_a_burst_that_clears_in_time_adds_no_pod(own):
    group = Group(12, own_consumer=own)
    group.run(20)
    group.burst(100)
    assert group.run(120) == []


@either_consumer
def test_a_large_backlog_drains_before_one_step_down(own):
    group = Group(6, own_consumer=own)
    group.run(20)
    group.burst(60_000)
    assert group.run(580) == [6]
    assert group.backlog > 0
    assert group.run(60) == []
    assert group.backlog == 0
    assert group.run(600) == [1]


def test_load_that_returns_within_the_calm_keeps_the_size():
    group = Group(4)
    assert group.run(60, rates=70) == [4]
    for _ in range(5):
        assert group.run(TARGET) + group.run(TARGET, rates=70) == []


def test_steps_down_that_have_to_be_taken_back_teach_it_to_wait():
    group = Group(4)
    cycles = [group.run(TARGET, rates=70) + group.run(4 * TARGET) for _ in range(10)]
    assert cycles[0] == [4, 1]
    assert not any(cycles[4:])


@pytest.mark.parametrize("before", [0, 4, 7])
def test_a_step_to_twice_the_capacity_is_answered_within_three_reads(before):
    group = Group(12)
    group.run(5, rates=1)
    assert group.run(60, rates=before) == []
    assert group.run(3, rates=17) == [3]
    assert group.run(120, rates=17) == []


def test_a_steep_surge_is_not_sized_before_its_rate_is_known():
    group = Group(24)
    group.run(60, rates=1)
    assert group.run(60, rates=60) == [24]


def test_a_size_that_only_an_average_deal_could_bear_is_tried_ever_more_seldom():
    group, rates = Group(8), [55, 0, 0, 0, 55, 0, 0, 0]
    assert len(group.run(3600, rates)) > len(group.run(1800, rates)) * 2


def test_one_slow_record_that_inflates_the_busy_time_adds_no_pod():
    group = Group(4)
    group.run(60, rates=10)
    group.timed_share = 20
    assert group.run(5, rates=10) == []


def test_records_that_retention_takes_teach_no_capacity():
    group = Group(1, own_consumer=True)
    group.failing = {0}
    for _ in range(10):
        group.run(10, rates=50)
        group.starts[0] += 100
    assert group.scaler.learnt.capacity is None


def test_four_consumers_to_a_pod_on_24_partitions_stop_at_6_pods():
    assert Group(24, own_consumer=True, consumers_per_pod=4).run(200, rates=150) == [6]


def test_a_pod_of_four_consumers_counts_as_four():
    group = Group(24, own_consumer=True, consumers_per_pod=4)
    assert group.run(300, rates=40) == [3]
    assert "a pod handles 400" in group.reasons[0]


@pytest.mark.parametrize("commit_seconds", [1, 5, 60, 120])
def test_lag_that_is_only_uncommitted_work_adds_no_pod(commit_seconds):
    group = Group(4, own_consumer=True, commit_seconds=commit_seconds)
    assert group.run(600, rates=22) == []
    assert group.limit is None


def test_an_own_consumer_whose_batches_outlast_the_target_is_scaled_and_not_taken_for_stuck():
    assert Group(4, own_consumer=True, commit_seconds=50).run(600, rates=150) == [4]


def test_an_oversized_own_consumer_is_shrunk_until_it_shows_its_capacity():
    group = Group(24, replicas=24, own_consumer=True)
    group.run(1200, rates=14)
    assert (group.replicas, group.backlog) == (4, 0)
    assert group.run(600, rates=14) == []
    assert group.scaler.learnt.capacity == 100


def test_a_group_that_assigns_its_own_partitions_keeps_its_size():
    group = Group(8, replicas=2, own_consumer=True, concurrency=0)
    group.state = GroupState.EMPTY
    assert group.run(200, rates=50) + group.run(600) == []


@either_consumer
def test_a_handler_that_becomes_slower_gets_more_pods(own):
    group = Group(12, own_consumer=own)
    assert group.run(100, rates=26) == [4]
    group.capacity = 60
    assert group.run(300, rates=26) == [6]


def test_time_that_the_pod_does_not_count_as_busy_is_learnt_from_its_offsets():
    group = Group(12)
    group.timed_share = 0.2
    assert group.run(300, rates=26) == [4]
    assert (group.backlog, group.scaler.learnt.capacity) == (0, 100)


def test_what_was_learnt_from_offsets_sizes_the_first_surge_after_a_restart():
    group = Group(12, own_consumer=True)
    assert group.run(60, rates=26) + group.run(300) == [4, 1]
    group.restart_operator()
    group.run(20)
    assert group.run(3, rates=26) == [4]


def test_advice_that_is_ignored_is_repeated():
    group = Group(12, replicas=6)
    group.obeys = False
    for rates, advice in ((12, 2), (90, 12)):
        group.run(200, rates)
        assert {decision.replicas for decision in group.decisions[-50:]} == {advice}


def test_the_lag_that_a_rebalance_leaves_adds_no_pod():
    group = Group(12)
    assert group.run(200, rates=26) == [4]
    group.state, group.failing = GroupState.PREPARING, set(range(12))
    assert group.run(10, rates=26) == []
    group.state, group.failing = GroupState.STABLE, set()
    assert group.run(200, rates=26) == []


@either_consumer
def test_a_hot_partition_gets_no_pods_that_cannot_help(own):
    assert Group(12, own_consumer=own).run(600, rates=[300] + [0] * 11) == []


@either_consumer
def test_two_hot_partitions_are_parted(own):
    group = Group(8, own_consumer=own)
    group.run(600, rates=[75, 0, 0, 0, 75, 0, 0, 0])
    assert group.backlog == 0


@either_consumer
def test_a_failing_record_adds_no_pod(own):
    group = Group(4, own_consumer=own)
    group.run(10, rates=1)
    group.failing = {0, 1}
    assert group.run(600, rates=[90, 90, 1, 1]) == []


@either_consumer
def test_max_replicas_is_used_only_as_far_as_it_relieves_the_busiest_pod(own):
    assert Group(12, max_replicas=11, own_consumer=own).run(300, rates=150) == [6]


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
    group.timed_share = 0
    assert group.run(100, rates=90) == []


def test_concurrency_applies_at_once_in_both_directions_even_if_nothing_was_ever_handled():
    group = Group(4)
    group.edit(concurrency=10)
    assert group.run(20) == [4]
    group.edit(concurrency=2)
    assert group.run(1) == [2]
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
    assert group.run(20, rates=70) + group.run(TARGET) == []
    assert group.run(3 * TARGET) == [1]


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


@settings(max_examples=25)
@given(st.data(), st.integers(1, 16), st.integers(1, 20), st.none() | st.integers(0, 10), st.booleans())
def test_any_load_keeps_the_size_within_bounds_and_ends_at_the_floor(
    data, partitions, concurrency, headroom, own
):
    most = None if headroom is None else concurrency + headroom
    group = Group(partitions, concurrency=concurrency, max_replicas=most, own_consumer=own)
    floor = group.replicas
    for rates in data.draw(
        st.lists(st.lists(st.integers(0, 120), min_size=partitions, max_size=partitions), max_size=3)
    ):
        group.run(40, rates)
    while group.backlog:
        group.run(20)
    group.run(20 * TARGET)
    assert group.replicas == floor == min(concurrency, partitions)
    assert all(floor <= size <= min(partitions, most or partitions) for size in group.steps)
    for before, after in zip([floor, *group.steps], group.steps, strict=False):
        assert after < before or ceil(partitions / after) < ceil(partitions / before), (
            "it relieves the busiest"
        )
