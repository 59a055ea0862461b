"""One listener's readings of Kafka, and its way to change something there."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate

from prometheus_client import Histogram

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.access import Access
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.reader import GroupQuery, Reading
from kafkalistener.kafka.watcher import Watch, Watcher
from kafkalistener.kafka.worker import Call
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError

_FIRST_READING_SECONDS = 0.25  # Mostly enough to start at the right size. Otherwise one pod starts first.
_STALE_SECONDS = 30
_READ_INTERVAL = Histogram(
    "kafkalistener_read_interval_seconds",
    "The time between two readings of a listener's group.",
    buckets=(1, 1.5, 2, 3, 4, 4.5, 5, 5.5, 6, 7, 8, 10, 15, 30),
)


class Feed:
    def __init__(
        self,
        watcher: Watcher,
        access: Access,
        *,
        on_reading: Callable[[], None],
        admit: Callable[[Listener, str | None], Fault | None],
        fence: Callable[[], None],
    ) -> None:
        """`admit` is given the cluster's id. `fence` raises unless this replica leads."""
        self._watcher = watcher
        self._access = access
        self._on_reading = on_reading
        self._admit = admit
        self._fence = fence
        self._followed: tuple[tuple[str, ...], GroupQuery] | None = None
        self._watch: Watch | None = None
        self._reading: Reading | None = None
        self._received_at = 0.0
        self._arrived = asyncio.Event()
        self.refused: Fault | None = None
        """Why the listener may not use its group."""

    @property
    def reading(self) -> Reading | None:
        if isinstance(self._reading, Fault):
            return self._reading
        if self._reading and time.time() - self._reading.time > _STALE_SECONDS:
            return Fault("KafkaError", f"Kafka has not answered for over {_STALE_SECONDS} s.")
        return self.refused or self._reading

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
        self.refused = self._admit(listener, self._watch.cluster.id if self._watch else None)
        return before != self._followed

    async def call[**P, T](
        self, request: Callable[Concatenate[Admin, P], T], *args: P.args, **kw: P.kwargs
    ) -> T:
        """Makes one of `kafka.changes`'s requests. Call it only while `reading` is a snapshot."""
        assert self._watch
        self._fence()
        answer: T = await self._watcher.workers.ask(self._watch.cluster.connection, Call(request, args, kw))
        return answer

    async def read_again(self) -> None:
        """After a change to the commits, which neither this reading nor one that is under way shows."""
        assert self._watch
        await self._start(self._watch.cluster.connection, self._watch.query)

    def close(self) -> None:
        if self._watch:
            self._watcher.cancel(self._watch)
        self._watch = self._reading = None

    async def _start(self, connection: Connection, query: GroupQuery) -> None:
        watch = self._watcher.watch(connection, query, self._receive)  # First, so that the client is kept.
        self.close()
        self._watch = watch
        self._arrived.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_READING_SECONDS):
                await self._arrived.wait()

    def _receive(self, reading: Reading) -> None:
        now = time.monotonic()
        if self._received_at:
            _READ_INTERVAL.observe(now - self._received_at)
        self._reading, self._received_at = reading, now
        self._arrived.set()
        self._on_reading()
