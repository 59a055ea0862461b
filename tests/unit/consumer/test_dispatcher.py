from confluent_kafka import Message

from kafkalistener.snapshots.settings import AckMode, ErrorPolicy
from tests.support.simulated_pod import SimulatedPod


def pod_with(keys, **settings):
    pod = SimulatedPod({0: [(offset, key.encode()) for offset, key in enumerate(keys)]}, **settings)
    pod.poll(0, len(keys))
    return pod


def start_all(pod):
    while waiting := [call for call in pod.calls if not call.records]:
        pod.advance(waiting[0])
    return {call.records[0].offset: call for call in pod.calls}


def finish(pod, *offsets, outcome="return", seconds=0.001):
    for offset in offsets:
        pod.advance(start_all(pod)[offset], outcome, seconds=seconds)


def committed_at(pod, now):
    pod.tick(now - pod.now)
    pod.answer_commit()
    return pod.broker[0]


def test_time_counts_from_the_last_commit_and_auto_follows_the_clock():
    seen = {}
    for mode in (AckMode.TIME, AckMode.AUTO):
        pod = pod_with("aaa", ack_mode=mode, ack_seconds=5)
        seen[mode] = [committed_at(pod, 5), committed_at(pod, 7)]
        finish(pod, 0)
        seen[mode].append(committed_at(pod, 7))
        finish(pod, 1)
        seen[mode] += [committed_at(pod, now) for now in (9.9, 10, 11.9, 12)]
    assert seen == {AckMode.TIME: [0, 0, 1, 1, 1, 1, 2], AckMode.AUTO: [0, 0, 0, 0, 2, 2, 2]}


def test_an_idle_partition_refreshes_its_note_once_a_minute_and_a_stuck_one_every_five_seconds():
    for stuck, expected in ((False, range(2, 4)), (True, range(24, 32))):
        pod = pod_with("a")
        None if stuck else finish(pod, 0)
        commits = []
        pod.on_commit = commits.append
        for second in range(120):
            committed_at(pod, second)
        assert len(commits) in expected


def test_retries_double_up_to_the_cap():
    pod = pod_with("a", on_error=ErrorPolicy(backoff=1, max_backoff=5))
    for longest in (1, 2, 4, 5, 5):
        finish(pod, 0, outcome="raise")
        pod.tick(longest * 0.79)
        assert not pod.calls
        pod.tick(longest * 0.22)
        assert pod.calls


def test_a_success_ends_the_streak_and_a_rejection_does_not_lengthen_it():
    pod = pod_with("a" * 9, on_error=ErrorPolicy(skip=True, attempts=1, max_consecutive=2))
    for offset, outcome in enumerate(
        ["raise", "raise", "return", "raise", "reject", "reject", "raise", "raise"]
    ):
        finish(pod, offset, outcome=outcome)
    assert committed_at(pod, 0) == 7


def test_looking_past_a_hot_key_stops_at_what_a_stop_could_finish():
    pod = pod_with("x" + "a" * 30 + "b", ordering="Key", max_in_flight=8, grace_seconds=30)
    finish(pod, 0, *range(1, 10), seconds=1)
    assert list(start_all(pod)) == [10]
    pod = pod_with("x" + "a" * 30 + "b", ordering="Key", max_in_flight=8, grace_seconds=30)
    finish(pod, 0, seconds=0.01)
    assert list(start_all(pod)) == [1, 31]


def test_ack_through_does_not_pass_a_record_that_the_handler_has_not_seen():
    pod = pod_with("aab", ordering="Key", max_in_flight=2, ack_mode=AckMode.MANUAL)
    start_all(pod)[2].records[0].ack(through=True)
    finish(pod, 2)
    assert pod.partition(0).finished == 0
    finish(pod, 0)
    assert pod.partition(0).finished == 1
    finish(pod, 1)
    assert committed_at(pod, 0) == 3


def messages(*offsets, timestamp=1):
    return [Message("t", 0, offset, None, b"v", timestamp=(1, timestamp)) for offset in offsets]


def test_a_read_that_the_client_fetches_again_is_dropped_but_a_log_that_went_back_is_read():
    partition = SimulatedPod({0: []}).partition(0)
    new = [partition.add(messages(*read)) for read in ([0], [1, 2, 3], [1], [2, 3, 4])]
    assert [len(each) for each in new] == [1, 3, 0, 1]
    assert len(partition.add(messages(2, 3, timestamp=2))) == 2


def test_a_read_of_several_batches_is_committed_batch_by_batch():
    pod = pod_with("a" * 10, max_batch_size=4)
    commits = []
    for offset in range(10):
        finish(pod, offset, seconds=1)
        commits.append(committed_at(pod, pod.now))
    assert commits == [0, 0, 0, 4, 4, 4, 4, 8, 8, 10]


def test_a_large_batch_finds_its_one_bad_record_in_few_calls():
    pod = pod_with("a" * 500, batches=True, on_error=ErrorPolicy(skip=True, attempts=1))
    calls = 0
    while pod.calls:
        [call] = start_all(pod).values()
        pod.advance(call, "raise" if any(record.offset == 333 for record in call.records) else "return")
        calls += 1
    assert committed_at(pod, 0) == 500
    assert pod.dispatcher.tally.records == {("t", "handled"): 499, ("t", "dropped"): 1}
    assert calls < 40


def test_outputs_that_cannot_be_sent_stop_the_handler_before_they_fill_the_memory():
    pod = pod_with("a" * 100, ordering="Unordered", max_in_flight=2, output_topic="results")
    pod.result = bytes(1 << 20)
    while pod.calls:
        pod.advance(pod.calls[0])
    assert 10 < len(pod.sending) < 20
