"""An own consumer on virtual time, read once a second."""

import pytest

from kafkalistener.health.commit_pace import CommitPace
from kafkalistener.health.progress import ProgressTracker
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId


def first_alarm(offsets, seconds=600, pace=None, state=lambda now: GroupState.STABLE, member=lambda now: "m"):
    """`offsets` gives each partition's commit and end at a time. Returns when which were first overdue."""
    tracker, pace = ProgressTracker(), pace or CommitPace(0)
    for now in range(seconds):
        partitions = tuple(
            PartitionSnapshot(PartitionId("t", number), 0, end, committed)
            for number, (committed, end) in enumerate(offsets(now))
        )
        members = (Member(member(now), "consumer-1", tuple(each.id for each in partitions)),)
        group = GroupSnapshot(now, state(now), partitions, members)
        behind = tracker.observe(group, has_reader=True, own_consumer=True).behind
        overdue = pace.observe(group, behind, has_reader=True, longest=300)
        if overdue and now >= 100:
            return now, sorted(each.partition for each in overdue)
    return None


def flowing(now, interval):
    return 10 * (now - now % interval), 10 * now


@pytest.mark.parametrize("interval", [1, 5, 30, 60])
def test_a_regular_committer_is_left_in_peace_and_its_stop_is_found_in_20_s_and_three_intervals(interval):
    assert first_alarm(lambda now: [flowing(now, interval)]) is None
    when, where = first_alarm(lambda now: [(min(flowing(now, interval)[0], 1200), 10 * now)])
    assert where == [0]
    assert interval < when - 120 <= 20 + 3 * interval


@pytest.mark.parametrize("interval", [1, 5])
def test_one_stuck_partition_is_found_while_its_member_keeps_up_with_the_others(interval):
    when, where = first_alarm(lambda now: [flowing(now, interval), (min(10 * now, 1200), 10 * now)])
    assert where == [1]
    assert when - 120 <= 20 + 3 * interval


@pytest.mark.parametrize("seconds_each", [1, 4, 12])
def test_a_partition_that_waits_its_turn_is_not_stuck(seconds_each):
    def offsets(now):
        done = (now - 100) // seconds_each
        return [(500 if number < done else 0, 500 if now >= 100 else 0) for number in range(24)]

    assert first_alarm(offsets) is None


def test_a_rebalance_is_not_held_against_the_consumer():
    def state(now):
        return GroupState.PREPARING if 100 <= now < 160 else GroupState.STABLE

    assert first_alarm(lambda now: [(0, 50 if now >= 100 else 0)], state=state)[0] > 170


def test_a_stop_that_took_a_restart_to_end_teaches_no_patience():
    pace = CommitPace(0)
    first_alarm(lambda now: [(50 if now > 80 else 0, 50)], 99, pace, member=lambda now: str(now > 75))
    assert pace.interval == 0
