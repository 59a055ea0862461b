"""Reads a pod's status into a snapshot."""

from datetime import datetime

from kafkalistener.controller.kube import Body
from kafkalistener.controller.names import REVISION_ANNOTATION
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.workload import Exit, PodSnapshot

_NO_IMAGE = {"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}
_BAD_CONFIG = {"CreateContainerConfigError", "CreateContainerError"}


def pod_snapshot(pod: Body) -> PodSnapshot:
    metadata, status = pod["metadata"], pod.get("status", {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    containers = [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]
    crashes = {each["name"]: crash for each in containers if (crash := _crash(each, conditions))}
    faults = (_fault(each, crashes.get(each["name"])) for each in containers)
    starts = [_started(each) for each in status.get("containerStatuses", ())]
    ended = status.get("phase") in ("Failed", "Succeeded")  # An evicted pod stays behind so.
    exits = (exit for each in containers if (exit := _exit(each)))
    return PodSnapshot(
        name=metadata["name"],
        revision=metadata.get("annotations", {}).get(REVISION_ANNOTATION),
        terminating="deletionTimestamp" in metadata or ended,
        running_since=_seconds(max(starts)) if starts and all(starts) else None,
        crashing=bool(crashes),
        fault=next(filter(None, faults), None),
        waiting_for=_waiting_for(conditions, crashes),
        last_exit=max(exits, key=lambda exit: exit.time, default=None),
        eviction=_eviction(status, conditions),
        ended=ended,
    )


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _exit(container: Body) -> Exit | None:
    state, started = container.get("state", {}), _started(container)
    last = state.get("terminated") or container.get("lastState", {}).get("terminated")
    # An init container that has done its work counts as ready.
    if not last or not last.get("finishedAt") or ("terminated" in state and container.get("ready")):
        return None
    time = _seconds(last["finishedAt"])
    return Exit(
        container=container["name"],
        code=last["exitCode"],
        time=time,
        ran_for=time - _seconds(last.get("startedAt") or last["finishedAt"]),
        number=container.get("restartCount", 0) + (0 if started else 1),
        out_of_memory=last.get("reason") == "OOMKilled",
        restarted=_seconds(started) if started else None,
    )


def _eviction(status: Body, conditions: dict[str, Body]) -> str | None:
    target = conditions.get("DisruptionTarget", {})
    if target.get("status") == "True":
        return str(target.get("reason"))
    return "TerminationByKubelet" if status.get("reason") == "Evicted" else None


def _started(container: Body) -> str:
    return str(container.get("state", {}).get("running", {}).get("startedAt") or "")


def _crash(container: Body, conditions: dict[str, Body]) -> Body | None:
    """How it last failed, unless it has been ready since. That holds still while a crash loop goes round."""
    ready_changed = conditions.get("ContainersReady", {}).get("lastTransitionTime") or ""
    if container.get("ready") or "" < _started(container) < ready_changed:
        return None
    ended = container.get("state", {}).get("terminated") or container.get("lastState", {}).get("terminated")
    return ended if ended and ended.get("exitCode") else None


def _fault(container: Body, crash: Body | None) -> Fault | None:
    name, waiting = container["name"], container.get("state", {}).get("waiting", {})
    if waiting.get("reason") in _NO_IMAGE:
        return Fault(
            "ImagePullFailed",
            f"Cannot pull {container.get('image')} for container {name}. Check it, and imagePullSecrets.",
        )
    if waiting.get("reason") in _BAD_CONFIG:
        return Fault("ContainerConfigError", f"Container {name} cannot be made: {waiting.get('message')}")
    if crash and crash.get("reason") == "StartError":
        return Fault("ContainerConfigError", f"Container {name} cannot start: {crash.get('message')}")
    return Fault.parse(crash.get("message", "")) if crash else None


def _waiting_for(conditions: dict[str, Body], crashes: dict[str, Body]) -> str | None:
    for name, crash in crashes.items():
        return f"Container {name} exited with code {crash['exitCode']} ({crash.get('reason')})."
    scheduled = conditions.get("PodScheduled", {})
    if scheduled.get("status") == "False":
        return f"A pod cannot be scheduled: {scheduled.get('message')}"
    return None
