"""The ways to deliver outgoing records. Each call blocks, and runs on the sink's thread."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from confluent_kafka import KafkaError, KafkaException, Producer, TopicPartition

from kafkalistener.consumer.commits import Commit
from kafkalistener.consumer.outputs import Outgoing
from kafkalistener.consumer.workers import Workers
from kafkalistener.kafka.connection import Properties

_PATIENCE_SECONDS = 10.0


class Fenced(Exception):
    """The transaction may or may not have committed, so only the group's offsets say where to go on."""


class Courier(Protocol):
    def deliver(
        self, records: list[Outgoing], commits: Sequence[Commit], one_by_one: bool
    ) -> KafkaError | None:
        """Marks each record as sent or not, and returns the first error."""


class Printer:
    def deliver(self, records: list[Outgoing], commits: Sequence[Commit], one_by_one: bool) -> None:
        for record in records:
            sys.stdout.write(f"{record.topic}: key={record.key!r} value={record.value!r}\n")
            record.report(None)
        sys.stdout.flush()


class Plain:
    def __init__(self, properties: Properties) -> None:
        self._properties = properties
        self._producer = Producer(properties)
        self._largest: dict[str, int] = {}

    def deliver(
        self, records: list[Outgoing], commits: Sequence[Commit], one_by_one: bool
    ) -> KafkaError | None:
        try:
            return _produce(self._producer, records, self._largest, one_by_one)
        except KafkaException as fatal:
            self._producer = Producer(self._properties)
            return fatal.args[0]  # type: ignore[no-any-return]


class Transactional:
    group_metadata: object = None
    """The poll loop keeps this fresh. By it the broker refuses a member that has lost its partitions."""

    def __init__(self, properties: Properties) -> None:
        self._properties = properties
        self._producer = Producer(properties)
        self._caller = Workers()
        self._initialised = False
        self._largest: dict[str, int] = {}

    def deliver(
        self, records: list[Outgoing], commits: Sequence[Commit], one_by_one: bool
    ) -> KafkaError | None:
        # In this order: metadata from after a rejoin would vouch for work on a partition that was lost.
        membership = self.group_metadata
        if not all(commit.partition.owned for commit in commits):
            return KafkaError(KafkaError._ASSIGNMENT_LOST)
        try:
            if not self._initialised:
                self._ask(self._producer.init_transactions)
                self._initialised = True
            if error := self._transact(records, commits, membership, one_by_one):
                for record in records:
                    record.sent = False
                self._ask(self._producer.abort_transaction)
            return error
        except KafkaException as fatal:
            initialised, self._initialised = self._initialised, False
            self._producer = Producer(self._properties)
            if initialised:
                raise Fenced(fatal.args[0].name()) from None
            return fatal.args[0]  # type: ignore[no-any-return]

    def _transact(
        self, records: list[Outgoing], commits: Sequence[Commit], membership: object, one_by_one: bool
    ) -> KafkaError | None:
        producer = self._producer
        offsets = [TopicPartition(*each.partition.id, each.offset, each.note) for each in commits]
        producer.begin_transaction()
        if error := _produce(producer, records, self._largest, one_by_one):
            return error
        try:
            self._ask(lambda timeout: producer.send_offsets_to_transaction(offsets, membership, timeout))
            self._ask(producer.commit_transaction)
        except KafkaException as failure:
            if not failure.args[0].txn_requires_abort():
                raise
            return failure.args[0]  # type: ignore[no-any-return]
        return None

    def _ask(self, call: Callable[[float], object]) -> None:
        """When the client drops a broker that owes it an answer, the call ignores its timeout."""
        try:
            self._caller.call(_until_answered, call).result(_PATIENCE_SECONDS + 2)
        except TimeoutError:
            self._caller = Workers()  # The old thread keeps the old producer, which the next one fences.
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT)) from None


def _produce(
    producer: Producer, records: list[Outgoing], largest: dict[str, int], one_by_one: bool
) -> KafkaError | None:
    """`largest` holds the largest record that each topic has taken. Raises if the producer is beyond use."""
    for record in records:
        record.error = None
    for record in records:
        _enqueue(producer, record)
        # The broker may refuse a record that is larger still, and then no later one must have passed it.
        if record.size > largest.get(record.topic, 0) or one_by_one:
            producer.flush()
            if record.sent:
                largest[record.topic] = max(record.size, largest.get(record.topic, 0))
        if record.error:
            break
    producer.flush()
    return next((record.error for record in records if record.error), None)


def _enqueue(producer: Producer, record: Outgoing) -> None:
    headers: Any = record.headers or None
    while True:
        try:
            producer.produce(
                record.topic, record.value, record.key, headers=headers, on_delivery=record.report
            )
        except BufferError:
            producer.flush()
            continue
        except KafkaException as refusal:
            if refusal.args[0].code() in (KafkaError._FATAL, KafkaError._FENCED):
                raise
            record.report(refusal.args[0])
        return


def _until_answered(call: Callable[[float], object]) -> None:
    """Gives up in the end, because after an outage a producer may never find its coordinator again."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            call(max(deadline - time.monotonic(), 0.1))
            return
        except KafkaException as error:
            if not error.args[0].retriable() or time.monotonic() >= deadline:
                raise
