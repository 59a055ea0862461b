"""Follows the Secrets that a listener names. Polling needs only `get`, where a watch would need `list`."""

import asyncio
import base64
import hmac
import logging
import random
import time
from collections.abc import Mapping
from math import inf
from typing import NamedTuple
from weakref import WeakValueDictionary

import msgspec

from kafkalistener.api.security import SecretKey
from kafkalistener.controller.kube import REQUEST_ERRORS, SECRET, ApiError, Body, Kube
from kafkalistener.kafka import credentials
from kafkalistener.snapshots.connection import Credential, Credentials
from kafkalistener.snapshots.faults import Fault, FaultError

POLL_SECONDS = 30
_FRESH_SECONDS = 1
log = logging.getLogger(__name__)


class Found(NamedTuple):
    credentials: Credentials
    fingerprint: str
    """Changes with the values, and may be shown to people who cannot read them."""


class Secrets:
    """One for all the listeners of a namespace that name the same keys."""

    def __init__(self, kube: Kube, namespace: str, keys: Mapping[Credential, SecretKey]) -> None:
        self._kube = kube
        self._namespace = namespace
        self._keys = keys
        self._state: Found | Fault | None = None
        self._versions: list[str] = []
        self._reading: asyncio.Task[None] | None = None
        self._read_at = -inf
        self._pause = 0.0

    async def current(self, *, fresh: bool) -> Found:
        """Waits for Kubernetes only if `fresh` or there is nothing to go on with. Raises FaultError."""
        if not self._reading and time.monotonic() - self._read_at >= (
            _FRESH_SECONDS if fresh else self._pause
        ):
            self._reading = asyncio.create_task(self._read())
        if self._reading and (fresh or not isinstance(self._state, Found)):
            await asyncio.shield(self._reading)
        if isinstance(self._state, Fault):
            raise FaultError(self._state)
        assert self._state
        return self._state

    async def _read(self) -> None:
        try:
            self._state = await self._find()
            self._pause = POLL_SECONDS * random.uniform(0.8, 1)  # So that they do not all ask at once.
        except FaultError as error:
            # A missing Secret is often the next document of the same `kubectl apply`.
            again = isinstance(self._state, Fault)
            self._pause = min(self._pause * 2, POLL_SECONDS) if again else _FRESH_SECONDS
            self._state = error.fault
        except REQUEST_ERRORS as error:
            if not self._state:
                raise
            log.warning("Reading a Secret in %s failed, and will be retried: %r", self._namespace, error)
        finally:
            self._reading = None
        self._read_at = time.monotonic()

    async def _find(self) -> Found:
        secrets = {name: await self._get(name) for name in sorted({key.name for key in self._keys.values()})}
        values = {each: _value(secrets[key.name], key, each) for each, key in self._keys.items()}
        versions = [secret["metadata"]["resourceVersion"] for secret in secrets.values()]
        if isinstance(self._state, Found) and versions == self._versions:
            return self._state
        parsed = await asyncio.to_thread(credentials.parse, values)
        # A bare hash would let whoever sees the Deployment try passwords. The uids are random, and are seen
        # by those who can read the Secrets. A version would roll the pods for every label that is edited.
        salt = "".join(secret["metadata"]["uid"] for secret in secrets.values()).encode()
        self._versions = versions
        return Found(parsed, hmac.new(salt, msgspec.json.encode(parsed), "sha256").hexdigest()[:16])

    async def _get(self, name: str) -> Body:
        try:
            secret = await self._kube.get(SECRET, self._namespace, name)
        except ApiError as error:
            if error.status != 403:
                raise
            message = f"The operator may not get the Secret {name}. Check its Role in this namespace."
            raise FaultError(Fault("SecretForbidden", message)) from None
        if not secret:
            fields = ", ".join(each for each, key in self._keys.items() if key.name == name)
            message = f"The namespace has no Secret {name}. Create or copy it there, or correct {fields}."
            raise FaultError(Fault("SecretNotFound", message))
        return secret


def _value(secret: Body, key: SecretKey, credential: Credential) -> bytes:
    data = secret.get("data") or {}
    if key.key not in data:
        message = f"The Secret {key.name} has no key {key.key}. Add it, or correct {credential}."
        raise FaultError(Fault("SecretNotFound", message))
    return base64.b64decode(data[key.key] or "")


_in_use: WeakValueDictionary[object, Secrets] = WeakValueDictionary()


def shared(kube: Kube, namespace: str, keys: Mapping[Credential, SecretKey]) -> Secrets:
    """The values are dropped with the last listener that names them."""
    return _in_use.setdefault((kube, namespace, *keys.items()), Secrets(kube, namespace, keys))
