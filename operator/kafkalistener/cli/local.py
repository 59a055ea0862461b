"""What the operator and the kubelet would do for a listener, done on this machine."""

import contextlib
import logging
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from kafkalistener.api import manifests, values
from kafkalistener.api.manifests import InvalidManifest
from kafkalistener.api.resolve import Listener
from kafkalistener.kafka import changes
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.connection import connection_of
from kafkalistener.kafka.reader import GroupQuery, Reader
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.settings import ConsumerSettings

log = logging.getLogger(__name__)


def choose(content: bytes, name: str | None, bootstrap_servers: str | None) -> Listener:
    listeners = manifests.listeners(content)
    chosen = [listener for listener in listeners if name in (None, listener.name)]
    if len(chosen) != 1:
        raise InvalidManifest(f"choose a listener with --name: {', '.join(each.name for each in listeners)}")
    if chosen[0].kind.own_consumer:
        raise InvalidManifest(
            f"{chosen[0].name} uses {chosen[0].kind}, so the consumer is your own: start it yourself. "
            "This command runs previews, handler.python and handler.http."
        )
    if bootstrap_servers is None:
        return chosen[0]
    if not re.fullmatch(values.BROKERS_PATTERN, bootstrap_servers):
        raise InvalidManifest("--bootstrap-servers must be host:port pairs with commas between")
    return replace(chosen[0], spec=chosen[0].spec.model_copy(update={"bootstrap_servers": bootstrap_servers}))


def settings(listener: Listener, *, join: bool) -> ConsumerSettings:
    grace = ((listener.spec.template or {}).get("spec") or {}).get("terminationGracePeriodSeconds")
    return msgspec.structs.replace(
        listener.settings,
        group_id=listener.settings.group_id if join else listener.preview_group_id,
        grace_seconds=grace if isinstance(grace, int) else listener.settings.grace_seconds,
    )


def prepare_offsets(listener: Listener, settings: ConsumerSettings) -> None:
    """Says at once if Kafka cannot be read, and applies `autoOffsetReset: latest`."""
    admin = Admin(connection_of(settings))
    reader = Reader(admin)
    query = GroupQuery(settings.group_id, settings.subscription, settings.reads_uncommitted)
    reading = reader.read([query])[query]
    deadline = time.monotonic() + 10  # A new broker's first group has to wait for the offsets topic.
    while isinstance(reading, Fault) and reading.reason == "KafkaError" and time.monotonic() < deadline:
        time.sleep(0.2)
        reading = reader.read([query])[query]
    latest = listener.spec.auto_offset_reset == "latest"
    if isinstance(reading, Fault):
        if latest or reading.reason == "BrokerUnreachable":
            raise FaultError(reading)
        return
    for missing in (*reading.missing_topics, *reading.missing_partitions):
        log.warning("%s does not exist yet", missing)
    if latest and (skipped := changes.start_at_end(admin, settings.group_id, reading)):
        log.info("Starting at the end, past %d records", skipped)


@contextlib.contextmanager
def config_map_files(content: bytes, listener: Listener) -> Iterator[str]:
    """A directory with the handler's ConfigMap, if the same file has it."""
    name = listener.spec.handler and listener.spec.handler.config_map
    with tempfile.TemporaryDirectory(prefix="kafkalistener-") as directory:
        for document in manifests.documents(content):
            if (
                name
                and document.get("kind") == "ConfigMap"
                and (document.get("metadata") or {}).get("name") == name
            ):
                for key, text in (document.get("data") or {}).items():
                    (Path(directory) / Path(str(key)).name).write_text(str(text), encoding="utf-8")
        yield directory
