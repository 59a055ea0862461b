"""Keeps reading the groups that somebody is interested in.

Each cluster has one client and one thread, so its listeners share their requests and a dead broker holds up
only those that name it.
"""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from kafkalistener.kafka.reader import GroupQuery, Reader, Reading
from kafkalistener.snapshots.faults import Fault

ROUND_SECONDS = 2.0
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Watch:
    cluster: "Cluster"
    query: GroupQuery
    deliver: Callable[["Watch", Reading], None]
    """Called on the cluster's thread."""
    failed_rounds: int = 0


class Cluster:
    def __init__(self, brokers: tuple[str, ...]) -> None:
        self.brokers = brokers
        self.reader = Reader(brokers)
        self.watches: frozenset[Watch] = frozenset()  # Replaced whole, so the thread needs no lock.
        self.closed = False
        self.wake = threading.Event()
        threading.Thread(target=self._run, name="kafka-watcher", daemon=True).start()

    def _run(self) -> None:
        while not self.closed:
            self.wake.wait(ROUND_SECONDS)
            self.wake.clear()
            if watches := self.watches:
                self._read(watches)

    def _read(self, watches: frozenset[Watch]) -> None:
        queries = {watch.query for watch in watches}
        try:
            readings = self.reader.read(queries)
        except Exception as error:
            log.exception("Reading %s failed", ",".join(self.brokers))
            fault = Fault(
                "KafkaError", f"Reading Kafka raised {type(error).__name__}; see the operator's log."
            )
            readings = dict.fromkeys(queries, fault)
        for watch in watches:
            reading = readings[watch.query]
            watch.failed_rounds = watch.failed_rounds + 1 if isinstance(reading, Fault) else 0
            # One failed round is routine, while a leader or coordinator moves.
            if watch.failed_rounds != 1:
                watch.deliver(watch, reading)


class Watcher:
    """Not thread-safe: call it from one thread."""

    def __init__(self) -> None:
        self._clusters: dict[tuple[str, ...], Cluster] = {}

    def watch(
        self, brokers: tuple[str, ...], query: GroupQuery, deliver: Callable[[Watch, Reading], None]
    ) -> Watch:
        if brokers not in self._clusters:
            self._clusters[brokers] = Cluster(brokers)
        watch = Watch(self._clusters[brokers], query, deliver)
        watch.cluster.watches |= {watch}
        watch.cluster.wake.set()
        return watch

    def cancel(self, watch: Watch) -> None:
        watch.cluster.watches -= {watch}
        if not watch.cluster.watches:
            self._clusters.pop(watch.cluster.brokers).closed = True
