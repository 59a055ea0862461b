"""Turns the values of Secrets, as people save them, into credentials. No message here repeats a value."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from confluent_kafka import KafkaException, Producer

from kafkalistener.snapshots.connection import Credential, Credentials
from kafkalistener.snapshots.faults import Fault, FaultError

LONGEST_TEXT = 8 * 1024
LONGEST_PEM = 512 * 1024
_CERTIFICATES = (Credential.CA, Credential.CERTIFICATE, Credential.OAUTH_CA)
_PEM_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]{1,40})-----([A-Za-z0-9+/=\s]+)-----END \1-----")


def read_mounted(directory: str, needs: Iterable[Credential]) -> Credentials:
    """In a pod."""
    try:
        return parse({each: Path(directory, each.file_name).read_bytes() for each in needs})
    except OSError as error:
        raise FaultError(Fault("InvalidSecret", f"Cannot read {error.filename}: {error.strerror}.")) from None


def parse(values: Mapping[Credential, bytes]) -> Credentials:
    """Raises FaultError for values that no client could use."""
    credentials = Credentials(tuple((each, _cleaned(each, values[each])) for each in sorted(values)))
    for each in _CERTIFICATES:
        if (pem := credentials.get(each)) and not _client_takes({"ssl.ca.pem": pem}):
            raise _invalid(each, "holds a damaged certificate")
    certificate, key = credentials.get(Credential.CERTIFICATE), credentials.get(Credential.KEY)
    if certificate and key:
        # With a CA of any kind, the client does not spend its time loading the system's.
        pair = {"ssl.ca.pem": certificate, "ssl.certificate.pem": certificate, "ssl.key.pem": key}
        if not _client_takes(pair):
            raise _invalid(Credential.KEY, f"is not the key of {Credential.CERTIFICATE}, or is too weak")
    return credentials


def _cleaned(credential: Credential, value: bytes) -> str:
    is_pem = credential is Credential.KEY or credential in _CERTIFICATES
    if len(value) > (longest := LONGEST_PEM if is_pem else LONGEST_TEXT):
        raise _invalid(credential, f"is larger than {longest // 1024} KiB")
    try:
        text = value.decode("utf-8-sig")
    except UnicodeDecodeError:
        form = "PEM text (not DER, PKCS#12 or JKS)" if is_pem else "text"
        raise _invalid(credential, f"must be {form} in UTF-8") from None
    return _pem(credential, text) if is_pem else _line(credential, text)


def _line(credential: Credential, text: str) -> str:
    """`echo` and editors add line ends. A space at either end may be a slip, or part of a password."""
    lines = [line for line in re.split("[\r\n]", text) if line.strip()]
    if not lines:
        raise _invalid(credential, "is empty")
    if len(lines) > 1 or re.search(r"[\x00-\x08\x0a-\x1f]", lines[0]):
        raise _invalid(credential, "must be one line of text, with no control characters")
    if lines[0] != lines[0].strip():
        raise _invalid(credential, "starts or ends with a space; remove it, or use a value that does not")
    return lines[0]


def _pem(credential: Credential, text: str) -> str:
    """Only the blocks that this field is for, so one file may hold both a key and its certificates."""
    wanted = "PRIVATE KEY" if credential is Credential.KEY else "CERTIFICATE"
    if credential is Credential.KEY and re.search("BEGIN ENCRYPTED|4,ENCRYPTED", text):
        raise _invalid(credential, "holds an encrypted key; store it without a passphrase")
    blocks = [(label, "".join(body.split())) for label, body in _PEM_BLOCK.findall(text)]
    blocks = [(label, body) for label, body in blocks if label.endswith(wanted)]
    if len(blocks) != text.count(f"{wanted}-----") / 2:
        raise _invalid(credential, f"holds a damaged {wanted.lower()}")
    if not blocks:
        raise _invalid(credential, f"holds no {wanted.lower()} in PEM form (-----BEGIN {wanted}-----)")
    if credential is Credential.KEY and len(blocks) > 1:
        raise _invalid(credential, "holds more than one private key")
    return "".join(
        "\n".join([f"-----BEGIN {label}-----", *re.findall(".{1,64}", body), f"-----END {label}-----\n"])
        for label, body in blocks
    )


def _client_takes(properties: dict[str, str]) -> bool:
    """The client is the judge. With no brokers, it connects to nothing."""
    try:
        Producer({"security.protocol": "SSL", "log_level": 0, **properties})
    except KafkaException:
        return False
    return True


def _invalid(credential: Credential, problem: str) -> FaultError:
    return FaultError(Fault("InvalidSecret", f"The value of {credential} {problem}."))
