"""Hands records to workers and takes them back. All shared state is under its lock, and it does no I/O."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from heapq import heappop, heappush
from itertools import count

from confluent_kafka import Message

from kafkalistener.consumer.acks import NO_WAIT, Receipt
from kafkalistener.consumer.commit_policy import CommitPolicy
from kafkalistener.consumer.errors import Nack
from kafkalistener.consumer.pace import Pace
from kafkalistener.consumer.partition import Partition
from kafkalistener.consumer.tally import Tally
from kafkalistener.consumer.turn import Turn
from kafkalistener.consumer.verdicts import judge
from kafkalistener.snapshots.settings import AckMode, ConsumerSettings
from kafkalistener.snapshots.subscription import PartitionId

_MOST_BYTES_SENDING = 16 << 20
_LOCK_RETRY_SECONDS = 0.0005
_TURN_BYTES = 4096  # Which also keeps the turns in hand to a few thousand.


class Dispatcher:
    """The three callbacks run under the lock and must not block."""

    start: Callable[[Turn], None]
    """Has a worker run the turn, and then call `returned`."""
    send: Callable[[Turn], None]
    """Has the turn's outputs sent, and then `sent` called."""
    wake: Callable[[], None]
    """The poll loop has something to do."""

    def __init__(
        self, settings: ConsumerSettings, clock: Callable[[], float], *, batches: bool, asyncio: bool
    ) -> None:
        self.settings = settings
        self.clock = clock
        self.lock = threading.RLock()
        self.partitions: dict[PartitionId, Partition] = {}
        self.topics: set[str] = set()
        """All that have ever been assigned."""
        self.policy = CommitPolicy(settings, clock())
        self.pace = Pace()
        self.tally = Tally()
        self.busy = 0
        """Workers that have a turn, or are kept free for one."""
        self._sending: dict[Turn, int] = {}
        self._sending_bytes = 0
        self.weight = 0
        self.count = 0
        self.wake_below = -1
        """The poll loop sleeps until fewer records than this wait."""
        self._batches = batches
        self._asyncio = asyncio
        # Worked out once, since every turn asks.
        self._at_most_once = settings.at_most_once
        self._confirms_each = settings.ack_mode == AckMode.RECORD
        self._look_ahead_seconds = settings.drain_seconds / 2
        self._runnable: OrderedDict[Partition, None] = OrderedDict()
        self._draining: set[Partition] = set()
        self._retries: list[tuple[float, int, Partition, Message]] = []
        self._tiebreak = count()

    @property
    def cost(self) -> float | None:
        """The pod's seconds per record."""
        each = self.pace.seconds_per_record
        return None if each is None else each / self.settings.max_in_flight

    # The poll loop calls these.

    def assign(self, id: PartitionId) -> Partition:
        with self.lock:
            self.topics.add(id.topic)
            partition = self.partitions[id] = Partition(id, self.settings)
            return partition

    def open(self, partition: Partition) -> None:
        with self.lock:
            partition.open = True
            self._touch(partition)
            self._pump()

    def add(self, partition: Partition, messages: list[Message]) -> None:
        """Starts nothing before `end_batch`, so that a batch handler gets the whole poll."""
        with self.lock:
            if partition.owned:
                before = partition.weight
                new = partition.add(messages)
                self.policy.divide(partition, new)
                self.count += len(new)
                self.weight += partition.weight - before

    def reach_end(self, partition: Partition, offset: int) -> None:
        with self.lock:
            partition.reach_end(offset)
            self._touch(partition)

    def end_batch(self, partitions: Iterable[Partition]) -> None:
        with self.lock:
            for partition in partitions:
                self.policy.end_batch(partition)
                self._touch(partition)
            self._pump()

    def tick(self) -> float:
        """Starts the retries that are due, and returns the seconds until the next."""
        with self.lock:
            now = self.clock()
            while self._retries and self._retries[0][0] <= now:
                _, _, partition, message = heappop(self._retries)
                partition.queue.release(message)
                self._touch(partition)
            self._pump()
            return self._retries[0][0] - now if self._retries else math.inf

    def confirm(self, partition: Partition, offset: int) -> None:
        """The broker holds this offset."""
        with self.lock:
            if not partition.owned:
                return
            partition.committed = offset
            waiting, partition.awaiting_commit = partition.awaiting_commit, []
            for turn in waiting:
                self.start(turn) if turn.end <= offset else partition.awaiting_commit.append(turn)
            self._answer_acks(partition, offset)
            if self._confirms_each:
                self._runnable[partition] = None
                self._pump()

    def drain(self, partitions: Iterable[Partition]) -> None:
        """From now on only what lies below their highest started records starts, and nothing else does."""
        with self.lock:
            for partition in partitions:
                if partition.owned and not partition.draining:
                    partition.draining = True
                    self._draining.add(partition)
                    self._touch(partition)
                    for turn in partition.turns:
                        turn.halted = not self._at_most_once

    @property
    def drained(self) -> bool:
        with self.lock:
            return all(partition.drained for partition in self._draining)

    def drop(self, partitions: Iterable[Partition]) -> None:
        """Whatever is still running for them will be ignored."""
        with self.lock:
            for partition in [each for each in partitions if each.owned]:
                partition.owned = False
                del self.partitions[partition.id]
                self._draining.discard(partition)
                self.policy.forget(partition)
                self.busy -= len(partition.awaiting_commit)
                self.weight -= partition.weight
                self.count -= partition.count
                self._answer_acks(partition, math.inf)
                for turn in partition.turns:
                    turn.halted = True
                partition.discard()
            self._retries = sorted(each for each in self._retries if each[2].owned)
            self._runnable = OrderedDict.fromkeys(self.partitions.values())
            self._pump()

    # Workers and the sink call these.

    def returned(self, turn: Turn) -> None:
        # A thread that blocks gets the lock before it has the GIL. So the next blocks too, and so on.
        while not self.lock.acquire(blocking=False):
            time.sleep(_LOCK_RETRY_SECONDS)
        try:
            self.busy -= 1
            self.tally.busy_seconds += turn.seconds
            if turn.done:
                self.pace.observe(turn.done, turn.seconds)
            self._conclude(turn)
        finally:
            self.lock.release()

    def sent(self, turn: Turn) -> None:
        """The broker has the outputs of every message that is `done`; or the turn has a new error."""
        with self.lock:
            self._sending_bytes -= self._sending.pop(turn)
            if turn.error:
                self._conclude(turn)
            else:
                self._settle(turn)

    def _acknowledge(self, partition: Partition, offset: int, through: bool) -> Receipt:
        with self.lock:
            if not partition.owned:
                return NO_WAIT
            self.weight -= partition.acknowledge(offset, through)
            self.policy.touch(partition)
            if not self.policy.awaited or (finished := partition.finished) <= max(
                offset, partition.committed
            ):
                return NO_WAIT
            confirmation: Future[None] = Future()
            partition.confirmations.append((finished, confirmation))
            self.wake()
        if self._asyncio:
            return Receipt(confirmation)
        confirmation.result()
        return NO_WAIT

    # The rest runs under the lock.

    def _conclude(self, turn: Turn) -> None:
        if turn.partition.owned:
            if turn.error and not isinstance(turn.error, Nack):
                self.tally.failures[turn.partition.id.topic] += 1
            judge(turn)
        turn.error = (
            None  # Its traceback leads back to the turn through a Record, where the GC cannot follow.
        )
        if turn.outputs and turn.partition.owned:
            self._sending[turn] = _TURN_BYTES + sum(record.size for record in turn.outputs)
            self._sending_bytes += self._sending[turn]
            self.send(turn)
            self._pump()
        else:
            self._settle(turn)

    def _settle(self, turn: Turn) -> None:
        partition = turn.partition
        if partition.owned:
            before = partition.weight
            partition.settle(turn)
            self.weight += partition.weight - before
            self.count -= turn.done
            self._count_outcomes(turn)
            now = self.clock()
            if turn.retry_after is not None:
                retry = (now + turn.retry_after, next(self._tiebreak), partition, turn.messages[turn.done])
                heappush(self._retries, retry)
            self._touch(partition)
            commit_due = turn.done and self.policy.count(turn.done, now)
            if commit_due or self.policy.awaited or self._draining or self.count < self.wake_below:
                self.wake()
        turn.messages, turn.outputs = [], []  # A record that the handler keeps must not keep these.
        self._pump()

    def _count_outcomes(self, turn: Turn) -> None:
        topic = turn.partition.id.topic
        self.tally.records[topic, "handled"] += turn.done - len(turn.left)
        if turn.left:
            outcome = "dead_lettered" if self.settings.on_error.dead_letter_topic else "dropped"
            self.tally.records[topic, outcome] += len(turn.left)

    def _touch(self, partition: Partition) -> None:
        if partition.owned:
            self._runnable[partition] = None
            self.policy.touch(partition)

    def _pump(self) -> None:
        while (
            self._runnable
            and self.busy < self.settings.max_in_flight
            and self._sending_bytes < _MOST_BYTES_SENDING
        ):
            partition, _ = self._runnable.popitem(last=False)
            if not (messages := self._take(partition)):
                continue
            self._runnable[partition] = None  # At the back, so that partitions take turns.
            turn = Turn(partition, messages, self._acknowledge)
            partition.turns.add(turn)
            self.busy += 1
            self.policy.touch(partition)
            if self._at_most_once:
                partition.awaiting_commit.append(turn)
                self.wake()
            else:
                self.start(turn)

    def _take(self, partition: Partition) -> list[Message]:
        settings = self.settings
        unconfirmed = self._confirms_each and partition.committed < partition.reached
        if not partition.open or unconfirmed or (self._draining and not partition.draining):
            return []
        if self._batches:
            size = partition.batch_limit
        elif settings.ordering == "Partition":
            size = min(self.pace.turn_size, self.policy.most_per_turn, settings.max_batch_size)
        else:
            size = 1  # Otherwise one slow key would hold up the others in its turn.
        # AtMostOnce would commit, and could lose, any record that it passed over.
        depth = 0 if self._at_most_once else self.pace.records_within(self._look_ahead_seconds)
        return partition.queue.take(size, partition.started if partition.draining else math.inf, depth)

    def _answer_acks(self, partition: Partition, committed: float) -> None:
        waiting, partition.confirmations = partition.confirmations, []
        for offset, confirmation in waiting:
            if offset <= committed:
                confirmation.set_result(None)
            else:
                partition.confirmations.append((offset, confirmation))
