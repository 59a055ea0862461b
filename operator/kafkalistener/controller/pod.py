"""Builds a listener's pod template."""

from contextlib import suppress
from typing import Any

import msgspec
from kubernetes.utils.quantity import parse_quantity

from kafkalistener.api import GROUP
from kafkalistener.api.resolve import Listener
from kafkalistener.controller import names
from kafkalistener.controller.environment import external_variables
from kafkalistener.controller.kube import Body
from kafkalistener.controller.merge import entries, invalid, merge
from kafkalistener.snapshots import mounts
from kafkalistener.snapshots.settings import METRICS_PORT, POD_NAME_VARIABLE, SETTINGS_VARIABLE

APP = "app"
CONSUMER = "consumer"
_USER = 10001
_HANDLER_DIRECTORY = "/handler"
_HANDLER_ANNOTATION = f"{GROUP}/handler"
_SECRETS_ANNOTATION = f"{GROUP}/secrets"
_SECRETS_VOLUME = "kafka-secrets"
_CLEANED_VOLUME = "kafka-credentials"
_REQUESTS = {"cpu": "50m", "memory": "128Mi"}


def pod_template(
    listener: Listener, stock_image: str, handler_digest: str | None, secrets_digest: str | None = None
) -> Body:
    """Raises FaultError if the listener's `template` cannot be merged."""
    theirs = listener.spec.template or {}
    ours = _ours(listener, stock_image, handler_digest, _grace_seconds(listener, theirs))
    if listener.secret_keys:
        _mount_secrets(ours, listener, secrets_digest)
    template = merge(ours, theirs)
    _check_protected(ours, template)
    pod = template["spec"]
    for container in pod["containers"][: len(ours["spec"]["containers"])]:
        _fit_requests(container)
    if listener.settings.http:
        _make_app_a_sidecar(pod)
    if listener.secret_keys and listener.kind.own_consumer:
        _add_cleaner(pod, listener, stock_image)
    return template


def _grace_seconds(listener: Listener, theirs: Body) -> int:
    default = {"spec": {"terminationGracePeriodSeconds": int(listener.settings.grace_seconds)}}
    seconds = merge(default, theirs)["spec"]["terminationGracePeriodSeconds"]
    if type(seconds) is not int or seconds < 1:
        raise invalid("template.spec.terminationGracePeriodSeconds must be a whole number, at least 1.")
    return seconds


def _ours(listener: Listener, stock_image: str, handler_digest: str | None, grace_seconds: int) -> Body:
    spec = listener.spec
    app = _container(APP, spec.image or stock_image)
    consumer = _container(CONSUMER, stock_image) if listener.settings.http else app
    if listener.kind.own_consumer:
        app["env"] = [_variable(name, value) for name, value in external_variables(listener).items()]
    else:
        consumer |= _consumer(listener, grace_seconds)
    annotations = {"kubectl.kubernetes.io/default-container": APP, names.LISTENER_LABEL: listener.name}
    volumes: list[Body] = [{"name": "tmp", "emptyDir": {}}]
    if spec.handler and spec.handler.config_map:
        annotations[_HANDLER_ANNOTATION] = handler_digest or ""
        volumes.append({"name": "handler", "configMap": {"name": spec.handler.config_map}})
        app["volumeMounts"].append({"name": "handler", "mountPath": _HANDLER_DIRECTORY, "readOnly": True})
        app["workingDir"] = _HANDLER_DIRECTORY
    return {
        "metadata": {"labels": names.labels(listener.name), "annotations": annotations},
        "spec": {
            "automountServiceAccountToken": False,
            # A Service named kafka would otherwise set KAFKA_PORT and the like in every container.
            "enableServiceLinks": False,
            "terminationGracePeriodSeconds": grace_seconds,
            "securityContext": {
                "runAsNonRoot": True,
                "runAsUser": _USER,
                "runAsGroup": _USER,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [app] if consumer is app else [consumer, app],
            "volumes": volumes,
        },
    }


def _mount_secrets(template: Body, listener: Listener, secrets_digest: str | None) -> None:
    """Only the named keys, and only for the container that talks to Kafka."""
    template["metadata"]["annotations"][_SECRETS_ANNOTATION] = secrets_digest or ""
    pod = template["spec"]
    sources = [
        {"secret": {"name": key.name, "items": [{"key": key.key, "path": credential.file_name}]}}
        for credential, key in listener.secret_keys.items()
    ]
    pod["volumes"].append({"name": _SECRETS_VOLUME, "projected": {"sources": sources}})
    mount = {"name": _SECRETS_VOLUME, "mountPath": mounts.SECRETS}
    if listener.kind.own_consumer:
        pod["volumes"].append({"name": _CLEANED_VOLUME, "emptyDir": {"medium": "Memory"}})
        mount = {"name": _CLEANED_VOLUME, "mountPath": mounts.CLEANED}
    pod["containers"][0]["volumeMounts"].append(mount | {"readOnly": True})


def _add_cleaner(pod: Body, listener: Listener, stock_image: str) -> None:
    cleaner = _container("credentials", stock_image) | {
        "command": ["python", "-m", "kafkalistener.cli.external"],
        "env": [
            _variable(mounts.SECURITY_VARIABLE, msgspec.json.encode(listener.settings.security).decode())
        ],
        # The app's, so that the pod asks for no more than before and meets the same quotas.
        "resources": pod["containers"][0]["resources"],
        "volumeMounts": [
            {"name": _SECRETS_VOLUME, "mountPath": mounts.SECRETS, "readOnly": True},
            {"name": _CLEANED_VOLUME, "mountPath": mounts.CLEANED},
        ],
    }
    pod["initContainers"] = [cleaner, *_init_containers(pod)]


def _init_containers(pod: Body) -> list[Body]:
    return entries(pod.get("initContainers", []), "template.spec.initContainers")


def _container(name: str, image: str) -> Body:
    return {
        "name": name,
        "image": image,
        "resources": {"requests": dict(_REQUESTS)},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }


def _variable(name: str, text: str) -> Body:
    """The kubelet would expand $(NAME), and turn $$ into $."""
    return {"name": name, "value": text.replace("$", "$$")}


def _consumer(listener: Listener, grace_seconds: int) -> Body:
    settings = msgspec.structs.replace(listener.settings, grace_seconds=float(grace_seconds))
    return {
        "command": ["kafkalistener-pod"],
        "env": [
            _variable(SETTINGS_VARIABLE, settings.encode()),
            {"name": POD_NAME_VARIABLE, "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
        ],
        "ports": [{"name": "metrics", "containerPort": METRICS_PORT}],
        "startupProbe": _probe("/live", period=1, failures=300),
        "readinessProbe": _probe("/ready", period=2, failures=3),
        "livenessProbe": _probe("/live", period=10, failures=6),
    }


def _probe(path: str, *, period: int, failures: int) -> Body:
    return {
        "httpGet": {"path": path, "port": METRICS_PORT},
        "periodSeconds": period,
        "timeoutSeconds": 5,
        "failureThreshold": failures,
    }


def _make_app_a_sidecar(pod: Body) -> None:
    """A native sidecar starts before the consumer and stops after it, so it outlives the last call."""
    app = pod["containers"].pop(1) | {"restartPolicy": "Always"}
    pod["initContainers"] = [*_init_containers(pod), app]


def _protected(template: Body, ours: Body) -> dict[str, Any]:
    """The parts that the operator relies on or that another field sets, by what to say if they change."""
    metadata, spec = template["metadata"], template["spec"]
    consumer, our_consumer = spec["containers"][0], ours["spec"]["containers"][0]

    def find(within: list[Body], key: str, value: str) -> Body:
        return next(entry for entry in within if entry.get(key) == value)

    parts = {
        f"the label {names.LISTENER_LABEL}, which selects the pods": metadata["labels"][names.LISTENER_LABEL],
        f"annotations under {GROUP}/, which are the operator's": {
            name: value for name, value in metadata["annotations"].items() if name.startswith(f"{GROUP}/")
        },
        f"the image of {APP}; use spec.image": find(spec["containers"], "name", APP)["image"],
    }
    if "ports" in our_consumer:
        parts[f"the port metrics, which is always {METRICS_PORT}"] = consumer["ports"][0]["containerPort"]
    for variable in (each["name"] for each in our_consumer["env"]):
        parts[f"{variable}, which comes from the spec"] = find(consumer["env"], "name", variable)
    if _HANDLER_ANNOTATION in ours["metadata"]["annotations"]:
        parts[f"workingDir, the volume handler or {_HANDLER_DIRECTORY} beside handler.configMap"] = (
            consumer.get("workingDir"),
            find(spec["volumes"], "name", "handler"),
            find(consumer["volumeMounts"], "mountPath", _HANDLER_DIRECTORY),
        )
    for volume in (each["name"] for each in ours["spec"]["volumes"]):
        if volume in (_SECRETS_VOLUME, _CLEANED_VOLUME):
            parts[f"the volume {volume}, which comes from tls and sasl"] = find(
                spec["volumes"], "name", volume
            )
    for path in (each["mountPath"] for each in our_consumer["volumeMounts"]):
        if path in (mounts.SECRETS, mounts.CLEANED):
            parts[f"{path}, which comes from tls and sasl"] = find(
                consumer["volumeMounts"], "mountPath", path
            )
    return parts


def _check_protected(ours: Body, merged: Body) -> None:
    after = _protected(merged, ours)
    for what, value in _protected(ours, ours).items():
        if after[what] != value:
            raise invalid(f"template cannot set {what}.")
    for container in merged["spec"]["containers"]:
        if not container.get("image"):
            raise invalid(
                f"template's container {container.get('name')!r} has no image. "
                f"To change the container that runs your code, name it {APP}."
            )


def _fit_requests(container: Body) -> None:
    """A limit below our default request would make the pod invalid."""
    resources = container["resources"]
    for name, request in _REQUESTS.items():
        with suppress(KeyError, TypeError, ValueError):  # No limit, or one for the API server to refuse.
            limit = resources["limits"][name]
            if resources["requests"][name] == request and parse_quantity(limit) < parse_quantity(request):
                resources["requests"][name] = limit
