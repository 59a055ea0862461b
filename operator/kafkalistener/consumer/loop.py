"""The poll loop: the only thread that touches the Kafka consumer."""

import logging
import time

import msgspec
from confluent_kafka import Consumer, KafkaError

from kafkalistener.consumer import calls
from kafkalistener.consumer.commits import Commits
from kafkalistener.consumer.committer import Committer
from kafkalistener.consumer.dispatcher import Dispatcher
from kafkalistener.consumer.handler import Handler
from kafkalistener.consumer.hooks import Hooks
from kafkalistener.consumer.intake import Intake
from kafkalistener.consumer.lifecycle import Lifecycle
from kafkalistener.consumer.membership import COMMIT_SECONDS, Membership
from kafkalistener.consumer.producers import Courier, Plain, Printer, Transactional
from kafkalistener.consumer.sink import Sink
from kafkalistener.consumer.turn import Turn
from kafkalistener.consumer.workers import Workers
from kafkalistener.kafka import clients
from kafkalistener.kafka.consumer_errors import oversized_fetch
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.snapshots.settings import ConsumerSettings

_TICK_SECONDS = 0.1
_WORKING_TICK_SECONDS = 0.01
_AWAITED_TICK_SECONDS = 0.002
log = logging.getLogger(__name__)


class Loop:
    def __init__(
        self,
        settings: ConsumerSettings,
        client_id: str,
        handler: Handler,
        workers: Workers,
        hooks: Hooks,
        lifecycle: Lifecycle,
        *,
        print_outputs: bool,
    ) -> None:
        """Raises KafkaException for a property that the client refuses."""
        if print_outputs and settings.transactional:
            settings = msgspec.structs.replace(settings, delivery="AtLeastOnce")
        self._settings = settings
        self._handler = handler
        self._hooks = hooks
        self._lifecycle = lifecycle
        dispatcher = self.dispatcher = Dispatcher(
            settings, time.monotonic, batches=handler.batches, asyncio=handler.is_async
        )
        dispatcher.start = lambda turn: workers.submit(self._run_turn(turn))
        dispatcher.wake = lifecycle.wake
        self._commits = Commits(dispatcher)
        committer = Committer(self._commits, awaited=dispatcher.policy.awaited)
        self._commits.send = committer.send
        callbacks = {"on_commit": committer.on_commit, "error_cb": self._on_error}
        properties = clients.consumer(settings, client_id) | callbacks
        self._client = committer.client = Consumer(properties)
        self._sink: Sink | None = None
        self._transactions: Transactional | None = None
        if settings.written_topics:
            courier = Printer() if print_outputs else self._courier(client_id)
            self._sink = Sink(courier, dispatcher, self._commits, lifecycle, batches=handler.batches)
            dispatcher.send = self._sink.submit
            if self._transactions:
                self._commits.send = self._sink.submit
        self.intake = Intake(self._client, dispatcher, lifecycle)
        self._membership = Membership(
            committer, self._commits, dispatcher, self.intake, hooks, lifecycle, client_id, self._tend
        )
        self._last_whole_read = self._last_metadata = 0.0

    def run(self) -> None:
        """Until a stop is asked for. Then it finishes the work in hand and commits, still polling."""
        lifecycle, dispatcher = self._lifecycle, self.dispatcher
        while not lifecycle.stopping:
            self._step()
        dispatcher.drain(list(dispatcher.partitions.values()))
        log.info("Stopping")
        deadline = lifecycle.stop_asked_at + self._settings.drain_seconds
        while not dispatcher.drained and time.monotonic() < deadline:
            self._step()
        # Not left to close(): while a rebalance is under way, a commit succeeds only after more polls.
        deadline = max(deadline, time.monotonic() + min(COMMIT_SECONDS, self._settings.drain_seconds / 4))
        while not self._commits.settled and time.monotonic() < deadline:
            self._step()

    def close(self) -> None:
        """Revokes the partitions and leaves the group. It can hang."""
        self._client.close()

    def _step(self) -> None:
        now = self._lifecycle.last_beat = time.monotonic()
        self._membership.tick()
        self.intake.resume_lightened()
        if self._sink and self._sink.fenced:
            self._sink.fenced, self._membership.subscriber.must_rejoin = False, True
        # Asked before a confirmed commit gives the workers more: other partitions could have shared it.
        hungry = not self._lifecycle.stopping and self.intake.hungry
        until_retry = self._tend()
        if overdue := now - self._last_whole_read >= _TICK_SECONDS and not self._lifecycle.stopping:
            self._last_whole_read = now  # Even when sated, so that one partition's backlog hides no other's.
        whole_batch = hungry or overdue
        # The client can wake us for a record and a worker can wake us for a commit, but not both at once.
        if (pause := self._pause(hungry)) is None:
            busy = self.dispatcher.count or self._membership.openings
            self.intake.read(
                min(_WORKING_TICK_SECONDS if busy else _TICK_SECONDS, until_retry), whole_batch=True
            )
            return
        in_flight = self._commits.in_flight
        came = (whole_batch or in_flight or self._lifecycle.stopping) and self.intake.read(
            0, whole_batch=whole_batch
        )
        if not (came and hungry) and self._commits.in_flight is in_flight:
            self.dispatcher.wake_below = 0 if hungry else self.dispatcher.count // 2
            self._lifecycle.sleep(min(pause, until_retry))
            self.dispatcher.wake_below = 0

    def _pause(self, hungry: bool) -> float | None:
        """How long to sleep, unless a worker wakes us. None if it is better to wait in the client."""
        dispatcher = self.dispatcher
        if not hungry:
            return _WORKING_TICK_SECONDS
        if dispatcher.policy.awaited and dispatcher.weight:
            return _AWAITED_TICK_SECONDS
        return None

    def _tend(self) -> float:
        """All that has to go on inside a revoke too. Returns the seconds until a retry is due."""
        if self._transactions and time.monotonic() - self._last_metadata > _WORKING_TICK_SECONDS:
            self._transactions.group_metadata = self._client.consumer_group_metadata()
            self._last_metadata = time.monotonic()
        self._hooks.tick()
        until_retry = self.dispatcher.tick()
        self._commits.tick()
        return until_retry

    def _on_error(self, error: KafkaError) -> None:
        if fault := oversized_fetch(error):
            self._lifecycle.fail(FaultError(fault))

    async def _run_turn(self, turn: Turn) -> None:
        try:
            await calls.run(turn, self._handler)
            self.dispatcher.returned(turn)
        except BaseException as error:
            self.dispatcher.drop([turn.partition])
            self._lifecycle.fail(error)

    def _courier(self, client_id: str) -> Courier:
        properties = clients.producer(self._settings, client_id)
        if not self._settings.transactional:
            return Plain(properties)
        self._transactions = Transactional(properties)
        return self._transactions
