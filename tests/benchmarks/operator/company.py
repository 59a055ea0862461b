"""Ten tenants on one secured broker, each with a namespace, credentials and ten topics of its own."""

import json
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, TopicPartition

from kafkalistener.snapshots.note import Note
from tests.cluster.user import kubectl, manifest
from tests.sandbox.layout import NODE_IP
from tests.sandbox.secured import SecuredBroker
from tests.support import eventually, unique
from tests.support.background import in_the_background
from tests.support.kafka import Kafka

TENANTS, TOPICS, PARTITIONS = 10, 100, 24
BUSY_TOPICS = TOPICS // 10


def _commits(topic, offset):
    note = Note(time.time(), offset, offset, cost=0.001).encode(offset)
    return [TopicPartition(topic, number, offset, note) for number in range(PARTITIONS)]


def apply(items):
    body = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    kubectl("apply", "--server-side", "--filename=-", stdin=body)


class Company:
    """Listener n reads topic n % 100, which is tenant n % 10's. The groups of the first ten topics commit."""

    def __init__(self, broker):
        self.broker = broker
        self.kafka = Kafka(broker.bootstrap)
        prefix = unique("tenant")
        self.tenants = [f"{prefix}-{number}" for number in range(TENANTS)]
        self.count = 0
        self._end = 0
        self._members = []

    def topic_of(self, number):
        return f"{self.tenants[number % TENANTS]}.{number % TOPICS}"

    def group_of(self, number):
        return f"{self.tenants[number % TENANTS]}.listener-{number}"

    def listener(self, number, **changes):
        spec = {
            "bootstrapServers": self.broker.sasl,
            "topic": self.topic_of(number),
            "tls": {"caFrom": {"name": "kafka", "key": "ca.crt"}},
            "sasl": {
                "mechanism": "SCRAM-SHA-512",
                "username": self.tenants[number % TENANTS],
                "passwordFrom": {"name": "kafka", "key": "password"},
            },
            "image": "example.com/billing:1",
            "handler": {"python": "billing:handle"},
            "template": {"spec": {"schedulerName": "none"}},  # The pods exist, and never run.
        }
        body = manifest(f"listener-{number}", spec | changes)
        body["metadata"]["namespace"] = self.tenants[number % TENANTS]
        return body

    def found(self):
        items = []
        for tenant in self.tenants:
            password = secrets.token_hex(16)
            self.kafka.set_password(tenant, password)
            for kind in ("TOPIC", "GROUP"):
                self.kafka.allow(tenant, "READ", kind, f"{tenant}.", "PREFIXED")
            items.append({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": tenant}})
            values = {"password": password, "ca.crt": self.broker.cluster_ca.certificate}
            metadata = {"namespace": tenant, "name": "kafka"}
            items.append({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values})
        apply(items)
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(lambda number: self.kafka.topic(PARTITIONS, self.topic_of(number)), range(TOPICS)))
        self.kafka.members("any")  # That waits for the broker to load its groups.

    def grow_to(self, count):
        """Every group starts caught up, with a commit and a note for each partition."""
        numbers, self.count = range(self.count, count), count
        for number in numbers:
            group, topic, busy = self.group_of(number), self.topic_of(number), number % TOPICS < BUSY_TOPICS
            request = [ConsumerGroupTopicPartitions(group, _commits(topic, self._end if busy else 0))]
            self.kafka.admin.alter_consumer_group_offsets(request)[group].result()
            if busy:
                self._join(group, topic)
        eventually(self._joined, "the committing groups have a member each")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(apply, ([self.listener(number) for number in numbers[at::4]] for at in range(4))))

    def committing(self):
        """Each second, every busy partition gets a record and every busy group commits it."""

        def commit(ended):
            while not ended.wait(1 - time.time() % 1):
                for topic in map(self.topic_of, range(BUSY_TOPICS)):
                    for partition in range(PARTITIONS):
                        self.kafka.producer.produce(topic, b"x", partition=partition)
                self.kafka.producer.flush()
                self._end += 1
                for member, topic in self._members:
                    member.commit(offsets=_commits(topic, self._end))
                    member.poll(0)

        return in_the_background(commit)

    def close(self):
        with ThreadPoolExecutor(20) as pool:
            pool.map(lambda each: each[0].close(), self._members)
        kubectl("delete", "namespace", *self.tenants, "--wait=false", "--ignore-not-found")

    def _join(self, group, topic):
        """The member fetches nothing, which leaves the machine to the operator."""

        def hold(member, partitions):
            member.assign(partitions)
            member.pause(partitions)

        settings = {"group.id": group, "enable.auto.commit": False, "max.poll.interval.ms": 3_600_000}
        member = Consumer(self.kafka.properties | settings)
        member.subscribe([topic], on_assign=hold)
        self._members.append((member, topic))

    def _joined(self):
        for member, _ in self._members:
            member.poll(0)
        return all(member.assignment() for member, _ in self._members)


@contextmanager
def a_company():
    with SecuredBroker(NODE_IP, java_options=()) as broker, closing(Company(broker)) as company:
        company.found()
        yield company
