"""Keeps reading the groups that somebody is interested in.

Each cluster has one client and one thread, so its listeners share their requests and a dead broker holds up
only those that name it.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.errors import UNREACHABLE
from kafkalistener.kafka.reader import GroupQuery, Reader, Reading
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault

ROUND_SECONDS = 1.0
# Each read costs the operator a pass over its listener, so a cluster with many is read less often.
_MANY_WATCHES = 150
_CROWDED_ROUND_SECONDS = 2.0
# Reads fail for a while whenever a leader or a coordinator moves, and on a new cluster's first group.
_TOLERATED_SECONDS = 10.0
_TOLERATED_SILENCE = 3.0  # Each such read has already waited out its timeout.
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Watch:
    cluster: "Cluster"
    query: GroupQuery
    deliver: Callable[["Watch", Reading], None]
    """Called on the cluster's thread."""
    new: bool = True
    failing_since: float | None = None

    def report(self, reading: Reading, now: float) -> None:
        self.new = False
        if isinstance(reading, Fault):
            if self.failing_since is None:
                self.failing_since = now
            tolerated = _TOLERATED_SILENCE if reading.reason == UNREACHABLE else _TOLERATED_SECONDS
            if now - self.failing_since < tolerated:
                return
        else:
            self.failing_since = None
        self.deliver(self, reading)


class Cluster:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.admin = Admin(connection)
        self.reader = Reader(self.admin)
        self.watches: frozenset[Watch] = frozenset()  # Replaced whole, so the thread needs no lock.
        self.closed = False
        self.wake = threading.Event()
        threading.Thread(target=self._run, name="kafka-watcher", daemon=True).start()

    def _run(self) -> None:
        due = time.monotonic() + ROUND_SECONDS
        while not self.closed:
            self.wake.wait(due - time.monotonic())
            self.wake.clear()
            if time.monotonic() >= due:
                crowded = len(self.watches) > _MANY_WATCHES
                due = time.monotonic() + (_CROWDED_ROUND_SECONDS if crowded else ROUND_SECONDS)
                self._read(self.watches)
            else:
                self._read([watch for watch in self.watches if watch.new])
        del self.reader, self.admin  # Closing a client can block, so it happens on this thread.

    def _read(self, watches: Collection[Watch]) -> None:
        queries = {watch.query for watch in watches}
        try:
            readings = self.reader.read(queries)
        except Exception as error:
            log.exception("Reading %s failed", ",".join(self.connection.brokers))
            fault = Fault(
                "KafkaError", f"Reading Kafka raised {type(error).__name__}; see the operator's log."
            )
            readings = dict.fromkeys(queries, fault)
        for watch in self.watches.intersection(watches):
            watch.report(readings[watch.query], time.monotonic())


class Watcher:
    """Not thread-safe: call it from one thread."""

    def __init__(self) -> None:
        self._clusters: dict[Connection, Cluster] = {}

    def watch(
        self, connection: Connection, query: GroupQuery, deliver: Callable[[Watch, Reading], None]
    ) -> Watch:
        if connection not in self._clusters:
            self._clusters[connection] = Cluster(connection)
        watch = Watch(self._clusters[connection], query, deliver)
        watch.cluster.watches |= {watch}
        watch.cluster.wake.set()
        return watch

    def cancel(self, watch: Watch) -> None:
        watch.cluster.watches -= {watch}
        if not watch.cluster.watches:
            self._clusters.pop(watch.cluster.connection).closed = True
