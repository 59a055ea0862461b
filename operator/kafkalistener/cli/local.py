"""What the operator and the kubelet would do for a listener, done on this machine."""

import base64
import contextlib
import logging
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from kafkalistener.api import manifests, values
from kafkalistener.api.manifests import InvalidManifest
from kafkalistener.api.resolve import Listener
from kafkalistener.api.security import SecretKey, Tls
from kafkalistener.kafka import changes, errors
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.connection import connection_of
from kafkalistener.kafka.credentials import parse
from kafkalistener.kafka.reader import GroupQuery, Reader
from kafkalistener.snapshots.connection import Credential, Credentials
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
    return chosen[0] if bootstrap_servers is None else _at(chosen[0], bootstrap_servers)


def _at(listener: Listener, bootstrap_servers: str) -> Listener:
    """With a prefix, a secured manifest can be tried on a broker that is secured less."""
    spec, protocols = listener.spec, values.protocols(bootstrap_servers)
    if not re.fullmatch(values.BROKERS_PATTERN, bootstrap_servers, re.ASCII):
        raise InvalidManifest("--bootstrap-servers must be host:port pairs with commas between")
    if len(protocols) > 1:
        raise InvalidManifest("--bootstrap-servers must have one kind of prefix")
    protocol = protocols.pop() if protocols else listener.settings.security.protocol
    if protocol.startswith("SASL_") and not spec.sasl:
        raise InvalidManifest(f"{protocol}:// needs sasl in the manifest, to say how to log in")
    encrypts = protocol.endswith("SSL")
    changed = {
        "bootstrap_servers": bootstrap_servers,
        "tls": spec.tls if spec.tls and encrypts and spec.tls.enabled is not False else Tls(enabled=encrypts),
        "sasl": spec.sasl if protocol.startswith("SASL_") else None,
    }
    return replace(listener, spec=spec.model_copy(update=changed))


def credentials(content: bytes, listener: Listener, given: Mapping[Credential, bytes]) -> Credentials:
    """From the flags' files, or else from Secrets in the same file as the listener."""
    keys = listener.secret_keys
    for unused in sorted(given.keys() - keys.keys()):
        raise InvalidManifest(f"--{unused.file_name}-file stands in for {unused}, which is not in use")
    return parse(
        {each: given[each] if each in given else _in_file(content, each, key) for each, key in keys.items()}
    )


def _in_file(content: bytes, credential: Credential, key: SecretKey) -> bytes:
    secret = _document(content, "Secret", key.name)
    written, encoded = ((secret.get(field) or {}).get(key.key) for field in ("stringData", "data"))
    if written is None and encoded is None:
        raise InvalidManifest(
            f"{credential} names {key.key} of the Secret {key.name}; "
            f"give that value with --{credential.file_name}-file"
        )
    if isinstance(written, str):
        return written.encode()
    if written is None and isinstance(encoded, str):
        with contextlib.suppress(ValueError):
            return base64.b64decode("".join(encoded.split()), validate=True)
    raise InvalidManifest(f"{key.key} of the Secret {key.name} must be quoted text, and base64 under data")


def _document(content: bytes, kind: str, name: str | None) -> dict[str, Any]:
    """Empty if the file has none. Of several the last counts, as for `kubectl apply`."""
    found = [
        document
        for document in manifests.documents(content)
        if name and document.get("kind") == kind and (document.get("metadata") or {}).get("name") == name
    ]
    return found[-1] if found else {}


def settings(listener: Listener, credentials: Credentials, *, join: bool) -> ConsumerSettings:
    grace = ((listener.spec.template or {}).get("spec") or {}).get("terminationGracePeriodSeconds")
    return msgspec.structs.replace(
        listener.settings,
        credentials=credentials,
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
        if reading.reason == errors.DENIED:  # A preview's group is not the one that the ACLs were made for.
            raise FaultError(replace(reading, message=f"{reading.message} It reads as {settings.group_id}."))
        if latest or reading.reason in (errors.UNREACHABLE, *errors.REFUSED):
            raise FaultError(reading)
        return
    for missing in (*reading.missing_topics, *reading.missing_partitions):
        log.warning("%s does not exist yet", missing)
    if latest and (skipped := changes.start_at_end(admin, settings.group_id, reading)):
        log.info("Starting at the end, past %d records", skipped)


@contextlib.contextmanager
def config_map_files(content: bytes, listener: Listener) -> Iterator[str]:
    """A directory with the handler's ConfigMap, if the same file has it."""
    name = listener.spec.handler.config_map if listener.spec.handler else None
    with tempfile.TemporaryDirectory(prefix="kafkalistener-") as directory:
        for key, text in (_document(content, "ConfigMap", name).get("data") or {}).items():
            (Path(directory) / Path(str(key)).name).write_text(str(text), encoding="utf-8")
        yield directory
