"""Starts the worker processes, and passes requests to them.

All clients share one process. Those that were busy when it crashed move to a second, so that brokers which
keep crashing it disturb nobody else. An innocent one moves back once that crashes without it.
"""

import asyncio
import itertools
import logging
import pickle
import sys
import time
from collections.abc import Callable
from typing import Any

from kafkalistener.kafka.worker import LENGTH, Close, Request
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError

_QUARANTINE_SECONDS = 300
_HUNG_SECONDS = 90  # Each request to Kafka has a timeout, and all of one read's come to less.
_CRASHED = Fault("KafkaError", "The operator's Kafka client crashed, and is being started again.")
# -P keeps the working directory off the path.
_COMMAND = (sys.executable, "-P", "-c", "from kafkalistener.kafka.worker import main; main()")
log = logging.getLogger(__name__)


class _Worker:
    def __init__(self, on_crash: Callable[[_Worker, set[Connection]], None]) -> None:
        self._on_crash = on_crash
        self._numbers = itertools.count()
        self._pending: dict[int, tuple[Connection, asyncio.Future[Any]]] = {}
        self._process: asyncio.subprocess.Process | None = None
        self._unsent: list[bytes] = []
        self._task = asyncio.create_task(self._run())

    def ask(self, connection: Connection, request: Request) -> asyncio.Future[Any]:
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._pending[number] = connection, answer
        self._unsent.append(pickle.dumps((number, connection, request)))
        self._send()
        return answer

    def stop(self) -> None:
        self._task.cancel()

    def _send(self) -> None:
        if self._process and self._process.stdin and not self._task.done():
            self._process.stdin.write(b"".join(self._unsent))
            self._unsent.clear()

    async def _run(self) -> None:
        pipe = asyncio.subprocess.PIPE
        try:
            self._process = await asyncio.create_subprocess_exec(
                *_COMMAND, stdin=pipe, stdout=pipe, start_new_session=True
            )
            self._send()
            assert self._process.stdout
            await self._receive(self._process.stdout)
        except (asyncio.IncompleteReadError, OSError) as error:
            log.warning("The Kafka clients' process ended, and is started again (%s)", type(error).__name__)
            self._on_crash(self, {connection for connection, _ in self._pending.values()})
        finally:
            for _, answer in self._pending.values():
                _settle(answer, _CRASHED)
            self.kill()
            if self._process:
                await self._process.wait()

    async def _receive(self, replies: asyncio.StreamReader) -> None:
        while True:
            (length,) = LENGTH.unpack(await replies.readexactly(LENGTH.size))
            number, value = pickle.loads(await replies.readexactly(length))
            _settle(self._pending.pop(number)[1], value)

    def kill(self) -> None:
        if self._process and self._process.returncode is None:
            self._process.kill()


def _settle(answer: asyncio.Future[Any], value: object) -> None:
    if not answer.cancelled():
        answer.set_result(value)


class Workers:
    def __init__(self) -> None:
        self._shared: _Worker | None = None
        self._quarantine: _Worker | None = None
        self._suspects: set[Connection] = set()
        self._crashed_at = 0.0

    def start(self) -> None:
        """Spares the first request the wait."""
        self._shared = self._shared or _Worker(self._crashed)

    def stop(self) -> None:
        for worker in filter(None, (self._shared, self._quarantine)):
            worker.stop()

    async def ask(self, connection: Connection, request: Request) -> Any:
        """Raises FaultError."""
        worker = self._worker_for(connection)
        watchdog = asyncio.get_running_loop().call_later(_HUNG_SECONDS, worker.kill)
        try:
            answer = await worker.ask(connection, request)
        finally:
            watchdog.cancel()
        if isinstance(answer, Fault):
            raise FaultError(answer)
        return answer

    def close(self, connection: Connection) -> None:
        self._worker_for(connection).ask(connection, Close())
        self._suspects.discard(connection)

    def _worker_for(self, connection: Connection) -> _Worker:
        if self._quarantine and time.monotonic() - self._crashed_at > _QUARANTINE_SECONDS:
            self._quarantine.stop()
            self._quarantine, self._suspects = None, set()
        if connection in self._suspects:
            self._quarantine = self._quarantine or _Worker(self._crashed)
            return self._quarantine
        self._shared = self._shared or _Worker(self._crashed)
        return self._shared

    def _crashed(self, worker: _Worker, busy: set[Connection]) -> None:
        self._crashed_at = time.monotonic()
        if worker is self._shared:
            self._shared, self._suspects = None, self._suspects | busy
        else:
            self._quarantine, self._suspects = None, busy
