from dataclasses import replace
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kafkalistener.health.commit_pace import CommitPace
from kafkalistener.health.delay import EndHistory
from kafkalistener.health.drain import DrainClock
from kafkalistener.health.expiry import offsets_expiry
from kafkalistener.health.loss import LossTracker
from kafkalistener.health.monitor import Monitor
from kafkalistener.health.progress import ProgressTracker
from kafkalistener.health.rebalances import RebalanceTracker, Roster
from kafkalistener.snapshots.group import Age, GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Failure, Note
from kafkalistener.snapshots.subscription import PartitionId


def partition(committed, end, oldest=None, noted_at=0):
    note = Note(noted_at, committed, committed, oldest=oldest)
    return PartitionSnapshot(PartitionId("t", 0), 0, end, committed, note)


def group(time, *partitions, members=1, **fields):
    return GroupSnapshot(time, GroupState.STABLE, partitions, (Member("m", "pod", ()),) * members, **fields)


def test_the_first_record_on_a_quiet_topic_has_not_waited_since_the_last():
    history = EndHistory()
    assert history.delay(partition(5, 5), 0) == 0
    assert history.delay(partition(5, 6), 86400) == 0
    assert history.delay(partition(5, 6), 86410) == 10


def test_replayed_records_wait_from_their_arrival_and_not_from_their_timestamp():
    history = EndHistory()
    history.delay(partition(0, 0), 1000)
    history.delay(partition(0, 50), 1002)
    assert history.delay(partition(10, 50, oldest=1), 1010) == 8


def test_a_fresh_operator_takes_the_timestamp_or_else_claims_only_what_it_has_seen():
    assert EndHistory().delay(partition(10, 50, oldest=400), 1000) == 600
    for timestamp in (None, -1, 5000):
        history = EndHistory()
        assert history.delay(partition(10, 50, timestamp), 1000) == 0
        assert history.delay(partition(20, 90, timestamp), 1030) == 30


def test_a_topic_that_was_made_anew_starts_a_new_history():
    history = EndHistory()
    history.delay(partition(0, 50), 0)
    assert history.delay(partition(0, 3), 100) == 0


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=60))
def test_delay_is_the_wait_since_the_oldest_record_was_first_seen(steps):
    history, committed = EndHistory(), 0
    ends = list(accumulate(arrived for arrived, _ in steps))
    for now, (end, (_, handled)) in enumerate(zip(ends, steps, strict=True)):
        committed = min(committed + handled, end)
        seen = next((time for time in range(now) if ends[time] > committed), now)
        assert history.delay(partition(committed, end), now) == now - seen


def test_a_long_history_is_thinned_without_overstating():
    history = EndHistory()
    for now in range(2000):
        history.delay(partition(0, now), now)
    for committed in range(0, 1999, 37):
        true_delay = 2000 - (committed + 1)
        assert true_delay - 40 <= history.delay(partition(committed, 1999), 2000) <= true_delay


def standstills(tracker, *snapshots):
    seen = (tracker.observe(each, has_reader=bool(each.members)) for each in snapshots)
    return [sum(each.standstill for each in progress.behind) for progress in seen]


def test_a_standstill_needs_a_backlog_and_a_member_and_ends_with_any_progress():
    assert standstills(
        ProgressTracker(),
        group(0, partition(5, 5)),
        group(100, partition(5, 5)),
        group(102, partition(5, 9)),
        group(200, partition(5, 9), members=0),
        group(210, partition(5, 20)),
        group(220, partition(6, 20)),
    ) == [0, 0, 0, 0, 10, 0]


def test_a_restart_does_not_clear_a_standstill():
    stuck, moving = standstills(
        ProgressTracker(was_stuck=True), group(0, partition(5, 9)), group(2, partition(6, 9))
    )
    assert stuck > 86400
    assert moving == 0


def follow(*snapshots):
    tracker = ProgressTracker()
    return [tracker.observe(each, has_reader=True) for each in snapshots]


def test_a_partition_that_was_idle_counts_from_the_arrival_and_not_from_the_timestamp():
    idle, _, waiting = follow(
        group(1000, partition(5, 5)), group(1001, partition(5, 9)), group(1011, partition(5, 9, oldest=1))
    )
    assert idle.behind == ()
    assert waiting.behind[0].delay == 10


def test_a_looked_up_age_gives_the_delay_and_the_deadline_until_those_records_are_finished():
    ages = (Age(PartitionId("t", 0), range(5, 9), timestamp=400, retention=3600),)
    old, new = follow(group(1000, partition(5, 9), ages=ages), group(1001, partition(9, 12), ages=ages))
    assert (old.behind[0].delay, old.behind[0].deadline) == (600, 4000)
    assert (new.behind[0].delay, new.behind[0].deadline) == (0, None)


def test_a_commit_that_goes_back_is_a_rewind_unless_the_topic_was_made_anew():
    seen = follow(*(group(n, partition(*each)) for n, each in enumerate([(5, 9), (8, 10), (2, 10), (0, 1)])))
    assert [each[1:] for each in seen] == [(0, 0, ()), (1, 3, ()), (0, 0, ((("t", 0), 6),)), (0, 0, ())]


def test_the_time_to_drain_is_known_only_while_the_backlog_shrinks():
    clock = DrainClock()
    backlogs = [*range(0, 3000, 100), *range(3000, -1, -50)]
    estimates = [clock.observe(now, backlog) for now, backlog in enumerate(backlogs)]
    assert estimates[:31] == [0, *[None] * 30]
    assert estimates[60:] == [backlog / 50 for backlog in backlogs[60:]]


def losses(tracker, *reads, own_consumer=False):
    """Each read is a commit and the log's start."""
    snapshots = (group(0, replace(partition(0, 99), committed=c, start=s, note=None)) for c, s in reads)
    return [sum(dict(tracker.observe(each, own_consumer=own_consumer)).values()) for each in snapshots]


def test_each_lost_record_is_counted_once_even_over_a_restart():
    tracker = LossTracker()
    assert losses(tracker, (5, 0), (5, 20), (5, 20), (8, 20), (8, 30), (8, 30)) == [0, 0, 15, 0, 0, 10]
    assert losses(LossTracker(tracker.gap), (8, 30), (8, 30), (8, 30)) == [0, 0, 0]
    assert losses(LossTracker(tracker.gap), (8, 34), (8, 34), (8, 34)) == [0, 4, 0]


def test_no_commit_a_marker_and_a_purge_that_is_seen_before_its_commit_are_no_loss():
    assert losses(LossTracker(), (None, 50), (None, 50)) == [0, 0]
    assert losses(LossTracker(), (49, 50), (49, 50), own_consumer=True) == [0, 0]
    assert losses(LossTracker(), (5, 10), (10, 20), (20, 20)) == [0, 0, 0]


def test_offsets_expire_a_retention_after_the_oldest_commit():
    commits = (partition(1, 1, noted_at=900), partition(1, 1, noted_at=950))
    assert offsets_expiry(group(1000, *commits, offsets_retention=60), 1000) == 960
    assert offsets_expiry(group(1000, partition(1, 1, noted_at=1e15)), 1000) == 1000 + 7 * 86400
    assert offsets_expiry(group(1000, PartitionSnapshot(PartitionId("t", 0), 0, 5)), 1000) is None


def test_offsets_expire_from_the_start_of_a_sleep_even_if_kafka_cannot_be_read():
    own = group(1000, replace(partition(1, 1), note=None), offsets_retention=600)
    assert (offsets_expiry(own, 700), offsets_expiry(None, 700)) == (1300, 700 + 7 * 86400)


@pytest.mark.parametrize("failure", [None, Failure(5, "KeyError")])
def test_a_backlog_behind_a_failing_record_is_not_said_to_drain_with_the_rest(failure):
    monitor = Monitor(ProgressTracker(), RebalanceTracker(), LossTracker(), CommitPace(0))
    held = PartitionSnapshot(PartitionId("t", 1), 0, 9, 5, Note(0, 5, 5, failure=failure))
    for now in range(10):
        snapshot = group(now, partition(now * 10, 200), held)
        monitor.observe(snapshot, Roster((), 1, named=True), has_reader=True, uncommitted=False, patience=300)
    assert (monitor.drain_seconds is None) == bool(failure)
