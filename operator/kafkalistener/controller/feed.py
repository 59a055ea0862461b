"""One listener's readings of Kafka, handed from the watcher's thread to its task."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from kafkalistener.api.resolve import Listener
from kafkalistener.kafka.reader import GroupQuery, Reading
from kafkalistener.kafka.watcher import Watch, Watcher
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId

_FIRST_READING_SECONDS = 0.7  # Long enough to start at the right size, short enough for a dead broker.
_STALE_SECONDS = 30


def address_from(namespace: str, broker: str) -> str:
    """A bare name means a Service beside the listener, which is not where the operator runs."""
    host, _, port = broker.rpartition(":")
    bare = "." not in host and ":" not in host and host.lower() != "localhost"
    return f"{host}.{namespace}.svc:{port}" if bare else broker


class Feed:
    def __init__(self, watcher: Watcher, on_reading: Callable[[], None]) -> None:
        self._watcher = watcher
        self._on_reading = on_reading
        self._loop = asyncio.get_running_loop()
        self._listener: Listener | None = None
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
        if listener is self._listener:
            return False
        self._listener, settings = listener, listener.settings
        brokers = tuple(sorted({address_from(listener.namespace, each) for each in settings.brokers}))
        query = GroupQuery(
            settings.group_id, settings.subscription, settings.reads_uncommitted, settings.written_topics
        )
        if self._watch and (self._watch.cluster.brokers, self._watch.query) == (brokers, query):
            return False
        await self._start(brokers, query)
        return True

    async def start_at_end(self, group: GroupSnapshot) -> int:
        """Returns the records passed over. Raises FaultError if the broker does not take the commit."""
        assert self._watch
        cluster, query = self._watch.cluster, self._watch.query
        skipped = await asyncio.to_thread(cluster.reader.start_at_end, query.group_id, group)
        if skipped:  # Neither this reading nor one that is under way shows the commits.
            await self._start(cluster.brokers, query)
        return skipped

    async def repeat_commits(self, last_seen: Mapping[PartitionId, int]) -> None:
        assert self._watch
        reader, group_id = self._watch.cluster.reader, self._watch.query.group_id
        await asyncio.to_thread(reader.repeat_commits, group_id, last_seen)

    async def add_partitions(self, topic: str, count: int) -> bool:
        assert self._watch
        return await asyncio.to_thread(self._watch.cluster.reader.add_partitions, topic, count)

    def close(self) -> None:
        if self._watch:
            self._watcher.cancel(self._watch)
        self._watch = self._reading = None

    async def _start(self, brokers: tuple[str, ...], query: GroupQuery) -> None:
        watch = self._watcher.watch(brokers, query, self._deliver)  # First, so that the client is kept.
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
