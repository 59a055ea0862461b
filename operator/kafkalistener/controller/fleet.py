"""Runs one reconciler for each listener that the watches show."""

import asyncio
import logging

from aiohttp import ClientError

from kafkalistener.controller.access import Access
from kafkalistener.controller.cache import SELECTORS, Cache
from kafkalistener.controller.claims import Claims
from kafkalistener.controller.feed import Feed
from kafkalistener.controller.kube import LISTENER, ApiError, Body, Kind, Kube
from kafkalistener.controller.names import Owner
from kafkalistener.controller.objects import ListenerObject, holds_finalizer, read_status
from kafkalistener.controller.reconciler import Reconciler
from kafkalistener.controller.reference import ReferencedWorkload
from kafkalistener.controller.report import Report
from kafkalistener.controller.tenancy import Tenancy
from kafkalistener.controller.workload import Workload
from kafkalistener.kafka.watcher import Watcher

_SWEEP_SECONDS = 120
_RETRY_SECONDS = 5
log = logging.getLogger(__name__)


class Fleet:
    def __init__(self, kube: Kube, stock_image: str, tenancy: Tenancy) -> None:
        self._tenancy = tenancy
        self.reconcilers: dict[str, Reconciler] = {}
        self.synced = asyncio.Event()
        """Set once the cache holds all that existed at the start. Until then pods would seem missing."""
        self._kube = kube
        self._stock_image = stock_image
        self._cache = Cache()
        self._claims = Claims()
        self._watcher = Watcher()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def on_event(self, kind: Kind, body: Body, *, deleted: bool) -> None:
        metadata = body["metadata"]
        uid = metadata["uid"]
        if deleted or (kind == LISTENER and "deletionTimestamp" in metadata and not holds_finalizer(body)):
            self._forget(kind, uid)
            return
        family = self._cache.put(kind, body)
        if kind != LISTENER:
            return
        owner = Owner(metadata["namespace"], metadata["name"], uid)
        self._claims.put(owner, body)
        if (reconciler := self.reconcilers.get(uid)) is None:
            wanted, status = ListenerObject.read(body), read_status(body)
            access = Access(self._kube, self._tenancy)
            feed = Feed(self._watcher, access, family.changed.set)
            workload = (
                ReferencedWorkload(self._kube, owner, wanted.workload_ref, self._claims)
                if wanted.workload_ref
                else Workload(self._kube, owner, family, self._stock_image, access)
            )
            self.reconcilers[uid] = reconciler = Reconciler(
                self._kube, feed, workload, owner, family, wanted, status
            )
            self._tasks[uid] = asyncio.create_task(self._run(reconciler), name=str(owner))
        elif not reconciler.wanted.is_current(body):
            reconciler.wanted = ListenerObject.read(body)
            family.changed.set()

    def reports(self) -> dict[tuple[str, str], Report]:
        """Safe on any thread."""
        latest = (reconciler.report for reconciler in list(self.reconcilers.values()))
        return {(report.owner.namespace, report.owner.name): report for report in latest if report}

    async def keep_in_sync(self) -> None:
        """kopf reports neither the end of its first listing nor what was deleted while a watch was broken."""
        while True:
            try:
                listed = {kind: await self._sweep(kind) for kind in SELECTORS}
            except (ApiError, ClientError, TimeoutError) as error:
                log.warning("Listing failed, and will be retried: %r", error)
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            if self.synced.is_set() or await self._arrive(listed):
                self.synced.set()
                await asyncio.sleep(_SWEEP_SECONDS)

    async def _sweep(self, kind: Kind) -> set[str]:
        known = self._cache.uids(kind)
        listed = await self._kube.uids(kind, SELECTORS[kind])
        for uid in known - listed:
            self._forget(kind, uid)
        return listed

    async def _arrive(self, listed: dict[Kind, set[str]]) -> bool:
        """Waits for the watches to show these objects. False if they do not, as when one is deleted first."""
        for _ in range(_RETRY_SECONDS * 10):
            listed = {kind: uids - self._cache.uids(kind) for kind, uids in listed.items()}
            if not any(listed.values()):
                return True
            await asyncio.sleep(0.1)
        return False

    async def _run(self, reconciler: Reconciler) -> None:
        await self.synced.wait()
        await reconciler.run()

    def _forget(self, kind: Kind, uid: str) -> None:
        self._cache.forget(kind, uid)
        self._claims.forget(uid)
        if self.reconcilers.pop(uid, None):
            self._tasks.pop(uid).cancel()
