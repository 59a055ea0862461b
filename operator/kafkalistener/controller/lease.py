"""Elects the one replica that acts.

No clock is compared with another: a standby times how long the Lease has stood still, and the leader counts
from before it sent its last renewal. So the leader's term ends before a standby can begin one.
"""

import asyncio
import logging
import time
from datetime import UTC, datetime
from math import inf

from kafkalistener.controller.kube import LEASE, REQUEST_ERRORS, Body, Kube

_LEASE_SECONDS = 13
_TERM_SECONDS = 10
_RENEW_SECONDS = 2
_RETRY_SECONDS = 0.5
_REQUEST_SECONDS = 5
log = logging.getLogger(__name__)


class LeaseLost(Exception):
    pass


class Lease:
    def __init__(self, kube: Kube, namespace: str, name: str, identity: str) -> None:
        """A Lease that names `identity` is taken at once, so no two living processes may share one."""
        self._kube = kube
        self._metadata = {"namespace": namespace, "name": name}
        self._identity = identity
        self._term_ends = -inf
        self._seen: tuple[str, float] | None = None
        self._written: Body | None = None
        self.reachable: bool | None = None

    @property
    def held(self) -> bool:
        return time.monotonic() < self._term_ends

    async def acquire(self) -> None:
        """Waits for as long as it takes, through outages of the API server too."""
        while not await self._try():  # noqa: ASYNC110
            await asyncio.sleep(_RETRY_SECONDS)

    async def keep(self) -> None:
        """Raises LeaseLost when the term ends."""
        while self.held:
            due = time.monotonic() + _RENEW_SECONDS
            renewed = await self._try()
            await asyncio.sleep(due - time.monotonic() if renewed else _RETRY_SECONDS)
        raise LeaseLost(f"The Lease was not renewed for {_TERM_SECONDS} s, so another replica may lead.")

    async def release(self) -> None:
        """Lets a standby take over at once."""
        held, self._term_ends = self.held, -inf
        if not held:
            return
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                lease = await self._kube.get(LEASE, **self._metadata)
                if lease and lease["spec"].get("holderIdentity") == self._identity:
                    await self._kube.patch(LEASE, lease, {"spec": {"holderIdentity": None}})
        except REQUEST_ERRORS as error:
            log.warning("The Lease could not be released, and will run out: %r", error)

    async def _try(self) -> bool:
        began = time.monotonic()
        lease, self._written = self._written, None  # With that in hand, a renewal is one request.
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                lease = lease or await self._kube.get(LEASE, **self._metadata)
                if lease and not self._may_take(lease):
                    self._term_ends, self.reachable = -inf, True
                    return False
                await self._write(lease)
        except REQUEST_ERRORS as error:
            if self.reachable is not False:  # Once for each outage.
                log.warning("The Lease cannot be read or written, and will be retried: %r", error)
            self.reachable = False
            return False
        self._term_ends, self.reachable = began + _TERM_SECONDS, True
        return True

    def _may_take(self, lease: Body) -> bool:
        spec, version = lease["spec"], lease["metadata"]["resourceVersion"]
        if spec.get("holderIdentity") in (None, "", self._identity):
            return True
        if not self._seen or self._seen[0] != version:
            self._seen = version, time.monotonic()
        return time.monotonic() - self._seen[1] > _LEASE_SECONDS

    async def _write(self, lease: Body | None) -> None:
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        spec = {"holderIdentity": self._identity, "leaseDurationSeconds": _LEASE_SECONDS, "renewTime": now}
        if lease is None:
            await self._kube.create(LEASE, {"metadata": self._metadata, "spec": spec})
        else:
            self._written = await self._kube.patch(LEASE, lease, {"spec": spec})
