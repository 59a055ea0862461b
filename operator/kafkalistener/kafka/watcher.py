"""Keeps reading the groups that somebody is interested in.

Each connection has one client and one task, so its listeners share their requests and a dead broker holds up
only those that name it.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from kafkalistener.kafka.errors import REFUSED, UNREACHABLE
from kafkalistener.kafka.reader import GroupQuery, Reading
from kafkalistener.kafka.worker import Read, Round
from kafkalistener.kafka.workers import Workers
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot, PartitionSnapshot

ROUND_SECONDS = 1.0
_READS_PER_SECOND = 220  # Each costs a pass over its listener. With more listeners, a round takes longer.
_PASSES_AT_A_TIME = 10
# Reads fail for a while whenever a leader or a coordinator moves, and on a new cluster's first group.
_TOLERATED_SECONDS = 10.0
_TOLERATED_SILENCE = 3.0  # Each such read has already waited out its timeout.
_SLOW_SECONDS = 2.0
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Watch:
    cluster: Cluster
    query: GroupQuery
    deliver: Callable[[Reading], None]
    new: bool = True
    failing_since: float | None = None
    fingerprint: int | None = None
    partitions: tuple[PartitionSnapshot, ...] = ()

    def completed(self, reading: Reading, fingerprint: int | None) -> Reading:
        """Puts back the partitions that were not sent because they have not changed."""
        if not isinstance(reading, GroupSnapshot):
            return reading
        if fingerprint == self.fingerprint:
            return replace(reading, partitions=self.partitions)
        self.fingerprint, self.partitions = fingerprint, reading.partitions
        return reading

    def report(self, reading: Reading, now: float) -> None:
        self.new = False
        if isinstance(reading, Fault):
            if self.failing_since is None:
                self.failing_since = now
            unanswered = reading.reason == UNREACHABLE or reading.reason in REFUSED
            tolerated = _TOLERATED_SILENCE if unanswered else _TOLERATED_SECONDS
            if now - self.failing_since < tolerated:
                return
        else:
            self.failing_since = None
        self.deliver(reading)


class Turns:
    """Spaces the connections' rounds. After a restart they would otherwise all fall at once, every time."""

    def __init__(self) -> None:
        self._free_at = 0.0

    def book(self, reads: int, now: float) -> float:
        """When that many may start."""
        start = max(now, self._free_at)
        self._free_at = start + reads / _READS_PER_SECOND
        return start


class Cluster:
    def __init__(self, connection: Connection, workers: Workers, turns: Turns) -> None:
        self.connection = connection
        self.id: str | None = None
        """As the brokers give it."""
        self.watches: set[Watch] = set()
        self.wake = asyncio.Event()
        self._workers = workers
        self._trouble: str | None = None
        self._turns = turns
        self.task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        began = time.monotonic()
        while self.watches:
            await self._read_new_until(began + ROUND_SECONDS)
            await self._read_new_until(self._turns.book(len(self.watches), time.monotonic()))
            began = time.monotonic()
            if self.watches:
                await self._read(list(self.watches))
        self._workers.close(self.connection)  # Not before, or a read under way would open it again.

    async def _read_new_until(self, deadline: float) -> None:
        while self.watches and (left := deadline - time.monotonic()) > 0:
            self.wake.clear()
            if new := [watch for watch in self.watches if watch.new]:
                await self._read(new)
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(left):
                        await self.wake.wait()

    async def _read(self, watches: Collection[Watch]) -> None:
        held: dict[GroupQuery, int | None] = {}
        for watch in watches:
            agreed = held.get(watch.query, watch.fingerprint) == watch.fingerprint
            held[watch.query] = watch.fingerprint if agreed else None
        began = time.monotonic()
        try:
            answer: Round = await self._workers.ask(self.connection, Read(held))
        except FaultError as error:
            answer = Round(self.id, [(error.fault, None)] * len(held))
        self._log_trouble(answer, time.monotonic() - began)
        self.id = answer.cluster_id or self.id
        readings = dict(zip(held, answer.readings, strict=True))
        for count, watch in enumerate(watches, 1):
            if watch in self.watches:
                watch.report(watch.completed(*readings[watch.query]), time.monotonic())
            if count % _PASSES_AT_A_TIME == 0:
                await asyncio.sleep(0)  # A user's new listener is not to wait behind all of them.

    def _log_trouble(self, answer: Round, seconds: float) -> None:
        """Once for each spell of it, since most pass before any status would show them."""
        faults = {each.reason for each, _ in answer.readings if isinstance(each, Fault)}
        trouble = ", ".join(sorted(faults)) or ("slow" if seconds > _SLOW_SECONDS else None)
        if trouble and trouble != self._trouble:
            log.info("Reading %s took %.1f s: %s", ",".join(self.connection.brokers), seconds, trouble)
        self._trouble = trouble


class Watcher:
    def __init__(self) -> None:
        self.workers = Workers()
        self._clusters: dict[Connection, Cluster] = {}
        self._turns = Turns()

    def watch(self, connection: Connection, query: GroupQuery, deliver: Callable[[Reading], None]) -> Watch:
        if connection not in self._clusters:
            self._clusters[connection] = Cluster(connection, self.workers, self._turns)
        watch = Watch(self._clusters[connection], query, deliver)
        watch.cluster.watches.add(watch)
        watch.cluster.wake.set()
        return watch

    def cancel(self, watch: Watch) -> None:
        watch.cluster.watches.remove(watch)
        if not watch.cluster.watches:
            self._clusters.pop(watch.cluster.connection).wake.set()

    def stop(self) -> None:
        for cluster in self._clusters.values():
            cluster.task.cancel()
        self.workers.stop()
