"""What a handler is given."""

import gc
from collections.abc import Awaitable
from datetime import timedelta
from operator import methodcaller
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec

if TYPE_CHECKING:
    from confluent_kafka import Message

    from kafkalistener.consumer.turn import Turn

Headers = list[tuple[str, bytes | None]]

# Unlike a plain call, this always raises the error that the client leaves.
_headers = methodcaller("headers")
_VISIBLE_ASCII = "".join(map(chr, range(0x21, 0x7F))).replace("%", "")


def headers_of(message: Message) -> Headers:
    """A copy, so that a handler's edits never reach a retry or a dead letter."""
    try:
        return list(_headers(message) or ())
    except SystemError:
        # For a name that is not UTF-8 the client leaves a hole in the pair, and reading it would crash.
        pairs = [
            pair if len(gc.get_referents(pair)) == 2 else ("\ufffd", pair[1]) for pair in _headers(message)
        ]
        message.set_headers(pairs)
        return list(pairs)


class Record[V = bytes, K = bytes](msgspec.Struct, frozen=True, eq=False, gc=False):
    """`Record[V]` decodes the value and `Record[V, K]` the key too. A tombstone's value is None."""

    value: V
    key: K | None
    # One of these is built for every record, so the rest is looked up only when asked for.
    _message: Message
    _turn: Turn

    @property
    def topic(self) -> str:
        return self._turn.partition.id.topic

    @property
    def partition(self) -> int:
        return self._turn.partition.id.partition

    @property
    def offset(self) -> int:
        return self._message.offset()  # type: ignore[return-value]

    @property
    def timestamp(self) -> int:
        """Milliseconds since 1970."""
        return self._message.timestamp()[1]

    @property
    def headers(self) -> Headers:
        """In their order. A name may repeat."""
        return headers_of(self._message)

    @property
    def id(self) -> str:
        """The same on every delivery: the `idHeader`, or else `topic:partition:offset`."""
        name = self._turn.partition.settings.id_header
        if name and (value := dict(self.headers).get(name)):
            return quote(value, _VISIBLE_ASCII)
        return f"{self.topic}:{self.partition}:{self.offset}"

    def ack(self, *, through: bool = False) -> Awaitable[None]:
        """Marks the record finished, from any thread; with `through`, its partition's earlier ones too.

        Under `MANUAL_IMMEDIATE` it returns once the broker has confirmed. An async handler awaits it.
        """
        return self._turn.acknowledge(self.offset, through)

    def nack(self, delay: float | timedelta = 0) -> None:
        """Has the record delivered again after `delay` seconds, with no attempt used up."""
        self._turn.nack(self.offset, delay.total_seconds() if isinstance(delay, timedelta) else float(delay))

    def __repr__(self) -> str:
        return f"Record({self.topic}:{self.partition}:{self.offset})"
