"""An admin client that can say why a request failed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from kafkalistener.kafka.connection import Properties, common_properties
from kafkalistener.kafka.errors import REFUSED, Cause, cause_of, classify, got_no_answer
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError

TIMEOUT = 4.0
_SECONDS_BETWEEN_LOGINS = 20


class Admin:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._failed = False
        self._connect()

    def reconnect(self) -> None:
        """Once it has lost every broker, a client's requests go on timing out after they are back."""
        # Each new client asks for a token, and a token server may be slow, or count the requests.
        if not self._connection.security.oauth or self._is_old:
            self._connect()

    def fault(self, error: KafkaException) -> Fault:
        self.client.poll(0)
        self._failed |= got_no_answer(error.args[0])
        return classify(error.args[0], self._connection.brokers, self._causes)

    def forget_errors(self) -> None:
        """Call it after each round. A cause is kept while requests fail, as the client seldom repeats it."""
        self.client.poll(0)
        if not self._failed:
            self._causes.clear()
        elif self._is_old and any(cause.value.reason in REFUSED for cause in tuple(self._causes)):
            self._connect()
        self._failed = False

    @contextmanager
    def requests(self) -> Iterator[AdminClient]:
        """Holds the client, which a read on another thread may replace, and raises FaultError."""
        client = self.client
        try:
            yield client
        except KafkaException as error:
            raise FaultError(self.fault(error)) from None

    @property
    def _is_old(self) -> bool:
        return time.monotonic() - self._connected_at > _SECONDS_BETWEEN_LOGINS

    def _connect(self) -> None:
        causes: set[Cause] = set()
        properties: Properties = common_properties(self._connection, "kafkalistener-operator") | {
            # The callback has no reference to self, so that dropping this object closes the client.
            "error_cb": lambda error: causes.add(cause_of(error)),
            "log_level": 2,  # It would log each attempt to connect. A fault is logged once.
            "enable.metrics.push": False,  # A tenant's broker is told nothing about this process.
        }
        self.client = AdminClient(properties)
        self._causes = causes
        self._connected_at = time.monotonic()
