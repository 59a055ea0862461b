"""Finds whatever else sets a Deployment's size. Two scalers would rebalance the group without end."""

from math import inf

from kafkalistener.controller.kube import Body
from kafkalistener.snapshots.faults import Fault

_REPEATED_WITHIN = 600
_TRUCE_SECONDS = 3600


def contested(cause: str) -> Fault:
    return Fault(
        "ReplicasContested", f"{cause} Until then this listener only reports the size it would choose."
    )


def autoscaler_of(deployment: str, autoscalers: list[Body]) -> Fault | None:
    for autoscaler in autoscalers:
        target, metadata = autoscaler["spec"]["scaleTargetRef"], autoscaler["metadata"]
        if (target["kind"], target["name"]) == ("Deployment", deployment):
            # KEDA would make its autoscaler anew.
            maker = next(
                (each for each in metadata.get("ownerReferences", ()) if each.get("controller")), None
            )
            rival = (
                f"{maker['kind']} {maker['name']}" if maker else f"HorizontalPodAutoscaler {metadata['name']}"
            )
            return contested(f"{rival} scales the Deployment. Delete it, or set scaling.mode: Observe.")
    return None


def size_manager(deployment: Body) -> str:
    """Who last set `spec.replicas`."""
    entries = deployment["metadata"].get("managedFields", ())
    managers = (
        each["manager"] for each in entries if "f:replicas" in each.get("fieldsV1", {}).get("f:spec", {})
    )
    return next(managers, "another client")


class Overwrites:
    """One overwritten size is somebody's `kubectl scale`. Two in a row are a controller's self-heal."""

    def __init__(self) -> None:
        self._ours: int | None = None
        self._last = -inf
        self._rival: str | None = None

    def wrote(self, replicas: int) -> None:
        self._ours = replicas

    def observe(self, replicas: int, manager: str, now: float) -> Fault | None:
        if self._ours not in (None, replicas):
            self._rival = manager if now - self._last < _REPEATED_WITHIN else None
            self._ours, self._last = None, now
        if self._rival != manager or now - self._last > _TRUCE_SECONDS:
            self._rival = None
            return None
        return contested(
            f"{manager[:128]} keeps setting the Deployment's replicas back. Remove replicas from its "
            "manifest, or have it ignore that field; then edit this listener's spec, or wait up to an hour."
        )
