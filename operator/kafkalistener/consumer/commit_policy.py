"""The ack modes: when a partition's finished prefix may be committed. It is handed the time."""

import sys
from collections.abc import Iterable

from confluent_kafka import Message

from kafkalistener.consumer.partition import Partition
from kafkalistener.consumer.turn import offset_of
from kafkalistener.snapshots.settings import AckMode, ConsumerSettings

IDLE_SECONDS = 1.0


class CommitPolicy:
    def __init__(self, settings: ConsumerSettings, now: float) -> None:
        self._settings = settings
        mode = self._mode = settings.ack_mode
        self.awaited = settings.at_most_once or mode in (AckMode.RECORD, AckMode.MANUAL_IMMEDIATE)
        """Whether handlers wait for commits."""
        self._at_once = self.awaited or settings.transactional
        self._by_batch = mode in (AckMode.BATCH, AckMode.MANUAL) and not self._at_once
        self._one_by_one = settings.at_most_once or mode == AckMode.RECORD
        self._counts = mode in (AckMode.COUNT, AckMode.COUNT_TIME)
        self.due: set[Partition] = set()
        """Those whose `released` offset may be uncommitted."""
        self._moved: set[Partition] = set()
        self._count = 0
        self._last_release = self._last_work = now

    @property
    def most_per_turn(self) -> int:
        """Ends a run of calls where a commit falls due."""
        if self._one_by_one:
            return 1
        return self._settings.ack_count - self._count if self._counts else sys.maxsize

    def touch(self, partition: Partition) -> None:
        """Its finished prefix may have moved."""
        self._moved.add(partition)

    def divide(self, partition: Partition, messages: list[Message]) -> None:
        """One read can hold several batches."""
        if self._by_batch:
            size = self._settings.max_batch_size
            lasts = messages[size - 1 - partition.batch_fill :: size]
            partition.batch_ends.extend(offset_of(last) + 1 for last in lasts)
            partition.batch_fill = (partition.batch_fill + len(messages)) % size

    def end_batch(self, partition: Partition) -> None:
        """One poll's records have been added."""
        if self._by_batch:
            partition.batch_ends.append(partition.read_to)
            partition.batch_fill = 0

    def count(self, records: int, now: float) -> bool:
        """Whether these finished records made a commit due."""
        self._last_work = now
        self._count += records
        reached = self._counts and self._count >= self._settings.ack_count
        if reached:
            self._release_all(now)
        return reached

    def forget(self, partition: Partition) -> None:
        self._moved.discard(partition)
        self.due.discard(partition)

    def tick(self, now: float) -> None:
        if self._at_once:
            self._release_all(now)
            return
        self._release([each for each in self._moved if each.draining or each.released < 0])
        waited = now - self._last_release
        if self._by_batch:
            self._release_batches()
        elif self._mode == AckMode.COUNT:
            if now - self._last_work >= IDLE_SECONDS and not any(each.turns for each in self._moved):
                self._release_all(now)
        elif waited >= self._settings.ack_seconds:
            if self._mode == AckMode.AUTO:
                self._release_all(now - waited % self._settings.ack_seconds)
            elif any(each.finished != each.released for each in self._moved):
                self._release_all(now)

    def _release_batches(self) -> None:
        for partition in list(self._moved):
            handled, ends = partition.handled, partition.batch_ends
            passed = None
            while ends and ends[0] <= handled:
                passed = ends.popleft()
            if not ends or partition.troubles:
                self._release([partition])
            elif passed is not None:
                partition.released = max(partition.released, min(passed, partition.finished))
                self.due.add(partition)
            if not partition.turns:
                self._moved.discard(partition)

    def _release_all(self, now: float) -> None:
        self._count, self._last_release = 0, now
        self._release(list(self._moved))

    def _release(self, partitions: Iterable[Partition]) -> None:
        for partition in partitions:
            partition.released = partition.finished
            if self._settings.at_most_once:
                partition.released = max(partition.released, partition.started)
            self.due.add(partition)
            if not partition.turns:  # A turn in hand moves on without saying so.
                self._moved.discard(partition)
