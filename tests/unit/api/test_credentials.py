"""The values of Secrets as people save them."""

import base64
import pickle
import textwrap

import pytest
import yaml
from cryptography.hazmat.primitives import serialization

from kafkalistener.api import manifests
from kafkalistener.cli import local
from kafkalistener.kafka.connection import common_properties, connection_of
from kafkalistener.kafka.credentials import parse
from kafkalistener.snapshots.connection import Credential
from kafkalistener.snapshots.faults import FaultError
from tests.cluster.user import manifest
from tests.sandbox.certificates import Authority

AUTHORITY = Authority()
CERTIFICATE, KEY = AUTHORITY.issue("me")
CLEAN = {
    Credential.CA: AUTHORITY.certificate * 2,
    Credential.CERTIFICATE: CERTIFICATE,
    Credential.KEY: KEY,
    Credential.PASSWORD: "hunter2 ö",
}
ENCRYPTED = serialization.load_pem_private_key(KEY.encode(), None).private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"a")
)
SASL = {"mechanism": "PLAIN", "username": "me", "passwordFrom": {"name": "login", "key": "password"}}
LISTENER = manifest("orders", {"bootstrapServers": "kafka", "topic": "orders", "sasl": SASL})


def parsed(changes):
    values = CLEAN | changes
    return parse({each: value if type(value) is bytes else value.encode() for each, value in values.items()})


@pytest.mark.parametrize("form", ["{}\n", "{}\r\n", "\ufeff{}", "\n{}\n \n"])
def test_line_ends_and_a_byte_order_mark_are_not_part_of_a_value(form):
    saved = {each: form.format(text.replace("\n", "\r\n")) for each, text in CLEAN.items()}
    assert dict(parsed(saved).values) == CLEAN


@pytest.mark.parametrize(
    "saved",
    [f"Bag Attributes\n{KEY}{CERTIFICATE}", textwrap.indent(CERTIFICATE + KEY, "  ").replace("\n", " ")],
)
def test_one_file_can_serve_as_key_and_certificate(saved):
    assert dict(parsed({Credential.CERTIFICATE: saved, Credential.KEY: saved}).values) == CLEAN


@pytest.mark.parametrize(
    ("credential", "value", "words"),
    [
        (Credential.PASSWORD, "\n", "is empty"),
        (Credential.PASSWORD, "hunter2 \n", "ends with a space"),
        (Credential.PASSWORD, "hunter2\nhunter3", "one line"),
        (Credential.PASSWORD, "hunter2\0", "control characters"),
        (Credential.PASSWORD, "hunter2".encode("utf-16"), "UTF-8"),
        (Credential.PASSWORD, "hunter2" * 2000, "larger than 8 KiB"),
        (Credential.CA, b"0\x82\xff", "not DER"),
        (Credential.CA, base64.b64encode(CERTIFICATE.encode()), "no certificate in PEM"),
        (Credential.CA, CERTIFICATE + CERTIFICATE[:200], "damaged"),
        (Credential.CA, CERTIFICATE[:93] + CERTIFICATE[158:], "damaged"),
        (Credential.CERTIFICATE, KEY, "no certificate in PEM"),
        (Credential.KEY, ENCRYPTED, "passphrase"),
        (Credential.KEY, KEY * 2, "more than one"),
        (Credential.KEY, AUTHORITY.issue("another").key, "not the key of tls.certificateFrom"),
    ],
    ids=lambda value: value.name if isinstance(value, Credential) else "",
)
def test_a_value_that_cannot_work_names_its_field_and_is_not_repeated(credential, value, words):
    with pytest.raises(FaultError, match=f"InvalidSecret: The value of {credential} .*{words}") as raised:
        parsed({credential: value})
    assert "hunter" not in str(raised.value)


def run_with(*documents, brokers=None, given=None):
    content = yaml.safe_dump_all([*documents, LISTENER]).encode()
    listener = local.choose(content, None, brokers)
    return local.settings(listener, local.credentials(content, listener, given or {}), join=False)


def test_run_takes_a_flag_or_else_a_secret_in_the_same_file():
    secret = {"kind": "Secret", "metadata": {"name": "login"}}
    forms = [
        run_with(secret | {"stringData": {"password": "hunter2\n"}}),
        run_with(secret | {"data": {"password": "aHVudGVyMgo="}}),
        run_with(secret | {"stringData": {"password": "another"}}, given={Credential.PASSWORD: b"hunter2"}),
    ]
    assert [each.credentials.get(Credential.PASSWORD) for each in forms] == ["hunter2"] * 3
    with pytest.raises(manifests.InvalidManifest, match="must be quoted text"):
        run_with(secret | {"stringData": {"password": 123}})
    with pytest.raises(manifests.InvalidManifest, match=r"--key-file stands in for tls\.keyFrom"):
        run_with(given={Credential.KEY: b""})


@pytest.mark.parametrize(
    ("prefix", "protocol"),
    [
        ("", "SASL_SSL"),
        ("ssl://", "SSL"),
        ("PLAINTEXT://", "PLAINTEXT"),
        ("SASL_PLAINTEXT://", "SASL_PLAINTEXT"),
    ],
)
def test_only_a_prefix_on_other_brokers_weakens_the_connection(prefix, protocol):
    given = {Credential.PASSWORD: b"a"} if "SASL" in protocol else {}
    properties = common_properties(connection_of(run_with(brokers=f"{prefix}other", given=given)), "me")
    assert (properties["security.protocol"], "sasl.password" in properties) == (protocol, bool(given))


def test_credentials_are_neither_printed_nor_handed_over():
    settings = run_with(given={Credential.PASSWORD: b"hunter2"})
    connection = connection_of(settings)
    assert "hunter2" not in f"{settings!r} {connection!r} {settings.encode()}"
    assert {pickle.loads(pickle.dumps(connection))} == {connection}
