"""Keeps the client subscribed to the right topics, and asks the broker what the client does not say."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from typing import Any

from confluent_kafka import Consumer, ConsumerGroupState, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient

from kafkalistener.consumer.workers import Workers
from kafkalistener.kafka import clients
from kafkalistener.snapshots.settings import ConsumerSettings
from kafkalistener.snapshots.subscription import PartitionId

_PATTERN_SECONDS = 10.0
_IMPATIENT_SECONDS = 1.0
_TIMEOUT = 4.0
Callback = Callable[[Consumer, list[TopicPartition]], None]
log = logging.getLogger(__name__)


class _Question:
    """Asked again and again on a thread of its own, so that a silent broker never holds up a poll."""

    def __init__(self, ask: Callable[[], Any], asked_at: float) -> None:
        self._ask = ask
        self._asked_at = asked_at
        self._thread: Workers | None = None
        self._pending: Future[Any] | None = None

    def answer(self, every: float) -> Any:
        """None, unless a new one has come."""
        if self._pending and self._pending.done():
            answered, self._pending = self._pending, None
            try:
                return answered.result()
            except KafkaException as error:
                log.info("Kafka answered %s; asking again", error.args[0].name())
        elif not self._pending and time.monotonic() - self._asked_at > every:
            self._thread = self._thread or Workers()
            self._asked_at, self._pending = time.monotonic(), self._thread.call(self._ask)
        return None


class Subscriber:
    def __init__(
        self, client: Consumer, settings: ConsumerSettings, client_id: str, callbacks: dict[str, Callback]
    ) -> None:
        self._client = client
        self._settings = settings
        self._client_id = client_id
        self._subscription = subscription = settings.subscription
        self._callbacks = callbacks
        self._topics: list[str] = []
        self._matches = _Question(
            lambda: subscription.select(self._admin.list_topics(timeout=_TIMEOUT).topics), -math.inf
        )
        self._group = _Question(self._describe_group, time.monotonic())
        self.must_rejoin = False
        self._leaving = False
        if not subscription.pattern:
            self._subscribe(list(subscription.topics))

    def tick(self) -> None:
        if self.must_rejoin:
            self.must_rejoin, self._leaving = False, True
            self._client.unsubscribe()
        if self._leaving:
            # During a rebalance the client puts off leaving, and an earlier subscribe would call it off.
            if not self._client.assignment():
                self._leaving = False
                self._subscribe(self._topics)
        elif self._subscription.pattern:
            topics = self._matches.answer(_PATTERN_SECONDS if self._topics else _IMPATIENT_SECONDS)
            if topics is not None and topics != self._topics:
                self._subscribe(topics)

    def joined_empty_handed(self) -> bool:
        """Under KIP-848 such a member gets no callback, and a rollout would wait for it for ever."""
        group = (
            self._group.answer(_IMPATIENT_SECONDS) if self._settings.group_protocol == "consumer" else None
        )
        return group is not None and self._client.memberid() in (member.member_id for member in group.members)

    def share(self, assigned: list[TopicPartition]) -> list[PartitionId]:
        """With `topicPartitions`, each member takes its share of the list, whatever the assignor dealt it.

        In an eager rebalance all give up their shares before any takes a new one, so none has two owners.
        """
        if not self._subscription.partitions:
            return [PartitionId(each.topic, each.partition) for each in assigned]
        try:
            group = self._describe_group()
        except KafkaException as error:
            log.warning("Cannot read the group's members (%s); joining again", error.args[0].name())
            self.must_rejoin = True
            return []
        members = [member.member_id for member in group.members]
        if group.state != ConsumerGroupState.STABLE or (own := self._client.memberid()) not in members:
            return []  # Another rebalance has begun.
        return list(self._subscription.share(str(own), members))

    def _subscribe(self, topics: list[str]) -> None:
        self._topics = topics
        if topics:
            self._client.subscribe(topics, **self._callbacks)
        else:
            self._client.unsubscribe()

    @cached_property
    def _admin(self) -> AdminClient:
        return self._connect()

    def _connect(self) -> AdminClient:
        return AdminClient(clients.admin(self._settings, self._client_id))

    def _describe_group(self) -> Any:
        group_id = self._settings.group_id
        admin = self._connect()  # A new one: after an outage, an old one may never find the coordinator.
        return admin.describe_consumer_groups([group_id], request_timeout=_TIMEOUT)[group_id].result()
