"""An admin client that can say why a request failed."""

from collections.abc import Iterator
from contextlib import contextmanager

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient

from kafkalistener.kafka.connection import common_properties
from kafkalistener.kafka.errors import classify
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError

TIMEOUT = 4.0


class Admin:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._connection_errors: list[KafkaError] = []
        self.reconnect()

    def reconnect(self) -> None:
        """Once it has lost every broker, a client's requests go on timing out after they are back."""
        properties = common_properties(self._connection, "kafkalistener-operator")
        # The callback has no reference to self, so that dropping this object closes the client.
        properties["error_cb"] = self._connection_errors.append
        properties["log_level"] = 2  # It would log each attempt to connect. A fault is logged once.
        self.client = AdminClient(properties)

    def fault(self, error: KafkaException) -> Fault:
        self.client.poll(0)
        causes = [each for each in self._connection_errors if each.code() != KafkaError._ALL_BROKERS_DOWN]
        return classify(error.args[0], self._connection.brokers, causes[-1] if causes else None)

    def forget_errors(self) -> None:
        self.client.poll(0)
        self._connection_errors.clear()

    @contextmanager
    def requests(self) -> Iterator[AdminClient]:
        """Holds the client, which a read on another thread may replace, and raises FaultError."""
        client = self.client
        try:
            yield client
        except KafkaException as error:
            raise FaultError(self.fault(error)) from None
