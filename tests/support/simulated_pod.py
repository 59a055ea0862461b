"""The dispatcher, commits and handler calls on virtual time, with every interleaving in the test's hands."""

import types
from collections import defaultdict
from functools import cached_property

from confluent_kafka import KafkaError, Message

from kafkalistener import RecordFailed, Reject
from kafkalistener.consumer import calls
from kafkalistener.consumer.commits import Commits
from kafkalistener.consumer.dispatcher import Dispatcher
from kafkalistener.consumer.handler import Handler
from kafkalistener.snapshots.settings import ConsumerSettings
from kafkalistener.snapshots.subscription import PartitionId, Subscription


@types.coroutine
def suspend(records):
    return (yield records)


class Call:
    """A turn in a worker's hands. `records` are those of the handler call that is running."""

    def __init__(self, turn, handler):
        self.turn = turn
        self.records = None
        self._handler = handler

    @cached_property
    def job(self):
        return calls.run(self.turn, self._handler)


class SimulatedPod:
    def __init__(self, logs, *, batches=False, **settings):
        """`logs` maps each partition's number to its (offset, key) pairs."""
        self.settings = ConsumerSettings(
            brokers=(), group_id="g", subscription=Subscription(("t",)), **settings
        )
        self.logs = logs
        self.now = 0.0
        self.broker = defaultdict(int)
        self.calls, self.sending, self.unacknowledged = [], [], []
        self.commit = None
        self.result = b"result"
        self.finished = defaultdict(set)
        """What the handler, or the dead-letter topic, has really been through with."""
        self.on_call = self.on_commit = lambda _: None
        self._batches = batches
        self._position = {}
        handler = Handler(lambda given: suspend(given if batches else [given]), True, batches)
        self.dispatcher = Dispatcher(self.settings, lambda: self.now, batches=batches, asyncio=True)
        self.dispatcher.start = lambda turn: self.calls.append(Call(turn, handler))
        self.dispatcher.send = self.sending.append
        self.dispatcher.wake = lambda: None
        self.commits = Commits(self.dispatcher)
        self.commits.send = self._send_commit
        for number in logs:
            self.assign(number)

    def partition(self, number):
        return self.dispatcher.partitions["t", number]

    def assign(self, number):
        self._position[number] = self.broker[number]
        self.dispatcher.open(self.dispatcher.assign(PartitionId("t", number)))

    def lose(self, number):
        """The group takes the partition, and gives it back."""
        self.dispatcher.drop([self.partition(number)])
        self.assign(number)

    def end(self, number):
        return self.logs[number][-1][0] + 2  # Past a transaction marker.

    def poll(self, number, most):
        partition = self.partition(number)
        unread = [entry for entry in self.logs[number] if entry[0] >= self._position[number]][:most]
        if unread:
            self.dispatcher.add(
                partition, [Message("t", number, offset, key, b"v") for offset, key in unread]
            )
            self.dispatcher.end_batch([partition])
            self._position[number] = unread[-1][0] + 1
        else:
            self.dispatcher.reach_end(partition, self.end(number))

    def tick(self, seconds=0.0):
        self.now += seconds
        self.dispatcher.tick()
        self.commits.tick()

    def answer_commit(self, held=True):
        if commits := self.commit:
            self.commit = None
            for commit in commits:
                if held and commit.partition.owned:
                    self.broker[commit.partition.id.partition] = commit.offset
            error = None if held else KafkaError(KafkaError.REBALANCE_IN_PROGRESS)
            self.commits.answered(commits, commits if held else [], error)

    def advance(self, call, outcome="return", index=0, seconds=0.001):
        """Starts the turn, or ends its running handler call in this way."""
        try:
            call.records = self._end_call(call, outcome, index) if call.records else call.job.send(None)
        except StopIteration:
            self.calls.remove(call)
            call.turn.seconds = seconds
            turn, messages = call.turn, call.turn.messages
            self.dispatcher.returned(turn)
            if not self.settings.on_error.dead_letter_topic:
                self._finish(turn.partition, (messages[index].offset() for index in turn.left))
        else:
            self.on_call(call)

    def acknowledge(self, record):
        self._finish(record._turn.partition, [record.offset])
        record.ack()

    def confirm_outputs(self, turn):
        self.sending.remove(turn)
        if self.settings.output_topic and not self.settings.ack_mode.manual:
            self._finish(turn.partition, (message.offset() for message in turn.messages[: turn.done]))
        self._finish(turn.partition, (turn.messages[index].offset() for index in turn.left))
        self.dispatcher.sent(turn)

    def work(self):
        """One step of everything that is under way, with nothing failing."""
        for call in list(self.calls):
            self.advance(call)
        for turn in list(self.sending):
            self.confirm_outputs(turn)
        while self.unacknowledged:
            self.acknowledge(self.unacknowledged.pop())
        self.tick()
        self.answer_commit()

    def _end_call(self, call, outcome, index):
        records = call.records
        chosen = records[index % len(records)]
        if errors := {"raise": OSError(), "name": RecordFailed(chosen), "reject": Reject(record=chosen)}.get(
            outcome
        ):
            return call.job.throw(errors)
        if outcome == "nack" and not self.settings.at_most_once:
            chosen.nack(0.5)
            records = records[: records.index(chosen)]
        if self.settings.ack_mode.manual:
            self.unacknowledged += records
        elif not self.settings.output_topic:
            self._finish(call.turn.partition, (record.offset for record in records))
        return call.job.send(self.result)

    def _finish(self, partition, offsets):
        self.finished[partition].update(offsets)

    def _send_commit(self, commits):
        self.commit = commits
        self.on_commit(commits)
