"""What a handler returns for `outputTopic`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from kafkalistener.consumer.record import Headers

if TYPE_CHECKING:
    from confluent_kafka import KafkaError, Message

_INPUT_KEY: Any = msgspec.UNSET
_BINARY = (bytes, bytearray, memoryview)


@dataclass(frozen=True, slots=True)
class Output:
    """A result with its own key or headers. Bytes go as they are, text as UTF-8, and the rest as JSON."""

    value: object
    key: object = _INPUT_KEY
    """Default: the input record's key, or none from a batch handler."""
    headers: Mapping[str, object] | Iterable[tuple[str, object]] = ()


class Outgoing(msgspec.Struct, eq=False):
    """An output or a dead letter on its way to the broker."""

    cause: int
    """The index, in its turn, of the record that it came from; 0 from a batch handler."""
    topic: str
    value: bytes | None
    key: bytes | None
    headers: Headers
    shorter_headers: list[Headers] | None = None
    """Set on a dead letter: what to try next if it is too large."""
    sent: bool = False
    error: KafkaError | None = None

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value or b"") for name, value in self.headers) if self.headers else 0
        return len(self.value or b"") + len(self.key or b"") + headers

    def report(self, error: KafkaError | None, _message: Message | None = None) -> None:
        self.sent, self.error = error is None, error


def outgoing(result: Any, topic: str, cause: int, input_key: bytes | None) -> list[Outgoing]:
    """A list, or a generator, is several outputs."""
    encoded = []
    for each in result if isinstance(result, list) or hasattr(result, "__next__") else (result,):
        if isinstance(each, Output):
            pairs = each.headers.items() if isinstance(each.headers, Mapping) else each.headers
            headers = [(_header_name(name), encode(value)) for name, value in pairs]
            key = input_key if each.key is _INPUT_KEY else encode(each.key)
            encoded.append(Outgoing(cause, topic, encode(each.value), key, headers))
        elif each is not None:
            encoded.append(Outgoing(cause, topic, encode(each), input_key, []))
    return encoded


def encode(value: object) -> bytes | None:
    if value is None:
        return None
    if isinstance(value, _BINARY):
        return bytes(value)
    return value.encode() if isinstance(value, str) else _json(value)


def _header_name(name: str) -> str:
    """Fails in the handler's call, where it is this record's failure, rather than in the producer."""
    if b"\0" in str.encode(name):
        raise ValueError("A header's name cannot hold a NUL")
    return name


def _pydantic_json(value: Any) -> msgspec.Raw:
    if not hasattr(value, "model_dump_json"):
        raise NotImplementedError(f"{type(value).__name__} does not encode as JSON; return bytes instead")
    return msgspec.Raw(value.model_dump_json(by_alias=True))


_json = msgspec.json.Encoder(enc_hook=_pydantic_json).encode
