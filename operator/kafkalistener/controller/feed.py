"""One listener's readings of Kafka, handed from the watcher's thread to its task."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.access import Access
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.reader import GroupQuery, Reading
from kafkalistener.kafka.watcher import Watch, Watcher
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot

_FIRST_READING_SECONDS = 0.7  # Long enough to start at the right size, short enough for a dead broker.
_STALE_SECONDS = 30
_P = ParamSpec("_P")
_T = TypeVar("_T")


class Feed:
    def __init__(self, watcher: Watcher, access: Access, on_reading: Callable[[], None]) -> None:
        self._access = access
        self._watcher = watcher
        self._on_reading = on_reading
        self._loop = asyncio.get_running_loop()
        self._followed: tuple[tuple[str, ...], GroupQuery] | None = None
        self._watch: Watch | None = None
        self._reading: Reading | None = None
        self._arrived = asyncio.Event()

    @property
    def reading(self) -> Reading | None:
        if isinstance(self._reading, GroupSnapshot) and time.time() - self._reading.time > _STALE_SECONDS:
            return Fault("KafkaError", f"Kafka has not answered for over {_STALE_SECONDS} s.")
        return self._reading

    async def follow(self, listener: Listener) -> bool:
        """Returns whether that is another cluster, group or subscription than before."""
        settings = listener.settings
        query = GroupQuery(
            settings.group_id, settings.subscription, settings.reads_uncommitted, settings.written_topics
        )
        before, self._followed = self._followed, (settings.brokers, query)
        try:
            connection = await self._access.connection(listener)
        except FaultError as error:
            self.close()
            self._reading = error.fault
        else:
            if not self._watch or (self._watch.cluster.connection, self._watch.query) != (connection, query):
                await self._start(connection, query)
        return before != self._followed

    async def call(
        self, request: Callable[Concatenate[Admin, _P], _T], *args: _P.args, **kw: _P.kwargs
    ) -> _T:
        """Makes one of `kafka.changes`'s requests. Call it only while `reading` is a snapshot."""
        assert self._watch
        return await asyncio.to_thread(request, self._watch.cluster.admin, *args, **kw)

    async def read_again(self) -> None:
        """After a change to the commits, which neither this reading nor one that is under way shows."""
        assert self._watch
        await self._start(self._watch.cluster.connection, self._watch.query)

    def close(self) -> None:
        if self._watch:
            self._watcher.cancel(self._watch)
        self._watch = self._reading = None

    async def _start(self, connection: Connection, query: GroupQuery) -> None:
        watch = self._watcher.watch(connection, query, self._deliver)  # First, so that the client is kept.
        self.close()
        self._watch = watch
        self._arrived.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_READING_SECONDS):
                await self._arrived.wait()

    def _deliver(self, watch: Watch, reading: Reading) -> None:
        with suppress(RuntimeError):  # The loop has closed: the operator is exiting.
            self._loop.call_soon_threadsafe(self._receive, watch, reading)

    def _receive(self, watch: Watch, reading: Reading) -> None:
        if watch is self._watch:
            self._reading = reading
            self._arrived.set()
            self._on_reading()
