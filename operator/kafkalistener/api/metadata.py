"""What the API server asks of any object's metadata."""

import re
from collections.abc import Iterator
from typing import Any

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAME = rf"(?=.{{1,253}}$){_LABEL}(\.{_LABEL})*"
_WORD = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_FIELDS = {
    *("name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"),
    *("uid", "resourceVersion", "generation", "managedFields", "selfLink", "creationTimestamp"),
    *("deletionTimestamp", "deletionGracePeriodSeconds"),
}


def _fits(pattern: str, value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(pattern, value))


def is_name(value: object) -> bool:
    return _fits(_NAME, value)


def _is_key(key: str) -> bool:
    prefix, slash, word = key.rpartition("/")
    return _fits(_WORD, word) and (not slash or is_name(prefix))


def problems(metadata: dict[str, Any]) -> Iterator[str]:
    yield from (f"metadata.{field}: unknown field" for field in sorted(metadata.keys() - _FIELDS))
    if metadata.get("namespace") not in (None, "") and not _fits(
        f"(?=.{{1,63}}$){_LABEL}", metadata["namespace"]
    ):
        yield "metadata.namespace must be up to 63 lower-case letters, digits and '-'"
    for field in ("labels", "annotations"):
        if not isinstance(entries := {} if metadata.get(field) is None else metadata[field], dict):
            yield f"metadata.{field} must be a mapping"
            continue
        for key, value in entries.items():
            if not _is_key(key if field == "labels" else key.lower()):
                yield f"metadata.{field}: {key!r} is not a valid key, as example.com/name is"
            elif not isinstance(value, str | None):
                yield f"metadata.{field}.{key} must be text; put it in quotes"
            elif field == "labels" and value and not _fits(_WORD, value):
                yield f"metadata.labels.{key} must be up to 63 letters and digits, with -, _ or . inside"
