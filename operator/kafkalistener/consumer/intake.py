"""Reads from the client into the partitions, and pauses those that hold too much."""

import logging
from collections.abc import Iterable
from itertools import filterfalse, groupby
from typing import cast

from confluent_kafka import Consumer, KafkaError, Message, TopicPartition

from kafkalistener.consumer.dispatcher import Dispatcher
from kafkalistener.consumer.lifecycle import Lifecycle
from kafkalistener.consumer.partition import Partition
from kafkalistener.kafka.consumer_errors import fatal_fault
from kafkalistener.snapshots.faults import FaultError

BUDGET_BYTES = 32 << 20
_READ_AHEAD_BYTES = 2 << 20
_READ_BYTES = 4 << 20
_READ_SECONDS = 0.005
_READ_RECORDS = 4000
log = logging.getLogger(__name__)


class Intake:
    def __init__(self, client: Consumer, dispatcher: Dispatcher, lifecycle: Lifecycle) -> None:
        self._client = client
        self._dispatcher = dispatcher
        self._lifecycle = lifecycle
        self._batch_size = dispatcher.settings.max_batch_size
        self._touched: dict[Partition, None] = {}
        self._early: set[Partition] = set()
        """Fetching before it is known where they start."""
        self._broken = False
        self.paused: set[Partition] = set()

    @property
    def hungry(self) -> bool:
        """Whether to read at full speed. Leaving records with the client is far cheaper than pausing it."""
        dispatcher = self._dispatcher
        if dispatcher.weight < _READ_AHEAD_BYTES:
            return True
        if dispatcher.count < 2 * self._batch_size and dispatcher.weight < BUDGET_BYTES // 2:
            return True
        if dispatcher.busy >= dispatcher.settings.max_in_flight:
            return False
        with dispatcher.lock:
            partitions = dispatcher.partitions.values()
            return any(p.queue.starved and not p.caught_up and p not in self.paused for p in partitions)

    def read(self, timeout: float, *, whole_batch: bool) -> bool:
        """Serves the client's callbacks too. Returns whether anything came."""
        # Asked for a whole batch with a timeout, the client would wait out the time at low rates.
        if (first := self._client.poll(timeout)) is None:
            return False
        self._sort([first])  # Now, since the next call may revoke its partition.
        if whole_batch and (more := min(self._read_size() - 1, _READ_BYTES // (len(first) + 1))):
            self._sort(self._client.consume(more, 0))
        touched, self._touched = self._touched, {}
        self._dispatcher.end_batch(touched)
        self._pause(touched)
        return True

    def resume_lightened(self) -> None:
        if self.paused:
            share, roomy = self._share(), self._dispatcher.weight < BUDGET_BYTES // 2
            light = (p for p in self.paused if p.weight < share // 2 or (roomy and not p.troubles))
            self.resume(partition for partition in light if partition.positioned)

    def resume(self, partitions: Iterable[Partition]) -> None:
        """The client keeps a partition paused across a revoke, so that has to call this too."""
        if resumed := self.paused.intersection(partitions):
            self.paused -= resumed
            self._client.resume([TopicPartition(*partition.id) for partition in resumed])

    def _read_size(self) -> int:
        """Several batches for a fast handler: a read and its change of threads cost as much as one."""
        wanted = min(self._dispatcher.pace.records_within(_READ_SECONDS), _READ_RECORDS)
        return self._batch_size * max(wanted // self._batch_size, 1)

    def _pause(self, touched: Iterable[Partition]) -> None:
        """Late and rarely: it throws away what the client has fetched."""
        share, over = self._share(), self._dispatcher.weight > BUDGET_BYTES
        heavy = [p for p in touched if (over or p.troubles) and p.weight > share]
        early, self._early = self._early, set()
        if pausing := [partition for partition in (*heavy, *early) if partition.owned]:
            self.paused.update(pausing)
            self._client.pause([TopicPartition(*partition.id) for partition in pausing])
        for partition in heavy:
            if partition.acks is not None and len(partition.acks) > 2 * partition.count:
                position = partition.position(partition.finished)
                log.warning("Paused until the handler acknowledges what it has", extra=position)

    def _share(self) -> int:
        return BUDGET_BYTES // max(len(self._dispatcher.partitions), 1)

    def _sort(self, messages: list[Message]) -> None:
        # Each pass runs in C. A line of Python per message would cost as much as decoding it.
        events = list(filter(Message.error, messages))
        ends = [event for event in events if self._is_end(event)]
        read: dict[Partition, list[Message]] = {}
        records = filterfalse(Message.error, messages) if events else messages
        topics = self._dispatcher.topics
        by_topic = [(next(iter(topics)), records)] if len(topics) == 1 else groupby(records, Message.topic)
        for topic, of_topic in by_topic:
            for number, run in groupby(of_topic, Message.partition):
                if partition := self._reading(topic, number):
                    read.setdefault(partition, []).extend(run)
        for partition, new in read.items():
            self._dispatcher.add(partition, new)
            self._touched[partition] = None
        for end in ends:
            if partition := self._reading(end.topic(), end.partition()):
                self._dispatcher.reach_end(partition, end.offset() or 0)

    def _reading(self, topic: str | None, number: int | None) -> Partition | None:
        partition: Partition | None = self._dispatcher.partitions.get((topic, number))  # type: ignore[call-overload]
        if partition and not partition.positioned:
            partition.fetching = True
            self._early.add(partition)
        return partition if partition and partition.positioned and not self._broken else None

    def _is_end(self, event: Message) -> bool:
        """Deals with it, if it is an error instead."""
        error = cast(KafkaError, event.error())
        if error.code() == KafkaError._PARTITION_EOF:
            return True
        if fault := fatal_fault(error, f"{event.topic()}-{event.partition()}"):
            self._broken = True  # The client would read on past what it could not deliver.
            self._lifecycle.fail(FaultError(fault))
        else:
            log.warning("Kafka: %s", error.str())
        return False
