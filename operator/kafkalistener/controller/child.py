"""Applies one object that a listener owns, when it differs from what was last applied."""

import time
import zlib
from typing import NamedTuple, Protocol

import msgspec

from kafkalistener.controller.cache import Family
from kafkalistener.controller.kube import LISTENER, ApiError, Body, Kind, Kube
from kafkalistener.controller.merge import INVALID_TEMPLATE
from kafkalistener.controller.names import Owner
from kafkalistener.controller.objects import ChildObject
from kafkalistener.snapshots.faults import Fault, FaultError

_RECHECK_SECONDS = 5
_REFUSAL_SECONDS = 60
# An apply that creates ignores the version, and one that finds an object fails on it: no object has this one.
_ONLY_IF_ABSENT = {"resourceVersion": "1"}
_REFUSED = "ApplyRefused"
# An unknown field, a wrong type or a bad quantity comes back as an internal error.
_UNPARSABLE = ("failed to create typed patch object", "failed to convert new object")


class ListenerGone(Exception):
    pass


class Wanted(Protocol):
    def body(self) -> Body: ...


class _Refusal(NamedTuple):
    wanted: Wanted
    fault: Fault
    until: float


class Child:
    def __init__(self, kube: Kube, kind: Kind, owner: Owner, family: Family) -> None:
        self._kube = kube
        self._kind = kind
        self._owner = owner
        self._family = family
        self._applied: tuple[Wanted, object] | None = None
        self._refusal: _Refusal | None = None

    @property
    def live(self) -> ChildObject | None:
        child = self._family.children.get(self._kind)
        return child if child and child.controller == self._owner else None

    async def apply(self, wanted: Wanted) -> None:
        """Raises FaultError if it is refused, and goes on doing so for a while without asking again."""
        live, refusal = self.live, self._refusal
        found = self._family.found.pop(self._kind, None)
        if live and found and _holds(msgspec.json.decode(zlib.decompress(found)), wanted.body()):
            self._applied = (wanted, live.state)
        if live and self._applied == (wanted, live.state):
            return
        if refusal and refusal.wanted == wanted and time.monotonic() < refusal.until:
            raise FaultError(refusal.fault)
        live = live or await self._look_up()
        if live and self._is_going(live):
            return
        if live and live.controller != self._owner:
            raise self._refused(wanted, self._name_taken(), _RECHECK_SECONDS)
        body = wanted.body()
        body["metadata"] |= {"uid": live.uid} if live else _ONLY_IF_ABSENT
        try:
            applied = ChildObject.read(await self._kube.apply(self._kind, body))
        except ApiError as error:
            if error.status in (404, 409) or "metadata.uid" in error.message:
                self._family.children.pop(self._kind, None)  # It is not the object that the cache shows.
            elif reason := _reason_for(error):
                fault = Fault(reason, f"The API server refuses the {self._kind.name}: {error.message}")
                pause = _RECHECK_SECONDS if (reason, error.status) == (_REFUSED, 500) else _REFUSAL_SECONDS
                raise self._refused(wanted, fault, pause) from None
            raise
        self._family.put_child(self._kind, applied)
        self._applied = (wanted, applied.state)

    def _is_going(self, child: ChildObject) -> bool:
        """What belonged to an earlier listener of this name is about to be collected."""
        other = child.controller if child.controller != self._owner else None
        return child.deleting or bool(other and other.name == self._owner.name)

    async def _look_up(self) -> ChildObject | None:
        """The watch shows only objects that have our label."""
        namespace, name, uid = self._owner
        if body := await self._kube.get(self._kind, namespace, self._owner.child_name):
            return ChildObject.read(body)
        # The object may have gone because the listener has, and that event may still be on its way.
        listener = await self._kube.get(LISTENER, namespace, name)
        if not listener or listener["metadata"]["uid"] != uid or "deletionTimestamp" in listener["metadata"]:
            raise ListenerGone
        return None

    def _refused(self, wanted: Wanted, fault: Fault, seconds: float) -> FaultError:
        self._refusal = _Refusal(wanted, fault, time.monotonic() + seconds)
        return FaultError(fault)

    def _name_taken(self) -> Fault:
        return Fault(
            "NameTaken",
            f"A {self._kind.name} named {self._owner.child_name} exists and does not belong to this "
            "listener. Delete it, or give the listener another name.",
        )


def _reason_for(error: ApiError) -> str | None:
    """None for an error that says nothing about the object, such as an overloaded API server's."""
    if error.status in (400, 413, 422) or error.message.startswith(_UNPARSABLE):
        return INVALID_TEMPLATE
    return _REFUSED if error.status in (403, 500) else None


def _holds(found: object, wanted: object) -> bool:
    """Whether applying would change nothing. The API server adds defaults, and leaves out what is empty."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        return all(_holds(found.get(name), value) for name, value in wanted.items())
    if isinstance(wanted, list) and isinstance(found, list):
        return len(found) == len(wanted) and all(map(_holds, found, wanted, strict=True))
    return found == wanted or (found is None and wanted in (False, "", [], {}))
