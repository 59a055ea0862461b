"""Runs one reconciler for each listener that the watches show."""

import asyncio
from functools import partial

from kafkalistener.api.resolve import Listener
from kafkalistener.api.status import Status
from kafkalistener.controller.access import Access
from kafkalistener.controller.cache import Cache, Family
from kafkalistener.controller.claims import Claims
from kafkalistener.controller.feed import Feed
from kafkalistener.controller.groups import GroupClaims
from kafkalistener.controller.kube import LISTENER, Body, Kind, Kube
from kafkalistener.controller.names import Owner
from kafkalistener.controller.objects import ListenerObject, holds_finalizer, read_status
from kafkalistener.controller.reconciler import Reconciler
from kafkalistener.controller.reference import ReferencedWorkload
from kafkalistener.controller.report import Report
from kafkalistener.controller.sweeper import Sweeper
from kafkalistener.controller.tenancy import Tenancy
from kafkalistener.controller.workload import Workload
from kafkalistener.kafka.watcher import Watcher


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
        self._groups = GroupClaims(namespaced=tenancy.namespaced_groups)
        self._watcher = Watcher()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Raises DeadWatch."""
        sweeper = Sweeper(self._kube, self._tenancy.namespaces, self._cache, self._forget)
        self._watcher.workers.start()
        try:
            await sweeper.await_first_listing()
            self._cache.starting = False
            self.synced.set()
            await sweeper.keep_checking()
        finally:
            for uid in list(self.reconcilers):
                self._stop(uid)
            self._watcher.stop()

    def on_event(self, kind: Kind, body: Body, *, deleted: bool) -> None:
        metadata = body["metadata"]
        uid = metadata["uid"]
        if deleted:
            self._forget(kind, uid)
            return
        family = self._cache.put(kind, body)
        if kind != LISTENER:
            return
        if "deletionTimestamp" in metadata and not holds_finalizer(body):
            self._stop(uid)
            return
        owner = Owner(metadata["namespace"], metadata["name"], uid)
        self._claims.put(owner, body)
        reconciler = self.reconcilers.get(uid)
        if reconciler and reconciler.wanted.is_current(body):
            return
        wanted, status = ListenerObject.read(body), read_status(body)
        if isinstance(wanted.listener, Listener):
            self._groups.put(owner, metadata["creationTimestamp"], wanted.listener, status)
        if reconciler:
            reconciler.wanted = wanted
            family.changed.set()
        else:
            self._start(owner, family, wanted, status)

    def _start(self, owner: Owner, family: Family, wanted: ListenerObject, status: Status) -> None:
        access = Access(self._kube, self._tenancy)
        feed = Feed(
            self._watcher,
            access,
            on_reading=family.changed.set,
            admit=partial(self._groups.refusal, owner),
            fence=self._kube.fence,
        )
        workload = (
            ReferencedWorkload(self._kube, owner, wanted.workload_ref, self._claims)
            if wanted.workload_ref
            else Workload(self._kube, owner, family, self._stock_image, access)
        )
        reconciler = self.reconcilers[owner.uid] = Reconciler(
            self._kube, feed, workload, owner, family, wanted, status
        )
        self._tasks[owner.uid] = asyncio.create_task(self._reconcile(reconciler), name=str(owner))

    def reports(self) -> dict[tuple[str, str], Report]:
        """Safe on any thread."""
        latest = (reconciler.report for reconciler in list(self.reconcilers.values()))
        return {(report.owner.namespace, report.owner.name): report for report in latest if report}

    async def _reconcile(self, reconciler: Reconciler) -> None:
        await self.synced.wait()
        await reconciler.run()

    def _forget(self, kind: Kind, uid: str) -> None:
        self._cache.forget(kind, uid)
        self._stop(uid)

    def _stop(self, uid: str) -> None:
        self._claims.forget(uid)
        self._groups.forget(uid)
        if self.reconcilers.pop(uid, None):
            self._tasks.pop(uid).cancel()
