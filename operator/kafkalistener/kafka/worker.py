"""The process in which the operator's Kafka clients live.

librdkafka's admin client crashes its process if a group's coordinator moves just as the group's offsets are
asked for, which any rolling restart of the brokers can bring about. Here that costs one read.
"""

import logging
import os
import pickle
import struct
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import confluent_kafka

from kafkalistener import logs
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.reader import GroupQuery, Reader, Reading
from kafkalistener.memory import collect_less_often
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot

LENGTH = struct.Struct("!I")
log = logging.getLogger(__name__)


class Read(NamedTuple):
    held: Mapping[GroupQuery, int | None]
    """For each group, the fingerprint of the partitions that the operator holds, which are not sent again."""


class Round(NamedTuple):
    cluster_id: str | None
    readings: list[tuple[Reading, int | None]]
    """In the order asked, each with its fingerprint."""


class Call(NamedTuple):
    function: Callable[..., Any]
    """Is given the Admin first."""
    args: tuple[Any, ...]
    keywords: dict[str, Any]


class Close(NamedTuple):
    pass


Request = Read | Call | Close


class _Clients:
    def __init__(self) -> None:
        self._readers: dict[Connection, Reader] = {}
        self._replying = threading.Lock()

    def serve(self, number: int, connection: Connection, request: Request) -> None:
        try:
            answer = self._answer(connection, request)
        except FaultError as error:
            answer = error.fault
        except Exception as error:
            log.exception("A request to %s failed", ",".join(connection.brokers))
            answer = Fault(
                "KafkaError", f"Asking Kafka raised {type(error).__name__}; see the operator's log."
            )
        reply = pickle.dumps((number, answer))
        with self._replying:
            sys.stdout.buffer.write(LENGTH.pack(len(reply)) + reply)
            sys.stdout.buffer.flush()

    def _answer(self, connection: Connection, request: Request) -> Any:
        if isinstance(request, Close):
            self._readers.pop(connection, None)
            return None
        reader = self._readers.get(connection) or self._readers.setdefault(
            connection, Reader(Admin(connection))
        )
        if isinstance(request, Call):
            return request.function(reader.admin, *request.args, **request.keywords)
        readings = reader.read(request.held)
        news = [_news(readings[query], held) for query, held in request.held.items()]
        return Round(reader.cluster_id, news)


def _news(reading: Reading, held: int | None) -> tuple[Reading, int | None]:
    if not isinstance(reading, GroupSnapshot):
        return reading, None
    fingerprint = hash(reading.partitions)
    return replace(reading, partitions=()) if fingerprint == held else reading, fingerprint


def main() -> None:
    logs.configure(as_json=not sys.stderr.isatty())
    collect_less_often()
    # The client never frees the id of a topic that it has described, and nothing here reads one.
    confluent_kafka.Uuid = lambda *_, **__: None  # type: ignore[assignment, misc]
    clients = _Clients()
    with suppress(EOFError):
        while True:  # A thread for each request, so that a dead broker holds up no other.
            threading.Thread(target=clients.serve, args=pickle.load(sys.stdin.buffer), daemon=True).start()
    os._exit(0)  # The operator has gone, and closing a client can block.
