"""Keeps the client subscribed to the right topics, and turns its assignments into the partitions to read."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from confluent_kafka import Consumer, ConsumerGroupState, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient

from kafkalistener.kafka import clients
from kafkalistener.snapshots.settings import ConsumerSettings
from kafkalistener.snapshots.subscription import PartitionId

_PATTERN_SECONDS = 10.0
_TIMEOUT = 4.0
Callback = Callable[[Consumer, list[TopicPartition]], None]
log = logging.getLogger(__name__)


class Subscriber:
    def __init__(
        self, client: Consumer, settings: ConsumerSettings, client_id: str, callbacks: dict[str, Callback]
    ) -> None:
        self._client = client
        self._settings = settings
        self._subscription = subscription = settings.subscription
        self._callbacks = callbacks
        self._topics: list[str] = []
        self._listing: Future[list[str] | None] | None = None
        self._listed_at = -math.inf
        self.must_rejoin = False
        if subscription.pattern or subscription.partitions:
            self._admin = AdminClient(clients.connection(settings.brokers, client_id))
            self._background = ThreadPoolExecutor(1, "topics")
        if not subscription.pattern:
            self._subscribe(list(subscription.topics))

    def tick(self) -> None:
        if self.must_rejoin:
            self.must_rejoin = False
            self._client.unsubscribe()
            self._subscribe(self._topics)
        if not self._subscription.pattern:
            return
        if self._listing and self._listing.done():
            topics, self._listing = self._listing.result(), None
            if topics is not None and topics != self._topics:
                self._subscribe(topics)
        elif not self._listing and time.monotonic() - self._listed_at > (
            _PATTERN_SECONDS if self._topics else 1
        ):
            self._listed_at = time.monotonic()
            self._listing = self._background.submit(self._matching_topics)

    def share(self, assigned: list[TopicPartition]) -> list[PartitionId]:
        """With `topicPartitions`, each member takes its share of the list, whatever the assignor dealt it.

        In an eager rebalance all give up their shares before any takes a new one, so none has two owners.
        """
        if not self._subscription.partitions:
            return [PartitionId(each.topic, each.partition) for each in assigned]
        group_id = self._settings.group_id
        try:
            group = self._admin.describe_consumer_groups([group_id], request_timeout=_TIMEOUT)[
                group_id
            ].result()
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

    def _matching_topics(self) -> list[str] | None:
        try:
            return self._subscription.select(self._admin.list_topics(timeout=_TIMEOUT).topics)
        except KafkaException as error:
            log.warning("Cannot list the topics: %s", error.args[0].name())
            return None
