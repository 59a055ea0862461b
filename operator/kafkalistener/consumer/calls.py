"""Runs a turn through the handler.

This is written once, as a coroutine. For a plain handler it never suspends, so a thread can drive it.
"""

import time
from collections.abc import Iterator
from concurrent.futures import Future
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any

from kafkalistener.consumer.errors import RecordFailed, Reject
from kafkalistener.consumer.handler import Handler
from kafkalistener.consumer.outputs import outgoing
from kafkalistener.consumer.record import Record
from kafkalistener.consumer.turn import Turn
from kafkalistener.snapshots.faults import Fault, FaultError

_NOT_STARTED = (CoroutineType, AsyncGeneratorType)


class _NeverRan(BaseException):
    pass


async def run(turn: Turn, handler: Handler) -> None:
    """Leaves the outcome in the turn. Raises only if no record could ever be handled."""
    records = handler.decoding.records(turn.messages, turn)
    started = time.perf_counter()
    turn.running = True
    try:
        if not turn.halted:
            await (_call_with_batch if handler.batches else _call_with_each)(turn, handler, records)
    except _NeverRan:
        message = "The handler returned a coroutine, task or generator before its work was done. Await it."
        raise FaultError(Fault("InvalidHandler", message)) from None
    except BaseException as error:  # A sys.exit() or a cancellation in the handler is its record's failure.
        turn.fail(_cause(error), turn.done)
    turn.running = False
    turn.seconds = time.perf_counter() - started


async def _call_with_each(turn: Turn, handler: Handler, records: Iterator[Record[Any, Any]]) -> None:
    call, is_async = handler.call, handler.is_async
    for record in records:
        result = await call(record) if is_async else call(record)
        if turn.error is not None:
            return
        if result is not None:
            _keep(result, turn, turn.done, turn.messages[turn.done].key())
        turn.done += 1
        if turn.halted:
            return


async def _call_with_batch(turn: Turn, handler: Handler, records: Iterator[Record[Any, Any]]) -> None:
    batch: list[Record[Any, Any]] = []
    undecoded = None
    try:
        batch.extend(records)
    except Exception as error:
        if not batch:
            raise
        undecoded = error
    size = len(batch)
    try:
        result = await handler.call(batch) if handler.is_async else handler.call(batch)
        if turn.error is not None and turn.partition.settings.output_topic:
            turn.called = size  # After a nack, nothing says which outputs belong to the records before it.
            return
        if result is not None:
            _keep(result, turn, 0, None)
    except _NeverRan:
        raise
    except BaseException as error:
        named = error.record if isinstance(error, Reject | RecordFailed) else None
        blamed = turn.index_of(named.offset) if isinstance(named, Record) else None
        turn.fail(_cause(error), 0 if size == 1 else blamed, called=size)
        return
    if turn.blamed is not None:  # A nack: those before it are done.
        turn.done = turn.blamed
        return
    turn.done = size
    if undecoded is not None:
        turn.fail(undecoded, size)


def _keep(result: object, turn: Turn, cause: int, key: bytes | None) -> None:
    settings = turn.partition.settings
    if isinstance(result, _NOT_STARTED) or (type(result) is GeneratorType and not settings.output_topic):
        raise _NeverRan
    # Work that goes on elsewhere is safe only if it acknowledges for itself.
    if (type(result) is Future or hasattr(result, "__await__")) and not settings.ack_mode.manual:
        raise _NeverRan
    if settings.output_topic:
        turn.outputs += outgoing(result, settings.output_topic, cause, key)


def _cause(error: BaseException) -> BaseException:
    return (error.__cause__ or error.__context__ or error) if isinstance(error, RecordFailed) else error
