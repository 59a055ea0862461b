"""Writes a listener's status and events."""

import logging
import time
from math import inf

from kafkalistener.api.status import Status
from kafkalistener.controller.events import Event, events_between
from kafkalistener.controller.kube import EVENT, LISTENER, ApiError, Kube
from kafkalistener.controller.names import Owner
from kafkalistener.controller.report import Report
from kafkalistener.controller.status import build_status, worth_writing

log = logging.getLogger(__name__)


class Reporter:
    def __init__(self, kube: Kube, owner: Owner, status: Status) -> None:
        self._kube = kube
        self._owner = owner
        self._written_at = -inf
        self.status = status
        """As the API server has it."""

    async def report(self, report: Report) -> None:
        before, status = self.status, build_status(report, self.status)
        age = time.monotonic() - self._written_at
        if worth_writing(before, status, age=age, target_delay=report.facts.target_delay):
            await self._write(status)
            concurrency = report.listener.spec.concurrency if report.listener else 0
            for event in events_between(before, status, concurrency):
                await self._post(event)

    async def _write(self, status: Status) -> None:
        body = {"metadata": self._owner._asdict(), "status": status.written()}
        await self._kube.apply(LISTENER, body, "status")
        self.status, self._written_at = status, time.monotonic()

    async def _post(self, event: Event) -> None:
        extra = {"listener": str(self._owner)}
        level = logging.WARNING if event.warning else logging.INFO
        log.log(level, "%s: %s", event.reason, event.message, extra=extra)
        try:
            await self._kube.create(EVENT, event.body(self._owner, time.time()))
        except ApiError as error:
            log.warning("The event was refused: %s", error, extra=extra)
