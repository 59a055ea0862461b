"""What a newly assigned partition needs before its first record is handled.

Each step may be slow or fail while the loop has to keep polling, so they form a generator that it advances.
"""

import logging
import time
from collections.abc import Generator, Iterator, Mapping
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition

from kafkalistener.consumer.dispatcher import Dispatcher
from kafkalistener.consumer.failures import backoff
from kafkalistener.consumer.hooks import Hooks
from kafkalistener.consumer.partition import Partition
from kafkalistener.kafka.consumer_errors import no_valid_offset
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.note import Note
from kafkalistener.snapshots.subscription import PartitionId

log = logging.getLogger(__name__)


class Opening:
    def __init__(
        self, partitions: list[Partition], client: Consumer, dispatcher: Dispatcher, hooks: Hooks
    ) -> None:
        self._partitions = partitions
        self._client = client
        self._dispatcher = dispatcher
        self._settings = dispatcher.settings
        self._hooks = hooks
        self._steps = self._open()

    def advance(self) -> bool:
        """Returns whether there is more to do. Raises FaultError if the partitions cannot be read."""
        self._partitions = [each for each in self._partitions if each.owned and not each.draining]
        return bool(self._partitions) and next(self._steps, True) is None

    def _open(self) -> Iterator[None]:
        yield from self._ask("on_assign")
        yield  # The client applies the assignment only once its callback has returned.
        if self._settings.exactly_once:
            yield from self._position()
            return
        if self._settings.on_error.lets_records_leave:
            yield from self._read_commits()
        for partition in self._partitions:
            self._dispatcher.open(partition)

    def _position(self) -> Iterator[None]:
        """Where the client starts cannot be trusted.

        While a crashed owner's transaction is open it waits for the commit. If its assignment changes
        meanwhile, librdkafka takes that for no commit, and reads the partition from the beginning.
        """
        # Asking for the commits blocks the loop, so the client does what it can of the waiting.
        while not any(partition.fetching for partition in self._partitions):
            yield
        starts = yield from self._read_commits()
        if self._settings.offsets_in_database:
            starts |= _checked((yield from self._ask("stored_offsets")))
        seeks = [self._seek(each, starts.get(each.id)) for each in self._partitions]
        while seeks := [seek for seek in seeks if next(seek, True) is None]:
            yield

    def _ask(self, hook: str) -> Generator[None, None, Any]:
        tries = 0
        while True:
            answer = self._hooks.call(hook, [partition.id for partition in self._partitions])
            while not answer.done():
                yield
            if not answer.exception():
                return answer.result()
            tries += 1
            yield from _pause(backoff(self._settings.on_error, tries))

    def _read_commits(self) -> Generator[None, None, dict[PartitionId, int]]:
        """Their notes carry the count of records that have left in a row, which a restart must not reset."""
        while True:
            try:
                found = self._client.committed([TopicPartition(*each.id) for each in self._partitions], 2)
                if not any(each.error for each in found):
                    break
            except KafkaException as error:
                log.info("Waiting for the group's offsets: %s", error.args[0].name())
            yield from _pause(0.2)
        commits = {PartitionId(each.topic, each.partition): each for each in found if each.offset >= 0}
        for partition in self._partitions:
            if (commit := commits.get(partition.id)) and (
                note := Note.decode(commit.metadata, commit.offset)
            ):
                partition.streak = note.streak
        return {id: commit.offset for id, commit in commits.items()}

    def _seek(self, partition: Partition, offset: int | None) -> Iterator[None]:
        if offset is None and self._settings.offset_reset == "error":
            raise FaultError(no_valid_offset(str(partition.id)))
        # The client repeats an offset lookup that a seek has overtaken, which would undo the seek.
        while partition.owned and not partition.fetching:
            yield
        while partition.owned and not partition.positioned:
            try:
                self._client.seek(
                    TopicPartition(*partition.id, OFFSET_BEGINNING if offset is None else offset)
                )
                partition.positioned = True
                self._dispatcher.open(partition)
            except KafkaException as error:
                log.info("Cannot seek in %s yet: %s", partition.id, error.args[0].name())
                yield from _pause(0.2)


def _pause(seconds: float) -> Iterator[None]:
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        yield


def _checked(stored: object) -> Mapping[PartitionId, int]:
    """A wrong shape must not pass for "nothing stored", which would repeat or skip records."""
    if isinstance(stored, Mapping) and all(
        isinstance(id, tuple) and list(map(type, id)) == [str, int] and type(offset) is int and offset >= 0
        for id, offset in stored.items()
    ):
        return stored
    message = "stored_offsets must return a dict from (topic, partition) to the next offset to read."
    raise FaultError(Fault("InvalidHandler", message))
