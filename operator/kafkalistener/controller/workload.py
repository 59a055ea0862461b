"""Keeps a listener's Deployment and budget as they should be."""

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.access import Access
from kafkalistener.controller.budget import Budget
from kafkalistener.controller.cache import Family
from kafkalistener.controller.child import Child
from kafkalistener.controller.deployment import Deployment
from kafkalistener.controller.handler_files import HandlerFiles
from kafkalistener.controller.kube import BUDGET, DEPLOYMENT, Kube
from kafkalistener.controller.names import LISTENER_LABEL, Owner, label_value
from kafkalistener.controller.objects import ListenerObject
from kafkalistener.controller.revision import Revision, build_revision, inputs_digest
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.workload import Rollout


class Workload:
    hands_off = False

    def __init__(self, kube: Kube, owner: Owner, family: Family, stock_image: str, access: Access) -> None:
        self._access = access
        self._owner = owner
        self._stock_image = stock_image
        self._files = HandlerFiles(kube)
        self._deployment = Child(kube, DEPLOYMENT, owner, family)
        self._budget = Child(kube, BUDGET, owner, family)
        self._applied: Revision | None = None
        self._built_from: tuple[Listener, str | None, str | None] | None = None
        self.selector = f"{LISTENER_LABEL}={label_value(owner.name)}"
        self.replicas = 0
        self.revision: str | None = None
        """Of the pods that the spec asks for, if the Deployment has been given it."""
        self.obstacle: Fault | None = None

    def resume(self, replicas: int | None) -> None:
        """Takes up an earlier operator's work. The Deployment's size may have been edited meanwhile."""
        if live := self._deployment.live:
            self._applied = live.revision
        self.replicas = replicas if replicas is not None else self.rollout.replicas if self.rollout else 0

    @property
    def rollout(self) -> Rollout | None:
        live = self._deployment.live
        return live.rollout if live else None

    async def refresh(self, listener: Listener, wanted: ListenerObject) -> None:
        """The watch keeps our own objects fresh."""

    async def apply(self, listener: Listener, replicas: int, *, hold_pods: bool) -> None:
        """If something stands in the way, the pods that run are kept, and still scaled and repaired."""
        revision = obstacle = None
        try:
            if not (hold_pods and self._applied):
                revision = await self._apply_spec(listener, replicas)
        except FaultError as error:
            obstacle = error.fault
        try:
            if self._applied:
                await self._apply_revision(self._applied, replicas)
                await self._budget.apply(Budget(self._owner))
        except FaultError as error:
            obstacle = obstacle or error.fault
        self.revision, self.obstacle = revision, obstacle

    async def _apply_spec(self, listener: Listener, replicas: int) -> str:
        sources = (listener, await self._files.digest(listener), await self._access.fingerprint(listener))
        revision = self._applied
        if not revision or (sources != self._built_from and revision.inputs != inputs_digest(*sources)):
            revision = build_revision(listener, self._stock_image, *sources[1:])
        await self._apply_revision(revision, replicas)
        self._built_from = sources
        return revision.id

    async def _apply_revision(self, revision: Revision, replicas: int) -> None:
        await self._deployment.apply(Deployment(self._owner, revision, replicas, self._recreate(revision)))
        self._applied, self.replicas = revision, replicas

    def _recreate(self, revision: Revision) -> bool:
        """Whether the old pods have to stop first. That lasts until the first new one exists."""
        if self._applied and self._applied.sharing != revision.sharing:
            return True
        live, rollout = self._deployment.live, self.rollout
        return bool(live and live.recreate and rollout and not (rollout.observed and rollout.updated))
