"""Unit-test a handler with no broker, through the decoding and calling code that the pods run."""

import asyncio
import inspect
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from confluent_kafka import TIMESTAMP_CREATE_TIME, Message

from kafkalistener.consumer import calls
from kafkalistener.consumer.acks import NO_WAIT, Receipt
from kafkalistener.consumer.errors import Nack, Undecodable
from kafkalistener.consumer.handler import inspect_handler
from kafkalistener.consumer.outputs import Output, encode, outgoing
from kafkalistener.consumer.partition import Partition
from kafkalistener.consumer.turn import Turn
from kafkalistener.consumer.workers import drive
from kafkalistener.snapshots.settings import AckMode, ConsumerSettings
from kafkalistener.snapshots.subscription import PartitionId, Subscription

__all__ = ["Harness", "Result", "Undecodable"]


@dataclass(frozen=True)
class Result:
    outputs: list[Output]
    """What would be produced to `outputTopic`, as bytes."""
    acked: list[int]
    """The offsets that were acknowledged."""
    nacked: int | None = None
    """The offset that is to come again, after `delay` seconds."""
    delay: float | None = None


class Harness:
    """Owns partition 0 of `topic`. As a context manager, it runs the handler's hooks too."""

    def __init__(self, handler: Any, *, topic: str = "test", id_header: str | None = None) -> None:
        self.handler = handler() if inspect.isclass(handler) else handler
        self.offset = 0
        """The next record's. Set it back to deliver a record twice."""
        self._handler = inspect_handler(self.handler)
        self._runner = asyncio.Runner()
        settings = ConsumerSettings(
            brokers=(),
            group_id="test",
            subscription=Subscription((topic,)),
            ack_mode=AckMode.MANUAL,
            output_topic="output",
            id_header=id_header,
        )
        self._partition = Partition(PartitionId(topic, 0), settings)

    def __enter__(self) -> Self:
        id = self._partition.id
        self._hook("on_start")
        self._hook("on_assign", [id])
        self.offset = (self._hook("stored_offsets", [id]) or {}).get(id, 0)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._hook("on_revoke", [self._partition.id])
            self._hook("on_stop")
        finally:
            self._runner.close()

    def send(
        self,
        *values: object,
        key: object = None,
        headers: Mapping[str, object] | Iterable[tuple[str, object]] = (),
    ) -> Result:
        """Delivers the values, as one batch if the handler takes batches, and raises what it raises.

        Bytes go as they are, text as UTF-8, None as a tombstone and anything else as JSON.
        """
        topic, now = self._partition.id.topic, (TIMESTAMP_CREATE_TIME, int(time.time() * 1000))
        [shared] = outgoing(Output(None, key, headers), topic, 0, None)
        messages = [
            Message(topic, 0, offset, shared.key, encode(value), [*shared.headers], timestamp=now)
            for offset, value in enumerate(values, self.offset)
        ]
        acked: list[int] = []

        def acknowledge(_: Partition, offset: int, through: bool) -> Receipt:
            acked.extend(range(min(self.offset, offset) if through else offset, offset + 1))
            return NO_WAIT

        turn = Turn(self._partition, messages, acknowledge)
        (self._runner.run if self._handler.is_async else drive)(calls.run(turn, self._handler))
        self.offset += turn.done
        outputs = [Output(each.value, each.key, each.headers) for each in turn.outputs]
        if isinstance(turn.error, Nack):
            return Result(outputs, sorted(set(acked)), messages[turn.blamed or 0].offset(), turn.error.delay)
        if turn.error:
            raise turn.error
        return Result(outputs, sorted(set(acked)))

    def _hook(self, name: str, *arguments: object) -> Any:
        result = self._handler.hooks[name](*arguments) if name in self._handler.hooks else None
        return self._runner.run(result) if inspect.iscoroutine(result) else result
