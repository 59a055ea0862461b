"""What the operator keeps of each object that it watches. Whole bodies take several times the memory."""

from dataclasses import dataclass

from pydantic import ValidationError

from kafkalistener.api import GROUP, KIND, limits
from kafkalistener.api.alerts import Alerts
from kafkalistener.api.reset import PREVIEW_ANNOTATION, RESET_ANNOTATION, ResetRequest
from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.api.status import Status
from kafkalistener.controller import names
from kafkalistener.controller.deployment import APPLIED_ANNOTATION
from kafkalistener.controller.finalizer import FINALIZER
from kafkalistener.controller.kube import Body
from kafkalistener.controller.revision import Revision
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.workload import Rollout


@dataclass(frozen=True, slots=True)
class ListenerObject:
    generation: int
    listener: Listener | Fault
    workload_ref: str | None
    """Kept apart, so that a listener whose spec cannot be read can still be deleted."""
    finalizer_held: bool
    deleting: bool
    alerts: Alerts | None = None
    """Kept apart, so that the alert about a spec that cannot be read reaches its owners."""
    reset: ResetRequest | None = None
    reset_preview: ResetRequest | None = None

    @classmethod
    def read(cls, body: Body) -> ListenerObject:
        metadata = body["metadata"]
        listener: Listener | Fault
        try:
            listener = Listener(metadata["namespace"], metadata["name"], Spec.model_validate(body["spec"]))
        except ValidationError as error:
            fields = ", ".join(".".join(map(str, problem["loc"])) for problem in error.errors())
            message = f"This operator cannot read {fields}. Upgrade it to the version of the CRD."
            listener = Fault("UnknownField", message)
        else:
            listener = limits.exceeded(listener) or listener
        return cls(
            generation=metadata["generation"],
            listener=listener,
            workload_ref=body["spec"].get("workloadRef", {}).get("name"),
            finalizer_held=holds_finalizer(body),
            deleting="deletionTimestamp" in metadata,
            alerts=_alerts(body) if isinstance(listener, Fault) else listener.spec.alerts,
            reset=_request(body, RESET_ANNOTATION),
            reset_preview=_request(body, PREVIEW_ANNOTATION),
        )

    def is_current(self, body: Body) -> bool:
        """Deleting raises the generation too."""
        return (self.generation, self.finalizer_held, self.reset, self.reset_preview) == (
            body["metadata"]["generation"],
            holds_finalizer(body),
            _request(body, RESET_ANNOTATION),
            _request(body, PREVIEW_ANNOTATION),
        )


def _alerts(listener: Body) -> Alerts | None:
    try:
        return Alerts.model_validate(listener["spec"].get("alerts"))
    except ValidationError:
        return None


def _request(listener: Body, annotation: str) -> ResetRequest | None:
    metadata = listener["metadata"]
    request = ResetRequest.decode(metadata.get("annotations", {}).get(annotation))
    return request if request and request.uid == metadata["uid"] else None


def holds_finalizer(listener: Body) -> bool:
    return FINALIZER in listener["metadata"].get("finalizers", ())


def read_status(body: Body) -> Status:
    try:
        return Status.model_validate(body.get("status", {}))
    except ValidationError:
        return Status()


@dataclass(frozen=True, slots=True)
class ChildObject:
    """A Deployment or a budget, which may or may not be ours."""

    uid: str
    version: int
    controller: names.Owner | None
    """The listener that owns it."""
    deleting: bool
    state: tuple[str, int, str]
    """Changes with whatever the operator applies, and not with the status."""
    rollout: Rollout | None = None
    recreate: bool = False
    revision: Revision | None = None

    @classmethod
    def read(cls, body: Body) -> ChildObject:
        metadata, spec = body["metadata"], body["spec"]
        controllers = (
            names.Owner(metadata["namespace"], each["name"], each["uid"])
            for each in metadata.get("ownerReferences", ())
            if each.get("controller") and each["kind"] == KIND and each["apiVersion"].startswith(f"{GROUP}/")
        )
        return cls(
            uid=metadata["uid"],
            version=int(metadata["resourceVersion"]),
            controller=next(controllers, None),
            deleting="deletionTimestamp" in metadata,
            state=(metadata["uid"], metadata["generation"], names.digest(metadata.get("labels"))),
            rollout=_rollout(body) if "replicas" in spec else None,
            recreate=spec.get("strategy", {}).get("type") == "Recreate",
            revision=Revision.decode(metadata.get("annotations", {}).get(APPLIED_ANNOTATION, "")),
        )


def _rollout(deployment: Body) -> Rollout:
    status = deployment.get("status", {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    failure = conditions.get("ReplicaFailure", {})
    # The message starts with the name of the pod that was tried, which differs every time.
    cause = failure.get("message", "").split('" is ', 1)[-1]
    return Rollout(
        replicas=deployment["spec"]["replicas"],
        observed=status.get("observedGeneration") == deployment["metadata"]["generation"],
        existing=status.get("replicas", 0),
        updated=status.get("updatedReplicas", 0),
        ready=status.get("readyReplicas", 0),
        overdue=conditions.get("Progressing", {}).get("reason") == "ProgressDeadlineExceeded",
        fault=Fault("PodsRefused", f"The API server refuses the pods: {cause}")
        if failure.get("status") == "True"
        else None,
    )
