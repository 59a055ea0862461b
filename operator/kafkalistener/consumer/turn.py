"""The unit of work: some records of one partition, in one worker's hands."""

import math
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from confluent_kafka import Message

from kafkalistener.consumer.errors import Nack

if TYPE_CHECKING:
    from kafkalistener.consumer.outputs import Outgoing
    from kafkalistener.consumer.partition import Partition

offset_of: Callable[[Message], int] = Message.offset  # type: ignore[assignment]
_NO_INDEXES = range(0)


class Turn:
    """A batch is one turn. So is a run of calls to a per-record handler, which then share its bookkeeping."""

    def __init__(
        self,
        partition: Partition,
        messages: list[Message],
        acknowledge: Callable[[Partition, int, bool], Awaitable[None]],
    ) -> None:
        self.partition = partition
        self.messages = messages
        self.end = offset_of(messages[-1]) + 1
        self.done = 0
        """How many of the messages the handler is through with."""
        self.confirmed: int | None = None if partition.settings.output_topic is None else 0
        """If there are outputs to wait for: how many of the messages have none left to send."""
        self.running = False
        self.halted = False
        """Asks the worker to start no further record."""
        self.seconds = 0.0
        self.outputs: list[Outgoing] = []
        self.error: BaseException | None = None
        self.blamed: int | None = None
        """The index of the message that failed, if that is known."""
        self.called = 1
        """How many messages, from `done` on, the failed call was given."""
        self.left = _NO_INDEXES
        """The messages that are done because they were dead-lettered or dropped."""
        self.retry_after: float | None = None
        """Set when the first message that is not done has to wait."""
        self._acknowledge = acknowledge

    @property
    def oldest(self) -> Message | None:
        """The first message that is not finished yet."""
        finished = self.done if self.confirmed is None else self.confirmed
        return self.messages[finished] if finished < len(self.messages) else None

    def index_of(self, offset: int) -> int | None:
        indexes = range(self.done, len(self.messages))
        return next((index for index in indexes if offset_of(self.messages[index]) == offset), None)

    def fail(self, error: BaseException, blamed: int | None, called: int = 1) -> None:
        self.error, self.blamed, self.called = error, blamed, called

    def acknowledge(self, offset: int, through: bool) -> Awaitable[None]:
        if self.partition.acks is None:
            raise RuntimeError("record.ack() needs ackMode MANUAL or MANUAL_IMMEDIATE")
        return self._acknowledge(self.partition, offset, through)

    def nack(self, offset: int, delay: float) -> None:
        if self.partition.settings.at_most_once:
            raise RuntimeError("record.nack() asks for a second delivery, which AtMostOnce never makes")
        if not 0 <= delay < math.inf:
            raise ValueError("record.nack() needs a delay of zero or more seconds")
        if not self.running or (index := self.index_of(offset)) is None:
            raise RuntimeError("record.nack() works only while the handler is running for that record")
        if self.blamed is None or index < self.blamed:
            self.fail(Nack(delay), index)
