"""The offset and ordering invariants, over arbitrary completions, failures and rebalances."""

import random
from collections import defaultdict

import pytest

from kafkalistener.snapshots.settings import AckMode, ErrorPolicy
from tests.support.simulated_pod import SimulatedPod

SEEDS = range(25)
MODES = [*AckMode, "AtMostOnce"]
ORDERINGS = ["Partition", "Key", "Unordered"]
CASES = [
    (mode, ordering)
    for mode in MODES
    for ordering in ORDERINGS
    if mode != "RECORD" or ordering == "Partition"
]


class Checked:
    """A pod with seeded settings and records, whose every call and commit is checked."""

    def __init__(self, seed, mode, ordering):
        rng = self.rng = random.Random(f"{seed} {mode} {ordering}")
        random.seed(seed)  # The back-off's jitter.
        keys = [b"a", b"a", b"a", b"b", b"c", b"", None]
        logs = {
            n: [(offset, rng.choice(keys)) for offset in sorted(rng.sample(range(60), 40))] for n in range(2)
        }
        at_most_once = mode == "AtMostOnce"
        leaving = rng.choice([{}, {"skip": True}, {"dead_letter_topic": "letters"}])
        self.pod = SimulatedPod(
            logs,
            batches=mode != "RECORD" and rng.random() < 0.4,
            ack_mode=AckMode.BATCH if at_most_once else mode,
            delivery="AtMostOnce" if at_most_once else "AtLeastOnce",
            ordering=ordering,
            max_in_flight=rng.choice([1, 2, 8]),
            max_batch_size=rng.choice([3, 500]),
            ack_count=rng.choice([1, 4]),
            ack_seconds=1,
            output_topic="results" if mode != "MANUAL_IMMEDIATE" and rng.random() < 0.3 else None,
            on_error=ErrorPolicy(attempts=2, max_backoff=1, max_consecutive=3, **leaving),
        )
        self.pod.on_call, self.pod.on_commit = self.check_call, self.check_commits
        self.start = {self.pod.partition(n): 0 for n in logs}
        self.called = defaultdict(set)

    def lose(self, number):
        self.pod.lose(number)
        self.start[self.pod.partition(number)] = self.pod.broker[number]

    def below(self, partition, offset):
        return [
            entry
            for entry in self.pod.logs[partition.id.partition]
            if self.start[partition] <= entry[0] < offset
        ]

    def check_call(self, call):
        pod, partition = self.pod, call.turn.partition
        settings, number = pod.settings, partition.id.partition
        offsets = [record.offset for record in call.records]
        assert len(pod.calls) <= settings.max_in_flight
        assert offsets == sorted(offsets) and len(offsets) <= settings.max_batch_size
        if settings.at_most_once:
            assert self.called[number].isdisjoint(offsets)
            assert pod.broker[number] > offsets[-1]
        if partition.owned:
            self.check_order(call, partition, offsets)
        if settings.ack_mode == AckMode.RECORD and (earlier := self.below(partition, offsets[0])):
            assert pod.broker[number] > earlier[-1][0]
        self.called[number].update(offsets)
        self.called[partition].update(offsets)

    def check_order(self, call, partition, offsets):
        pod, ordering = self.pod, self.pod.settings.ordering
        running = {
            r.offset
            for other in pod.calls
            if other is not call and other.turn.partition is partition
            for r in other.records or ()
        }
        for record in call.records:
            for offset, key in self.below(partition, record.offset):
                related = ordering == "Partition" or (
                    ordering == "Key" and key is not None and key == record.key
                )
                if related and offset not in offsets:
                    assert offset in self.called[partition] and offset not in running
                    waits = (
                        pod.settings.ack_mode.manual or pod.settings.output_topic or pod.settings.at_most_once
                    )
                    assert waits or offset in pod.finished[partition]

    def check_commits(self, commits):
        pod = self.pod
        for partition, offset, note in commits:
            assert partition.owned and len(note) <= 128
            passed = {each for each, _ in self.below(partition, offset)}
            if pod.settings.at_most_once:
                about_to_start = {message.offset() for turn in partition.turns for message in turn.messages}
                assert passed <= self.called[partition] | about_to_start
            else:
                assert passed <= pod.finished[partition]

    def step(self, outcomes, losses):
        pod, rng = self.pod, self.rng
        roll, number = rng.random(), rng.choice(list(pod.logs))
        if roll < 0.1:
            pod.poll(number, rng.randint(1, 12))
        elif roll < 0.6 and pod.calls:
            pod.advance(
                rng.choice(pod.calls), rng.choice(outcomes), rng.randrange(9), rng.choice([0.001, 0.02, 4])
            )
        elif roll < 0.65 and pod.sending:
            pod.confirm_outputs(rng.choice(pod.sending))
        elif roll < 0.75 and pod.unacknowledged:
            pod.acknowledge(pod.unacknowledged.pop(rng.randrange(len(pod.unacknowledged))))
        elif roll < 0.85:
            pod.answer_commit(held=rng.random() < 0.8)
        elif roll < 0.85 + losses:
            self.lose(number)
        else:
            pod.tick(rng.choice([0, 0.1, 1]))

    def run_until(self, condition, poll):
        for _ in range(1000):
            if condition():
                return
            for number in self.pod.logs if poll else ():
                self.pod.poll(number, 10)
            self.pod.work()
            self.pod.tick(0.3)
        raise AssertionError("It made no more progress")


@pytest.mark.parametrize(("mode", "ordering"), CASES)
def test_commits_never_pass_unfinished_records_and_keys_stay_in_order(mode, ordering):
    for seed in SEEDS:
        checked = Checked(seed, mode, ordering)
        pod, dispatcher = checked.pod, checked.pod.dispatcher
        for _ in range(500):
            checked.step(["return"] * 8 + ["raise", "name", "reject", "nack"], losses=0.01)
        checked.run_until(
            lambda pod=pod: all(pod.broker[n] == pod.end(n) for n in pod.logs) and not pod.calls, True
        )
        assert (dispatcher.busy, dispatcher.count, dispatcher.weight) == (0, 0, 0), seed


@pytest.mark.parametrize(("mode", "ordering"), CASES)
def test_a_clean_revoke_at_any_moment_commits_exactly_what_was_started(mode, ordering):
    for seed in SEEDS:
        checked = Checked(seed, mode, ordering)
        pod = checked.pod
        for _ in range(checked.rng.randrange(300)):
            checked.step(["return"], losses=0)
        partition = pod.partition(0)
        pod.dispatcher.drain([partition])
        checked.run_until(
            lambda pod=pod: pod.dispatcher.drained and not pod.unacknowledged and pod.commits.settled, False
        )
        assert {offset for offset, _ in checked.below(partition, pod.broker[0])} == checked.called[0], seed
