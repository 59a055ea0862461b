"""How the operator reaches one listener's Kafka."""

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.kube import Kube
from kafkalistener.controller.tenancy import Tenancy
from kafkalistener.snapshots.connection import Connection


def address_from(namespace: str, broker: str) -> str:
    """A bare name means a Service beside the listener, which is not where the operator runs."""
    host, _, port = broker.rpartition(":")
    bare = "." not in host and ":" not in host and host.lower() != "localhost"
    return f"{host}.{namespace}.svc:{port}" if bare else broker


class Access:
    def __init__(self, kube: Kube, tenancy: Tenancy) -> None:
        self._tenancy = tenancy
        self._kube = kube
        self._known: tuple[Listener, Connection] | None = None

    async def connection(self, listener: Listener) -> Connection:
        """The same object until something changes. Raises FaultError if there is no way to connect."""
        if not self._known or self._known[0] is not listener:
            brokers = {address_from(listener.namespace, each) for each in listener.settings.brokers}
            self._known = listener, Connection(tuple(sorted(brokers)))
        return self._known[1]
