"""How the operator reaches one listener's Kafka, and whether it may."""

import re

from kafkalistener.api.resolve import Listener
from kafkalistener.controller import secrets
from kafkalistener.controller.kube import Kube
from kafkalistener.controller.tenancy import Tenancy
from kafkalistener.snapshots.connection import NO_CREDENTIALS, Connection
from kafkalistener.snapshots.faults import Fault, FaultError


def address_from(namespace: str, broker: str) -> str:
    """A bare name means a Service beside the listener, which is not where the operator runs."""
    host, _, port = broker.rpartition(":")
    bare = "." not in host and ":" not in host and host.lower() != "localhost"
    return f"{host}.{namespace}.svc:{port}" if bare else broker


def is_listed(broker: str, listed: str) -> bool:
    """Only a leading * takes in dots. Otherwise 10.0.0.* would let in 10.0.0.example.com."""
    pattern = "[a-z0-9_-]*".join(map(re.escape, listed.removeprefix("*").split("*")))
    return bool(re.fullmatch(".*" * listed.startswith("*") + pattern, broker, re.IGNORECASE))


def _refusal(tenancy: Tenancy, connection: Connection) -> Fault | None:
    for broker in connection.brokers if tenancy.brokers else ():
        if not any(is_listed(broker, listed) for listed in tenancy.brokers):
            return Fault(
                "BrokerNotAllowed",
                f"The operator may not connect to {broker}. "
                "Correct bootstrapServers, or have it added to the chart's tenancy.brokers.",
            )
    if (oauth := connection.security.oauth) and oauth.token_url not in tenancy.token_urls:
        return Fault(
            "TokenUrlNotAllowed",
            f"The operator may not call {oauth.token_url}. "
            "Correct sasl.oauth.tokenUrl, or have it added to the chart's tenancy.oauthTokenUrls.",
        )
    return None


class Access:
    def __init__(self, kube: Kube, tenancy: Tenancy) -> None:
        self._kube = kube
        self._tenancy = tenancy
        self._listener: Listener | None = None
        self._connection = Connection(())
        self._refusal: Fault | None = None
        self._secrets: secrets.Secrets | None = None

    async def connection(self, listener: Listener) -> Connection:
        """The same object until something changes. Raises FaultError if there is no way to connect."""
        found, known = await self._found(listener), self._connection
        if found and found.credentials is not known.credentials:
            self._connection = Connection(known.brokers, known.security, found.credentials)
        return self._connection

    async def fingerprint(self, listener: Listener) -> str | None:
        """Of the Secrets' values, if the listener names any. Raises as `connection` does."""
        found = await self._found(listener)
        return found.fingerprint if found else None

    async def _found(self, listener: Listener) -> secrets.Found | None:
        if new := listener is not self._listener:
            self._adopt(listener)
        if self._refusal:
            raise FaultError(self._refusal)
        # A new spec often comes with new values, and the two should make one rollout.
        return await self._secrets.current(fresh=new) if self._secrets else None

    def _adopt(self, listener: Listener) -> None:
        brokers = {address_from(listener.namespace, each) for each in listener.settings.brokers}
        keys = listener.secret_keys
        self._listener = listener
        self._connection = Connection(tuple(sorted(brokers)), listener.settings.security, NO_CREDENTIALS)
        self._refusal = _refusal(self._tenancy, self._connection)
        self._secrets = secrets.shared(self._kube, listener.namespace, keys) if keys else None
