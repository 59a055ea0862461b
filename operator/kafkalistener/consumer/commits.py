"""Commits what the ack mode has released, with a note for the operator, and sees each commit through.

One is in flight at a time. They cannot overtake each other, and a fast handler's are merged.
"""

import logging
import math
import time
from collections.abc import Callable
from typing import NamedTuple

from confluent_kafka import KafkaError

from kafkalistener.consumer.dispatcher import Dispatcher
from kafkalistener.consumer.partition import Partition

_NOTE_CHECK_SECONDS = 1.0
_WORKING_NOTE_SECONDS = 4.0
_IDLE_NOTE_SECONDS = 59.0
_RETRY_SECONDS = 0.05
log = logging.getLogger(__name__)


class Commit(NamedTuple):
    partition: Partition
    offset: int
    note: str


class Commits:
    send: Callable[[list[Commit]], None]
    """Has them committed, and then `answered` called from any thread."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self.in_flight: list[Commit] | None = None
        self._failures = 0
        self._not_before = 0.0
        self._notes_checked = -math.inf

    @property
    def settled(self) -> bool:
        """Whether the broker has everything that is released."""
        with self._dispatcher.lock:
            self._dispatcher.policy.tick(self._dispatcher.clock())
            return not any(map(_uncommitted, self._dispatcher.policy.due))

    def tick(self) -> None:
        dispatcher = self._dispatcher
        now = dispatcher.clock()
        if self.in_flight is not None or now < self._not_before:
            return
        with dispatcher.lock:
            policy = dispatcher.policy
            policy.tick(now)
            policy.due = set(filter(_uncommitted, policy.due))
            if not (partitions := policy.due | self._with_stale_notes(now)):
                return
            commits = self.in_flight = [self._commit(partition, now) for partition in partitions]
        self.send(commits)

    def answered(self, commits: list[Commit], held: list[Commit], error: KafkaError | None) -> None:
        """`held` are those that the broker took."""
        dispatcher = self._dispatcher
        with dispatcher.lock:
            if commits is not self.in_flight:
                return
            self.in_flight = None
            for commit in held:
                dispatcher.confirm(commit.partition, commit.offset)
            dispatcher.tally.commits["failed" if error else "confirmed"] += 1
            self._failures = self._failures + 1 if error else 0
            if error:
                self._not_before = dispatcher.clock() + min(_RETRY_SECONDS * self._failures, 2)
        if error:  # One is routine in a rebalance.
            level = logging.WARNING if self._failures >= 3 else logging.DEBUG
            log.log(level, "A commit failed with %s; trying again", error.name())

    def abandon(self) -> None:
        """Its answer will be ignored. Whether it arrived is unknown, so the next commit makes sure."""
        with self._dispatcher.lock:
            for commit in self.in_flight or ():
                if commit.partition.owned:
                    commit.partition.committed = min(commit.partition.committed, commit.offset)
                    self._dispatcher.policy.due.add(commit.partition)
            self.in_flight = None
            self._not_before = 0.0

    def _with_stale_notes(self, now: float) -> set[Partition]:
        if now - self._notes_checked < _NOTE_CHECK_SECONDS:
            return set()
        self._notes_checked = now
        stale = set()
        for partition in self._dispatcher.partitions.values():
            limit = _WORKING_NOTE_SECONDS if partition.count else _IDLE_NOTE_SECONDS
            news = partition.noted != (partition.finished, partition.handled, partition.failure)
            if partition.open and partition.released >= 0 and (news or now - partition.noted_at >= limit):
                stale.add(partition)
        return stale

    def _commit(self, partition: Partition, now: float) -> Commit:
        note = partition.note(time.time(), self._dispatcher.cost)
        partition.noted, partition.noted_at = (note.finished, note.handled, note.failure), now
        return Commit(partition, partition.released, note.encode(partition.released))


def _uncommitted(partition: Partition) -> bool:
    moved = partition.released != partition.committed or bool(partition.awaiting_commit)
    # Before it is open, a commit would overwrite the note that it has yet to read.
    return moved and partition.open and partition.released >= 0
