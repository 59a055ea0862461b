"""Merges a user's pod template over ours, much as `kubectl patch` would."""

from typing import Any

from kafkalistener.controller.kube import Body
from kafkalistener.snapshots.faults import Fault, FaultError

_MERGED_BY = {"containers": "name", "ports": "name"}
# Merging these would leave two sources in one entry, such as a value beside a valueFrom.
_REPLACED_BY = {"env": "name", "volumes": "name", "volumeMounts": "mountPath"}
_PROBES = ("startupProbe", "readinessProbe", "livenessProbe")
_PROBE_HANDLERS = {"exec", "grpc", "httpGet", "tcpSocket"}

INVALID_TEMPLATE = "InvalidTemplate"


def invalid(message: str) -> FaultError:
    return FaultError(Fault(INVALID_TEMPLATE, message))


def merge(ours: Body, theirs: Any, path: str = "template") -> Body:
    if not isinstance(theirs, dict):
        raise invalid(f"{path} must be a mapping.")
    merged = dict(ours)
    for field, value in theirs.items():
        if value is not None:
            merged[field] = _merge_field(field, ours.get(field), value, f"{path}.{field}")
    return merged


def entries(value: Any, path: str) -> list[Body]:
    if not (isinstance(value, list) and all(isinstance(entry, dict) for entry in value)):
        raise invalid(f"{path} must be a list of mappings.")
    return value


def _merge_field(field: str, ours: Any, theirs: Any, path: str) -> Any:
    if isinstance(ours, list) and (field in _MERGED_BY or field in _REPLACED_BY):
        return _merge_list(field, ours, entries(theirs, path), path)
    if not isinstance(ours, dict):
        return theirs
    if field in _PROBES and isinstance(theirs, dict) and _PROBE_HANDLERS & theirs.keys():
        ours = {name: value for name, value in ours.items() if name not in _PROBE_HANDLERS}
    return merge(ours, theirs, path)


def _merge_list(field: str, ours: list[Body], theirs: list[Body], path: str) -> list[Body]:
    key = (_MERGED_BY | _REPLACED_BY)[field]
    merged = list(ours)
    for entry in theirs:
        index = next((i for i, each in enumerate(ours) if each[key] == entry.get(key)), None)
        if index is None:
            merged.append(entry)
        elif field in _REPLACED_BY:
            merged[index] = entry
        else:
            merged[index] = merge(merged[index], entry, f"{path}[{entry[key]}]")
    return merged
