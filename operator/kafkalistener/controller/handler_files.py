"""Follows the ConfigMap that holds a handler. Polling needs only `get`, where a watch would need `list`."""

import time

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.kube import CONFIG_MAP, Kube
from kafkalistener.controller.names import digest
from kafkalistener.snapshots.faults import Fault, FaultError

_POLL_SECONDS = 10
_POLL_SECONDS_WHILE_MISSING = 1  # It is often the next document of the same `kubectl apply`.


class HandlerFiles:
    def __init__(self, kube: Kube) -> None:
        self._kube = kube
        self._read_for: Listener | None = None
        self._digest: str | None = None
        self._due = 0.0

    async def digest(self, listener: Listener) -> str | None:
        """None if the listener names no ConfigMap. Raises FaultError while it is missing."""
        name = listener.spec.handler and listener.spec.handler.config_map
        if not name:
            return None
        # A new spec often comes with new files, and the two should make one rollout.
        if listener is not self._read_for or time.monotonic() >= self._due:
            found = await self._kube.get(CONFIG_MAP, listener.namespace, name)
            self._digest = digest([found.get("data"), found.get("binaryData")]) if found else None
            self._read_for = listener
            self._due = time.monotonic() + (_POLL_SECONDS if found else _POLL_SECONDS_WHILE_MISSING)
        if self._digest is None:
            message = f"The namespace has no ConfigMap {name}. Create it, or correct handler.configMap."
            raise FaultError(Fault("ConfigMapNotFound", message))
        return self._digest
