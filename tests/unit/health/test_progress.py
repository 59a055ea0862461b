from itertools import accumulate

from hypothesis import given, settings
from hypothesis import strategies as st

from kafkalistener.health.delay import EndHistory
from kafkalistener.health.expiry import offsets_expiry
from kafkalistener.health.progress import ProgressTracker
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Note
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
    return [tracker.observe(snapshot)[0].standstill for snapshot in snapshots]


def test_a_standstill_needs_a_backlog_and_a_member_and_ends_with_any_progress():
    assert standstills(
        ProgressTracker(),
        group(0, partition(5, 5)),
        group(100, partition(5, 5)),
        group(102, partition(5, 9)),
        group(200, partition(5, 9), members=0),
        group(210, partition(5, 20)),
        group(220, partition(6, 20)),
    ) == [0, 0, 2, 0, 10, 0]


def test_a_restart_does_not_clear_a_standstill():
    stuck, moving = standstills(
        ProgressTracker(was_stuck=True), group(0, partition(5, 9)), group(2, partition(6, 9))
    )
    assert stuck > 86400
    assert moving == 0


def test_offsets_expire_a_retention_after_the_oldest_commit():
    commits = (partition(1, 1, noted_at=900), partition(1, 1, noted_at=950))
    assert offsets_expiry(group(1000, *commits, offsets_retention=60)) == 960
    assert offsets_expiry(group(1000, partition(1, 1, noted_at=1e15))) == 1000 + 7 * 86400
    assert offsets_expiry(group(1000, PartitionSnapshot(PartitionId("t", 0), 0, 5))) is None
