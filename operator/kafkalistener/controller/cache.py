"""The watched objects, filed under the listener that they belong to."""

import asyncio
import zlib
from dataclasses import dataclass, field

import msgspec

from kafkalistener.controller import names
from kafkalistener.controller.kube import BUDGET, DEPLOYMENT, LISTENER, POD, Body, Kind
from kafkalistener.controller.objects import ChildObject
from kafkalistener.controller.pod_state import pod_snapshot
from kafkalistener.snapshots.workload import PodSnapshot

SELECTORS = {LISTENER: ""} | dict.fromkeys((DEPLOYMENT, BUDGET, POD), names.LISTENER_LABEL)
_Key = tuple[str, str]


@dataclass(eq=False)
class Family:
    """What carries one listener's label. It may be seen before the listener is, and outlives it."""

    listeners: set[str] = field(default_factory=set)
    children: dict[Kind, ChildObject] = field(default_factory=dict)
    pods: dict[str, PodSnapshot] = field(default_factory=dict)
    found: dict[Kind, bytes] = field(default_factory=dict)
    """Children as they were found at the start, in compressed JSON, until compared with the spec."""
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    def put_child(self, kind: Kind, child: ChildObject) -> None:
        """The answer to a write and the watch's events overtake each other."""
        known = self.children.get(kind)
        if known is None or known.uid != child.uid or known.version < child.version:
            self.children[kind] = child


class Cache:
    def __init__(self) -> None:
        self._families: dict[_Key, Family] = {}
        self._keys: dict[Kind, dict[str, _Key]] = {kind: {} for kind in SELECTORS}
        self.versions: dict[Kind, dict[str, int]] = {kind: {} for kind in SELECTORS}
        """By uid, the latest that a watch has shown."""
        self.heard: set[tuple[Kind, str]] = set()
        """The kinds and namespaces that a watch has shown something of, since this was last cleared."""
        self.starting = True

    def put(self, kind: Kind, body: Body) -> Family:
        metadata = body["metadata"]
        uid, own_label = metadata["uid"], names.label_value(metadata["name"])
        # A child is filed by its name, which cannot be edited, and which no copy of it has.
        key = (metadata["namespace"], metadata["labels"][names.LISTENER_LABEL] if kind == POD else own_label)
        if self._keys[kind].get(uid, key) != key:
            self.forget(kind, uid)
        self._keys[kind][uid] = key
        self.heard.add((kind, metadata["namespace"]))
        self.versions[kind][uid] = int(metadata["resourceVersion"])
        family = self._families.get(key) or self._families.setdefault(key, Family())
        if kind == LISTENER:
            family.listeners.add(uid)
            return family
        if kind == POD:
            family.pods[uid] = pod_snapshot(body)
        else:
            family.put_child(kind, ChildObject.read(body))
            if self.starting or kind in family.found:
                kept = {name: value for name, value in metadata.items() if name != "managedFields"}
                family.found[kind] = zlib.compress(
                    msgspec.json.encode({"metadata": kept, "spec": body["spec"]}), 1
                )
        family.changed.set()
        return family

    def forget(self, kind: Kind, uid: str) -> None:
        key = self._keys[kind].pop(uid, None)
        self.versions[kind].pop(uid, None)
        if key is None or (family := self._families.get(key)) is None:
            return
        family.listeners.discard(uid)
        family.pods.pop(uid, None)
        if kind in family.children and family.children[kind].uid == uid:
            del family.children[kind]
            family.found.pop(kind, None)
        family.changed.set()
        if not (family.listeners or family.children or family.pods):
            del self._families[key]
