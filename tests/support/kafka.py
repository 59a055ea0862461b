"""The broker as a user sees it, with none of the product's code in between."""

import logging

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    ConsumerGroupState,
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Producer,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AdminClient,
    NewPartitions,
    NewTopic,
    OffsetSpec,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from tests.support import eventually, unique

_COORDINATOR_AWAY = (
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError._TRANSPORT,
    KafkaError._TIMED_OUT,
)


class Kafka:
    def __init__(self, bootstrap):
        self.bootstrap = bootstrap
        self.properties = {
            "bootstrap.servers": bootstrap,
            "reconnect.backoff.max.ms": 500,
            "logger": logging.getLogger("tests.librdkafka"),
        }
        self.admin = AdminClient(self.properties)
        self.producer = Producer(self.properties | {"enable.idempotence": True, "message.max.bytes": 10**7})

    def topic(self, partitions=1, name=None, config=None):
        """Creates a topic, and returns its name once it can be read."""
        name = name or unique("topic")
        config = {"retention.ms": "-1"} | (config or {})  # Some tests send old timestamps.
        self.admin.create_topics([NewTopic(name, partitions, config=config)])[name].result()
        self._await_partitions(name, partitions)
        return name

    def grow(self, topic, partitions):
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        self._await_partitions(topic, partitions)

    def delete(self, *topics):
        for topic in topics:
            self.admin.delete_topics([topic])[topic].result()

    def set_password(self, user, password):
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            change = UserScramCredentialUpsertion(
                user, ScramCredentialInfo(mechanism, 4096), password.encode()
            )
            self.admin.alter_user_scram_credentials([change])[user].result()

    def allow(self, user, operation, kind, name, pattern="LITERAL"):
        """Returns once the broker applies the ACL, and so whatever was changed before it."""
        acl = (kind, name, pattern, f"User:{user}", "*", operation, "ALLOW")
        [created] = self.admin.create_acls([AclBinding(*acl)]).values()
        created.result()
        eventually(lambda: self.admin.describe_acls(AclBindingFilter(*acl)).result(), "the ACL applies")

    def in_sync(self):
        """Whether every copy of every partition is up to date, so that a broker may go."""
        try:
            topics = self.admin.list_topics(timeout=5).topics.values()
        except KafkaException:
            return False
        return all(len(p.isrs) == len(p.replicas) for topic in topics for p in topic.partitions.values())

    def topics(self):
        return set(self.admin.list_topics(timeout=10).topics)

    def produce(self, topic, values, **fields):
        """Sends each value with the same key, partition or headers, and waits for the broker."""
        self.produce_each(topic, ({"value": value} | fields for value in values))

    def produce_each(self, topic, records):
        """Each record is a dict of the producer's keyword arguments."""
        errors = []
        for record in records:
            while len(self.producer) > 50_000:
                self.producer.poll(0.01)
            self.producer.produce(
                topic, on_delivery=lambda error, _: error and errors.append(error), **record
            )
        assert self.producer.flush(60) == 0
        assert not errors, errors[0]

    def produce_in_a_transaction(self, topic, values):
        """To partition 0, which then ends in a marker."""
        producer = Producer(self.properties | {"transactional.id": unique("writer")})
        producer.init_transactions(60)
        producer.begin_transaction()
        for value in values:
            producer.produce(topic, value, partition=0)
        producer.commit_transaction(60)

    def ends(self, topic, isolation=IsolationLevel.READ_UNCOMMITTED):
        described = self.admin.describe_topics(TopicCollection([topic]))[topic].result()
        wanted = {TopicPartition(topic, each.id): OffsetSpec.latest() for each in described.partitions}
        found = self.admin.list_offsets(wanted, isolation_level=isolation)
        return {each.partition: end.result().offset for each, end in found.items()}

    def await_transactions(self, topic):
        """A killed producer's transaction hides all that follows it, until the broker times it out."""
        eventually(
            lambda: self.ends(topic, IsolationLevel.READ_COMMITTED) == self.ends(topic),
            f"no transaction is open in {topic}",
            interval=0.2,
        )

    def commits(self, group):
        """Each committed TopicPartition, with its offset and metadata."""
        self.members(group)  # librdkafka crashes if the next request finds no coordinator.
        request = [ConsumerGroupTopicPartitions(group)]
        found = self._answer(
            lambda: self.admin.list_consumer_group_offsets(request, request_timeout=4)[group]
        ).topic_partitions
        return [each for each in found or () if each.offset >= 0]

    def committed(self, group, topic):
        return {each.partition: each.offset for each in self.commits(group) if each.topic == topic}

    def members(self, group):
        """Each member's partitions, if the group is stable."""
        try:
            description = self._answer(
                lambda: self.admin.describe_consumer_groups([group], request_timeout=4)[group]
            )
        except KafkaException as error:
            if error.args[0].code() != KafkaError.GROUP_ID_NOT_FOUND:
                raise
            return []
        if description.state != ConsumerGroupState.STABLE:
            return []
        return [member.assignment.topic_partitions for member in description.members]

    def read(self, topic):
        """Every message in the topic that a read-committed consumer can see now."""
        consumer = Consumer(self.properties | {"group.id": unique("reader"), "enable.partition.eof": True})
        unread = set(self.ends(topic))
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unread])
        messages = []

        def read_all():
            for message in consumer.consume(10_000, 0.02):
                if message.error() is None:
                    messages.append(message)
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unread.discard(message.partition())
            return not unread

        try:
            eventually(read_all, f"reading {topic}", interval=0)
        finally:
            consumer.close()
        return messages

    def _await_partitions(self, topic, count):
        def readable():
            try:
                return len(self.ends(topic)) == count
            except KafkaException:
                return False

        eventually(readable, f"{topic} has {count} partitions")
        self.producer.list_topics(topic, timeout=10)

    def _answer(self, ask):
        """A broker that has just started takes a moment to load its groups."""

        def answered():
            error = (future := ask()).exception()
            if error and error.args[0].code() == KafkaError._TIMED_OUT:
                self.admin = AdminClient(self.properties)  # The old one may never find the coordinator again.
            assert not (error and error.args[0].code() in _COORDINATOR_AWAY), error
            return future

        return eventually(answered, "the group's coordinator answers").result()
