"""What the probes and Prometheus see of this replica. They ask on a thread of their own."""

import asyncio
import logging
import time
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from kafkalistener.controller.fleet import Fleet
from kafkalistener.controller.lease import Lease

_LONGEST_SILENCE = 30
_NOTABLE_DELAY = 1
log = logging.getLogger(__name__)


class Vitals(Collector):
    def __init__(self, fleet: Fleet, lease: Lease | None) -> None:
        self._fleet = fleet
        self._lease = lease
        self._last_beat = time.monotonic()
        self._beat()

    def live(self) -> bool:
        """Whether the event loop turns."""
        return time.monotonic() - self._last_beat < _LONGEST_SILENCE

    def ready(self) -> bool:
        """A standby is ready when it could take over."""
        if self._lease and not self._lease.held:
            return bool(self._lease.reachable)
        return self._fleet.synced.is_set()

    def collect(self) -> Iterator[Metric]:
        leads = not self._lease or self._lease.held
        yield GaugeMetricFamily(
            "kafkalistener_leader", "1 for the replica that acts, 0 for a standby.", leads
        )
        reported = len(self._fleet.reports())
        listeners = GaugeMetricFamily(
            "kafkalistener_listeners", "Listeners, by whether they have been judged yet.", labels=["judged"]
        )
        listeners.add_metric(["true"], reported)
        listeners.add_metric(["false"], max(len(self._fleet.reconcilers) - reported, 0))
        yield listeners

    def _beat(self) -> None:
        if (late := time.monotonic() - self._last_beat - 1) > _NOTABLE_DELAY:
            log.warning("The operator stood still for %.1f s. It may be short of CPU.", late)
        self._last_beat = time.monotonic()
        asyncio.get_running_loop().call_later(1, self._beat)
