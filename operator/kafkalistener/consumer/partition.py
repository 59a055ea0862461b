"""One assignment of one partition. If it is revoked and returns, old work misses the new object."""

import logging
from collections import deque
from concurrent.futures import Future

from confluent_kafka import Message

from kafkalistener.consumer.acks import Acks
from kafkalistener.consumer.failures import Trouble
from kafkalistener.consumer.queues import KeyedQueue, Queue, SerialQueue, by_key
from kafkalistener.consumer.record import headers_of
from kafkalistener.consumer.turn import Turn, offset_of
from kafkalistener.snapshots.note import Failure, Note
from kafkalistener.snapshots.settings import ConsumerSettings
from kafkalistener.snapshots.subscription import PartitionId

UNKNOWN = -1
_MESSAGE_BYTES = 300
_ACK_BYTES = 150
log = logging.getLogger(__name__)


class Partition:
    def __init__(self, id: PartitionId, settings: ConsumerSettings) -> None:
        self.id = id
        self.settings = settings
        self.queue: Queue = (
            SerialQueue()
            if settings.ordering == "Partition"
            else KeyedQueue(by_key if settings.ordering == "Key" else offset_of)
        )
        self.turns: set[Turn] = set()
        self.acks = Acks() if settings.ack_mode.manual else None
        self.troubles: dict[int, Trouble] = {}
        self.streak = 0
        self.batch_limit = settings.max_batch_size
        """Shrinks to find the record that breaks a batch."""

        self.owned = True
        self.fetching = False
        self.positioned = not settings.exactly_once
        self.open = False
        self.draining = False
        self.caught_up = False

        self.read_to = UNKNOWN
        self.reached = UNKNOWN
        """Just past the highest record that is done."""
        self.released = UNKNOWN
        """What the ack mode allows to be committed."""
        self.committed = UNKNOWN
        self.noted: object = None
        """What the last note said, to tell whether there is news."""
        self.noted_at = 0.0
        self.batch_ends: deque[int] = deque()
        self.batch_fill = 0
        """The records that this read has added since the last of those."""
        self.awaiting_commit: list[Turn] = []
        self.confirmations: list[tuple[int, Future[None]]] = []

        self.count = 0
        self._value_bytes = 0
        self._other_bytes = 0.0
        self._last_read: tuple[int, object] | None = None
        self._replaying = False

    def add(self, messages: list[Message]) -> list[Message]:
        """Queues one read's messages, and returns those that were new."""
        first = messages[0]
        if offset_of(first) < self.read_to and not (messages := self._after_going_back(messages)):
            return []
        self._replaying = self.caught_up = False
        self._last_read = (offset_of(first), first.timestamp())
        self.read_to = offset_of(messages[-1]) + 1
        if self.released == UNKNOWN:
            self.released = offset_of(messages[0])
        if self.acks is not None:
            self.acks.expect(map(offset_of, messages))
        self.count += len(messages)
        self._value_bytes += sum(map(len, messages))
        # Parsing every record's headers would cost more than handling it, so one stands for the rest.
        sample = len(first.key() or b"") + sum(100 + len(value or b"") for _, value in headers_of(first))
        self._other_bytes += (sample - self._other_bytes) * len(messages) / self.count
        self.queue.add(messages)
        return messages

    def _after_going_back(self, messages: list[Message]) -> list[Message]:
        first = messages[0]
        # librdkafka pauses fetching for a rebalance. If that falls inside a read, it fetches that read again.
        if self._replaying or self._last_read == (offset_of(first), first.timestamp()):
            self._replaying = True
            return [message for message in messages if offset_of(message) >= self.read_to]
        log.warning("The log went back from offset %d", self.read_to, extra=self.position(offset_of(first)))
        self.reached = self.released = UNKNOWN
        self.batch_ends.clear()
        return messages

    def reach_end(self, offset: int) -> None:
        """What lies between the last record and the end is transaction markers or gaps."""
        self.caught_up = offset >= self.read_to
        self.read_to = max(self.read_to, offset)

    def settle(self, turn: Turn) -> None:
        self.turns.remove(turn)
        self.queue.settle(turn.messages, turn.done, hold=turn.retry_after is not None)
        if not (done := turn.messages[: turn.done]):
            return
        self.reached = max(self.reached, offset_of(done[-1]) + 1)
        self.count -= len(done)
        self._value_bytes -= sum(map(len, done))
        if self.troubles:
            for message in done:
                self.troubles.pop(offset_of(message), None)
        if self.acks is not None:
            self.acks.handled(map(offset_of, done))
            for index in turn.left:
                self.acks.mark(offset_of(done[index]))

    def discard(self) -> None:
        """Frees the records, since an overdue call or an unacknowledged record may keep this object alive."""
        self.queue = SerialQueue()
        self.turns.clear()
        self.awaiting_commit.clear()

    def acknowledge(self, offset: int, through: bool) -> int:
        """Returns the weight that this frees."""
        assert self.acks is not None
        closed = 0
        if through:
            others = (turn for turn in self.turns if turn.index_of(offset) is None)
            in_hand = (offset_of(message) for turn in others for message in turn.messages[turn.done :])
            unhandled = {each for each in (*self.queue.overtaken(), *in_hand) if each < offset}
            closed = self.acks.mark_through(offset, unhandled)
        return (closed + self.acks.mark(offset)) * _ACK_BYTES

    @property
    def weight(self) -> int:
        """About the memory that it holds, in bytes."""
        unacknowledged = len(self.acks) * _ACK_BYTES if self.acks is not None else 0
        return self._value_bytes + int(self.count * (_MESSAGE_BYTES + self._other_bytes)) + unacknowledged

    @property
    def oldest(self) -> Message | None:
        """The lowest record that the handler is not through with."""
        oldest = self.queue.oldest
        for turn in self.turns:
            message = turn.oldest
            if message is not None and (oldest is None or offset_of(message) < offset_of(oldest)):
                oldest = message
        return oldest

    @property
    def handled(self) -> int:
        oldest = self.oldest
        return self.read_to if oldest is None else offset_of(oldest)

    @property
    def finished(self) -> int:
        """Every record below this offset is finished."""
        if self.acks is None:
            return self.handled
        unacknowledged = self.read_to if self.acks.oldest is None else self.acks.oldest
        return min(unacknowledged, self.handled) if self.settings.output_topic else unacknowledged

    @property
    def started(self) -> int:
        """Just past the highest record that is done or in hand."""
        return max([self.reached, *(turn.end for turn in self.turns)])

    @property
    def drained(self) -> bool:
        # Under AtMostOnce a record that waits below a started one is committed already.
        postponed = self.settings.at_most_once and self.handled < self.reached
        return not (self.turns or postponed or self.queue.can_start_below(self.reached))

    @property
    def failure(self) -> Failure | None:
        reported = (
            Failure(offset, trouble.error, trouble.outage)
            for offset, trouble in self.troubles.items()
            if trouble.reported
        )
        return min(reported, default=None)

    def note(self, time: float, cost: float | None) -> Note:
        oldest = self.oldest
        timestamp = -1 if oldest is None else oldest.timestamp()[1]
        return Note(
            time=time,
            finished=self.finished,
            handled=self.read_to if oldest is None else offset_of(oldest),
            cost=cost,
            oldest=timestamp / 1000 if timestamp > 0 else None,
            failure=self.failure,
            streak=self.streak,
        )

    def position(self, offset: int) -> dict[str, object]:
        """Fields for a log entry."""
        return {"topic": self.id.topic, "partition": self.id.partition, "offset": offset}
