"""How a listener's objects are named, labelled and tied to it."""

import hashlib
import json
from typing import NamedTuple

from kafkalistener.api import GROUP
from kafkalistener.controller.kube import LISTENER, MANAGER, Body

LISTENER_LABEL = f"{GROUP}/listener"
REVISION_ANNOTATION = f"{GROUP}/revision"
_LONGEST_LABEL = 63
_LONGEST_DEPLOYMENT = 242  # Kubernetes 1.30 adds 11 for a ReplicaSet's name, and then refuses more than 253.


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def label_value(name: str) -> str:
    if len(name) <= _LONGEST_LABEL:
        return name
    suffix = f"-{digest(name)}"
    return name[: _LONGEST_LABEL - len(suffix)].rstrip(".-") + suffix


def selector(name: str) -> dict[str, str]:
    return {LISTENER_LABEL: label_value(name)}


def labels(name: str) -> dict[str, str]:
    return selector(name) | {
        "app.kubernetes.io/name": label_value(name),
        "app.kubernetes.io/managed-by": MANAGER,
    }


class Owner(NamedTuple):
    """One listener. Another that is made under the same name later has another uid."""

    namespace: str
    name: str
    uid: str

    @property
    def reference(self) -> Body:
        return LISTENER.header | {"name": self.name, "uid": self.uid}

    @property
    def child_name(self) -> str:
        return self.name if len(self.name) <= _LONGEST_DEPLOYMENT else label_value(self.name)

    @property
    def child_metadata(self) -> Body:
        return {
            "namespace": self.namespace,
            "name": self.child_name,
            "labels": labels(self.name),
            "ownerReferences": [self.reference | {"controller": True}],
        }

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"
