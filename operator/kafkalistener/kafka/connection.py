"""The librdkafka properties that every kind of client has."""

import logging
from typing import Any

from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.settings import ConsumerSettings

Properties = dict[str, Any]

_log = logging.getLogger("librdkafka")
# `config` goes to both the consumer and the producer, and each would warn of the other's properties.
_log.addFilter(lambda entry: "property and will be ignored by this" not in entry.getMessage())


def connection_of(settings: ConsumerSettings) -> Connection:
    return Connection(settings.brokers)


def common_properties(connection: Connection, client_id: str) -> Properties:
    return {
        "bootstrap.servers": ",".join(connection.brokers),
        "client.id": client_id,
        "client.dns.lookup": "use_all_dns_ips",
        "allow.auto.create.topics": False,
        "socket.keepalive.enable": True,
        "reconnect.backoff.max.ms": 2000,
        "logger": _log,
    }
