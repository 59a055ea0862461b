"""Turns messages into records, as the handler's annotation asks."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAliasType, get_args, get_origin

import msgspec
from confluent_kafka import Message
from confluent_kafka.serialization import Deserializer, MessageField, SerializationContext, SerializationError
lazy from pydantic import TypeAdapter

from kafkalistener.consumer.errors import Undecodable
from kafkalistener.consumer.record import Record, headers_of

if TYPE_CHECKING:
    from kafkalistener.consumer.turn import Turn

Field = Literal["key", "value"]
# A whole turn's keys or values, decoded one by one as they are asked for.
Column = Callable[[Sequence[Message]], Iterator[Any]]


@dataclass(frozen=True, eq=False)
class Decoder:
    """Your own decoding, as in `Record[Annotated[Order, Decoder(decode)]]`.

    `decode` is a function of the bytes, or one of confluent-kafka's deserializers. Its `SerializationError`
    means that the bytes are bad; any other error is retried like the handler's.
    """

    decode: Callable[..., object]


class Decoding:
    def __init__(self, value_type: Any = bytes, key_type: Any = bytes) -> None:
        """Raises TypeError for a type that nothing can decode."""
        self._values = _column(value_type, "value")
        self._keys = _column(key_type, "key")

    def records(self, messages: Sequence[Message], turn: Turn) -> Iterator[Record[Any, Any]]:
        return map(Record, self._values(messages), self._keys(messages), messages, repeat(turn))


def unaliased(annotation: Any) -> Any:
    """What the name from a `type` statement stands for."""
    alias = get_origin(annotation) or annotation
    if not isinstance(alias, TypeAliasType):
        return annotation
    value = alias.__value__
    if alias is annotation:
        return unaliased(value)
    given = dict(zip(alias.__type_params__, get_args(annotation), strict=False))
    parameters = getattr(value, "__parameters__", ())
    return unaliased(value[*(given.get(each, each) for each in parameters)] if parameters else value)


def _column(annotation: Any, field: Field) -> Column:
    read = getattr(Message, field)
    annotation = _without_none(annotation)
    if get_origin(annotation) is Annotated:
        if decoder := next((each for each in annotation.__metadata__ if isinstance(each, Decoder)), None):
            return _custom_column(decoder.decode, field)
        if _without_none(annotation.__origin__) in (bytes, str):
            return _column(annotation.__origin__, field)
    if annotation is bytes:
        return lambda messages: map(read, messages)
    decode = bytes.decode if annotation is str else _json_decoder(annotation)

    def column(messages: Sequence[Message]) -> Iterator[Any]:
        try:
            for data in map(read, messages):
                yield None if data is None else decode(data)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise Undecodable(f"The {field} does not decode: {error}") from error

    return column


def _custom_column(decode: Callable[..., object], field: Field) -> Column:
    if inspect.iscoroutinefunction(decode) or inspect.iscoroutinefunction(type(decode).__call__):
        raise TypeError("a Decoder cannot be async")
    read = getattr(Message, field)
    takes_context, part = isinstance(decode, Deserializer), MessageField(field)

    def column(messages: Sequence[Message]) -> Iterator[Any]:
        try:
            for message in messages:
                if (data := read(message)) is None:
                    yield None
                elif takes_context:
                    yield decode(
                        data, SerializationContext(str(message.topic()), part, [*headers_of(message)])
                    )
                else:
                    yield decode(data)
        except SerializationError as error:
            raise Undecodable(f"The {field} does not decode: {error}") from error

    return column


def _json_decoder(annotation: Any) -> Callable[[bytes], Any]:
    if _holds_pydantic(annotation):
        return TypeAdapter(annotation).validator.validate_json
    msgspec.json.schema(annotation, schema_hook=_check_nested)  # Or it would fail only on the first record.
    return msgspec.json.Decoder(annotation, dec_hook=_decode_nested).decode


def _decode_nested(model: Any, value: object) -> Any:
    return model.model_validate(value)


def _check_nested(kind: type) -> dict[str, Any]:
    if not hasattr(kind, "model_validate"):
        raise TypeError(f"JSON does not decode into {kind!r}; use a dataclass, or add a Decoder")
    return {"type": "object"}


def _holds_pydantic(annotation: Any) -> bool:
    return hasattr(annotation, "__pydantic_validator__") or any(map(_holds_pydantic, get_args(annotation)))


def _without_none(annotation: Any) -> Any:
    annotation = unaliased(annotation)
    if isinstance(annotation, UnionType):
        choices = [_without_none(each) for each in get_args(annotation) if each is not NoneType]
        # JSON's null has to stay decodable, so only what is not JSON is unwrapped.
        if len(choices) == 1 and (choices[0] in (bytes, str) or get_origin(choices[0]) is Annotated):
            return choices[0]
    return annotation
