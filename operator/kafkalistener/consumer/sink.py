"""Sends turns' outputs and dead letters, on its own thread, so that workers go on meanwhile.

Turns that arrive together share one flush, or one transaction. A send that fails is repeated without calling
the handler again, unless the broker refuses an output for what it is.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from confluent_kafka import KafkaError

from kafkalistener.consumer.commits import Commit, Commits
from kafkalistener.consumer.dispatcher import Dispatcher
from kafkalistener.consumer.failures import Trouble
from kafkalistener.consumer.lifecycle import Lifecycle
from kafkalistener.consumer.outputs import Outgoing
from kafkalistener.consumer.producers import Courier, Fenced
from kafkalistener.consumer.turn import Turn, offset_of
from kafkalistener.consumer.verdicts import NEVER
from kafkalistener.snapshots.note import Note

_REFUSALS = (KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE, KafkaError.INVALID_RECORD)
log = logging.getLogger(__name__)


class OutputRefused(Exception):
    pass


@dataclass(eq=False)
class _Parcel:
    turn: Turn
    one_by_one: bool = False
    not_before: float = 0.0
    trouble: Trouble = field(default_factory=Trouble)


class Sink:
    def __init__(
        self,
        courier: Courier,
        dispatcher: Dispatcher,
        commits: Commits,
        lifecycle: Lifecycle,
        *,
        batches: bool,
    ) -> None:
        self._courier = courier
        self._dispatcher = dispatcher
        self._commits = commits
        self._lifecycle = lifecycle
        self._batches = batches
        self._transactional = dispatcher.settings.transactional
        self._arrivals: SimpleQueue[Turn | list[Commit]] = SimpleQueue()
        self._stalled: list[_Parcel] = []
        self.submit: Callable[[Turn | list[Commit]], None] = self._arrivals.put
        """With transactions every commit comes this way, or a late plain one could undo a later one."""
        self.fenced = False
        """Set when the partitions have been dropped, and the member has to rejoin."""
        threading.Thread(target=self._run, name="sink", daemon=True).start()

    def _run(self) -> None:
        try:
            while True:
                arrivals = self._wait_for_arrivals()
                parcels = [_Parcel(each) for each in arrivals if isinstance(each, Turn)]
                self._round(parcels, next((each for each in arrivals if isinstance(each, list)), []))
                stalled, self._stalled = self._stalled, []
                for parcel in stalled:
                    self._resume(parcel)
        except BaseException as error:
            self._lifecycle.fail(error)

    def _wait_for_arrivals(self) -> list[Turn | list[Commit]]:
        soonest = min((parcel.not_before - time.monotonic() for parcel in self._stalled), default=None)
        arrivals = []
        with contextlib.suppress(Empty):
            arrivals.append(
                self._arrivals.get(timeout=None if soonest is None else min(max(soonest, 0), 0.1))
            )
            arrivals += (self._arrivals.get() for _ in range(self._arrivals.qsize()))
        return arrivals

    def _resume(self, parcel: _Parcel) -> None:
        turn = parcel.turn
        if turn.partition.draining and parcel.trouble.reported and not turn.partition.settings.at_most_once:
            turn.done, turn.left, turn.retry_after = turn.confirmed or 0, range(0), NEVER
            self._dispatcher.sent(turn)
        elif time.monotonic() >= parcel.not_before or not turn.partition.owned:
            self._round([parcel], [])  # Alone, so that it fails no other turn's transaction.
        else:
            self._stalled.append(parcel)

    def _round(self, arrived: list[_Parcel], asked: list[Commit]) -> None:
        parcels = []
        for parcel in arrived:
            parcels.append(parcel) if parcel.turn.partition.owned else self._dispatcher.sent(parcel.turn)
        records = [*parcel.turn.outputs for parcel in parcels]
        commits = self._offsets(parcels, asked)
        error = None
        try:
            if records or commits:
                error = self._courier.deliver(records, commits, any(each.one_by_one for each in parcels))
        except Fenced as cause:
            log.warning("A transaction broke off (%s); reading on from the group's offsets", cause)
            self._dispatcher.drop(list(self._dispatcher.partitions.values()))
            self.fenced = True
            error = KafkaError(KafkaError._FENCED)
        with self._dispatcher.lock:
            for commit in () if error else commits:
                self._dispatcher.confirm(commit.partition, commit.offset)
            for parcel in parcels:
                self._follow_up(parcel, error)
        if asked:
            self._commits.answered(asked, [], error)
            self._lifecycle.wake()

    def _offsets(self, parcels: list[_Parcel], asked: list[Commit]) -> list[Commit]:
        if not self._transactional:
            return []
        # A turn's transaction may have passed a commit since it was asked for.
        commits = {
            each.partition: each
            for each in asked
            if each.partition.owned and each.offset >= each.partition.committed
        }
        for turn in (parcel.turn for parcel in parcels):
            offset = offset_of(turn.messages[turn.done - 1]) + 1
            note = Note(time.time(), offset, offset, self._dispatcher.cost, streak=turn.partition.streak)
            commits[turn.partition] = Commit(turn.partition, offset, note.encode(offset))
        return list(commits.values())

    def _follow_up(self, parcel: _Parcel, error: KafkaError | None) -> None:
        turn = parcel.turn
        turn.outputs = [record for record in turn.outputs if not record.sent]
        if not turn.outputs:
            self._dispatcher.sent(turn)
            return
        assert error is not None
        turn.confirmed = turn.confirmed if self._transactional else turn.outputs[0].cause
        failed = next((record for record in turn.outputs if record.error), turn.outputs[0])
        if not (failed.error and failed.error.code() in _REFUSALS):
            self._stall(parcel, failed, failed.error or error)
        elif not parcel.one_by_one:
            parcel.one_by_one = True  # The broker refuses whole batches, so this record may be innocent.
        elif failed.shorter_headers is None:
            self._fail(
                turn, failed, OutputRefused(f"{failed.topic} refused an output: {failed.error.name()}")
            )
            return
        elif failed.shorter_headers:
            failed.headers = failed.shorter_headers.pop(0)
        else:
            self._stall(parcel, failed, failed.error)
        self._stalled.append(parcel)

    def _stall(self, parcel: _Parcel, failed: Outgoing, error: KafkaError) -> None:
        partition = parcel.turn.partition
        offset = offset_of(parcel.turn.messages[failed.cause])
        wait = parcel.trouble.stall(error.name().strip("_"), partition.settings.on_error)
        parcel.not_before = time.monotonic() + (wait if parcel.trouble.reported else min(wait, 0.2))
        if failed.error or parcel.trouble.reported:
            partition.troubles[offset] = parcel.trouble
            log.warning(
                "Sending to %s failed with %s", failed.topic, error.name(), extra=partition.position(offset)
            )

    def _fail(self, turn: Turn, failed: Outgoing, error: OutputRefused) -> None:
        """Takes the turn back to the call that made this output, as if that had raised."""
        called = turn.done - len(turn.left) if self._batches else 1
        turn.outputs = [record for record in turn.outputs if record.cause < failed.cause]
        turn.done, turn.left, turn.retry_after = failed.cause, range(0), None
        turn.fail(error, turn.done if called == 1 else None, called)
        self._dispatcher.sent(turn)
