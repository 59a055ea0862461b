"""Scales the Deployment that `workloadRef` names, and touches nothing else of it.

It lacks our label, so the watch does not show it. It is polled, and read again before each write.
"""

import time

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.claims import Claims
from kafkalistener.controller.finalizer import set_finalizer
from kafkalistener.controller.kube import AUTOSCALER, DEPLOYMENT, ApiError, Body, Kube
from kafkalistener.controller.names import Owner
from kafkalistener.controller.objects import ChildObject, ListenerObject
from kafkalistener.controller.rivals import Overwrites, autoscaler_of, contested, size_manager
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.workload import Rollout

_POLL_SECONDS = 5


class ReferencedWorkload:
    def __init__(self, kube: Kube, owner: Owner, name: str, claims: Claims) -> None:
        self._kube = kube
        self._owner = owner
        self._name = name
        self._claims = claims
        self._overwrites = Overwrites()
        self._generation: int | None = None
        self._due = 0.0
        self._observing = self._finalizer_held = False
        self.replicas = 0
        self.rollout: Rollout | None = None
        self.revision: str | None = None
        self.selector: str | None = None
        self.obstacle: Fault | None = None

    def resume(self, replicas: int | None) -> None:
        """The Deployment's own size counts, whoever set it."""

    @property
    def hands_off(self) -> bool:
        return self._observing or self.obstacle is not None

    async def refresh(self, listener: Listener, wanted: ListenerObject) -> None:
        self._observing, self._finalizer_held = listener.only_observes, wanted.finalizer_held
        if wanted.generation != self._generation:
            self._generation, self._overwrites, self._due = wanted.generation, Overwrites(), 0
        if time.monotonic() >= self._due:
            await self._read()

    async def apply(self, listener: Listener, replicas: int, *, hold_pods: bool) -> None:
        if not self.hands_off and replicas != self.replicas:
            await self._scale(replicas)
        at_zero = not self.hands_off and self.replicas == 0
        if self._finalizer_held and not at_zero:
            await self.release()
        elif at_zero and not self._finalizer_held:
            await set_finalizer(self._kube, self._owner, held=True)

    async def release(self) -> None:
        """Nothing else may wake the Deployment: an HPA, for one, leaves a size of zero alone."""
        deployment = await self._get()
        if deployment and deployment["spec"]["replicas"] == 0:
            await self._write(deployment, 1)
        await set_finalizer(self._kube, self._owner, held=False)

    async def _scale(self, replicas: int) -> None:
        decided_at = self.replicas
        if replicas == 0 and not await set_finalizer(self._kube, self._owner, held=True):
            return
        deployment = await self._read()
        if not deployment or self.hands_off or self.replicas != decided_at:
            return
        try:
            await self._write(deployment, replicas)
        except ApiError as error:
            if error.status not in (400, 403, 422):
                raise
            self.obstacle = Fault("ApplyRefused", f"The API server refuses the new size: {error.message}")

    async def _write(self, deployment: Body, replicas: int) -> None:
        await self._kube.patch(DEPLOYMENT, deployment, {"spec": {"replicas": replicas}}, "scale")
        self._overwrites.wrote(replicas)
        self.replicas, self._due = replicas, 0

    async def _get(self) -> Body | None:
        return await self._kube.get(DEPLOYMENT, self._owner.namespace, self._name)

    async def _read(self) -> Body | None:
        deployment = await self._get()
        if deployment:
            seen = ChildObject.read(deployment)
            labels = deployment["spec"]["selector"].get("matchLabels", {})
            self.obstacle = None if self._observing else await self._rival(deployment, seen)
            self.replicas, self.rollout, self.revision = (
                deployment["spec"]["replicas"],
                seen.rollout,
                seen.uid,
            )
            self.selector = ",".join(f"{name}={value}" for name, value in labels.items()) or None
        else:
            message = (
                f"The namespace has no Deployment {self._name}. Create it, or name another in a new listener."
            )
            self.obstacle, self._overwrites = Fault("WorkloadNotFound", message), Overwrites()
            self.replicas, self.rollout, self.revision = 0, None, None
        self._due = time.monotonic() + _POLL_SECONDS
        return deployment

    async def _rival(self, deployment: Body, seen: ChildObject) -> Fault | None:
        holder = seen.controller or self._claims.holder(self._owner.namespace, self._name)
        if holder and holder != self._owner:
            return contested(f"The listener {holder.name} scales the Deployment. Delete one of the two.")
        autoscalers = await self._kube.items(AUTOSCALER, self._owner.namespace)
        if fault := autoscaler_of(self._name, autoscalers):
            self._overwrites = Overwrites()  # Its steps are not to be held against the Deployment later.
            return fault
        replicas = deployment["spec"]["replicas"]
        return self._overwrites.observe(replicas, size_manager(deployment), time.monotonic())
