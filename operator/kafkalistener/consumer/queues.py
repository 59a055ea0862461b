"""Which of a partition's waiting records may start: one class for each `ordering`."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from heapq import heappop, heappush
from itertools import chain, count
from typing import Protocol

from confluent_kafka import Message

from kafkalistener.consumer.turn import offset_of

MOST_FAILING_KEYS = 1000
"""Beyond this it is an outage, and trying more keys would only add to the load."""


class Queue(Protocol):
    @property
    def oldest(self) -> Message | None:
        """The lowest message that is not taken."""

    @property
    def starved(self) -> bool:
        """Whether reading more could give a worker something to do."""

    def add(self, messages: list[Message]) -> None:
        """The list becomes the queue's."""

    def take(self, size: int, below: float, depth: int) -> list[Message]:
        """Up to `size` messages with offsets under `below`, in order. One that failed comes alone.

        To reach them, at most `depth` messages are left waiting behind any key that is at work.
        """

    def can_start_below(self, offset: int) -> bool: ...

    def settle(self, messages: list[Message], done: int, hold: bool) -> None:
        """Takes back all but the first `done`. With `hold`, the next of them waits for `release`."""

    def release(self, message: Message) -> None: ...

    def overtaken(self) -> Iterator[int]:
        """The waiting offsets that a later record may have passed."""


class SerialQueue:
    def __init__(self) -> None:
        self._chunks: deque[list[Message]] = deque()
        self._blocked = False
        self._retrying = False

    @property
    def oldest(self) -> Message | None:
        return self._chunks[0][0] if self._chunks else None

    @property
    def starved(self) -> bool:
        return not self._chunks

    def add(self, messages: list[Message]) -> None:
        self._chunks.append(messages)

    def take(self, size: int, below: float, depth: int) -> list[Message]:
        if not self.can_start_below(below):
            return []
        size = 1 if self._retrying else size
        taken: list[Message] = []
        while self._chunks and (wanted := size - len(taken)):
            chunk = self._chunks[0]
            taken += chunk[:wanted]
            del chunk[:wanted]
            if not chunk:
                self._chunks.popleft()
        self._blocked = True
        return taken

    def can_start_below(self, offset: float) -> bool:
        return not self._blocked and bool(self._chunks) and offset_of(self._chunks[0][0]) < offset

    def settle(self, messages: list[Message], done: int, hold: bool) -> None:
        if done < len(messages):
            self._chunks.appendleft(messages[done:])
        self._blocked = self._retrying = hold

    def release(self, message: Message) -> None:
        self._blocked = False

    def overtaken(self) -> Iterator[int]:
        return iter(())


def by_key(message: Message) -> Hashable:
    """Kafka promises no order among records that have no key."""
    key = message.key()
    return offset_of(message) if key is None else key


class KeyedQueue:
    """Looks ahead only when a worker is free, and only so far: a stop has to finish what was passed over."""

    def __init__(self, key_of: Callable[[Message], Hashable]) -> None:
        self._key_of = key_of
        self._unseen: deque[Message] = deque()
        # A key has a lane while it is taken, held or ready.
        self._lanes: dict[Hashable, deque[Message]] = {}
        self._ready: list[tuple[int, int, Hashable]] = []
        self._failing: set[Hashable] = set()
        self._tiebreak = count()

    @property
    def oldest(self) -> Message | None:
        heads = (lane[0] for lane in chain(self._lanes.values(), [self._unseen]) if lane)
        return min(heads, key=offset_of, default=None)

    @property
    def starved(self) -> bool:
        return not self._unseen

    def add(self, messages: list[Message]) -> None:
        self._unseen.extend(messages)

    def take(self, size: int, below: float, depth: int) -> list[Message]:
        taken: list[Message] = []
        emptied = set()
        while len(taken) < size and self.can_start_below(below):
            key = self._ready[0][2]
            lane = self._lanes[key]
            if key in self._failing:
                if not taken:
                    heappop(self._ready)
                    taken.append(lane.popleft())
                size = 0
                break
            heappop(self._ready)
            while lane and len(taken) < size and offset_of(lane[0]) < below:
                taken.append(lane.popleft())
            if not lane:
                emptied.add(key)
        unseen = self._unseen
        while unseen and len(taken) < size and offset_of(unseen[0]) < below:
            key = self._key_of(unseen[0])
            if key not in self._lanes and len(self._failing) < MOST_FAILING_KEYS:
                self._lanes[key] = deque()
                emptied.add(key)
            if key in emptied:
                taken.append(unseen.popleft())
            elif key in self._lanes and depth and (len(self._lanes[key]) < depth or key in self._failing):
                self._lanes[key].append(unseen.popleft())
            else:
                break
        if len(taken) > 1:
            taken.sort(key=offset_of)
        return taken

    def can_start_below(self, offset: float) -> bool:
        return bool(self._ready) and self._ready[0][0] < offset

    def settle(self, messages: list[Message], done: int, hold: bool) -> None:
        if done < len(messages):
            for message in reversed(messages[done:]):
                self._lanes[self._key_of(message)].appendleft(message)
        held = self._key_of(messages[done]) if hold else None
        for key in set(map(self._key_of, messages)):
            if key == held:
                self._failing.add(key)
                continue
            self._failing.discard(key)
            if self._lanes[key]:
                self._make_ready(key)
            else:
                del self._lanes[key]

    def release(self, message: Message) -> None:
        self._make_ready(self._key_of(message))

    def overtaken(self) -> Iterator[int]:
        return map(offset_of, chain.from_iterable(self._lanes.values()))

    def _make_ready(self, key: Hashable) -> None:
        heappush(self._ready, (offset_of(self._lanes[key][0]), next(self._tiebreak), key))
