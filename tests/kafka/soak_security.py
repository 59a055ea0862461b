"""Tokens that run out, and listeners at the stated limits."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from confluent_kafka import Producer
from confluent_kafka.admin import NewTopic

from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.reader import GroupQuery, Reader
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.subscription import MAX_PARTITIONS, Subscription
from tests.kafka.test_security import SEES, admin_for, flags, read
from tests.sandbox.broker import Broker
from tests.support import eventually, unique
from tests.support.kafka import Kafka
from tests.support.logins import Secured


@contextmanager
def overhearing(address):
    """Yields another address for a port, and what clients have sent to it."""
    host, port = address.split(":")
    heard = bytearray()

    def pass_on(source, target, copy):
        with suppress(OSError):
            while data := source.recv(65536):
                copy += data
                target.sendall(data)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((host, int(port))) as broker:
                threading.Thread(
                    target=pass_on, args=(broker, self.request, bytearray()), daemon=True
                ).start()
                pass_on(self.request, broker, heard)

    with socketserver.ThreadingTCPServer((host, 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{host}:{server.server_address[1]}", heard
        server.shutdown()


def test_tokens_are_renewed_and_carry_the_extensions(listener, tmp_path):
    with Secured() as secured, overhearing(secured.sasl_in_clear) as (address, heard):
        login = secured.login("confluent-cloud-oauth")
        login.spec.update(bootstrapServers=address, tls={"enabled": False})
        secured.tokens.lifetimes[login.user] = 4
        orders = listener(SEES, kafka=secured.kafka, **login.spec)
        secured.allow_reading(login.user, orders.topic, orders.group)
        orders.send(range(1))
        consumer, reader = orders.start(*flags(login, tmp_path)), Reader(admin_for(login))
        orders.has_committed(1)

        eventually(lambda: len(secured.tokens.requests) > 9, "several tokens have run out")
        orders.send(range(1))
        orders.has_committed(2)
        assert orders.seen() == [0, 1]
        eventually(lambda: getattr(read(reader, orders.topic, orders.group), "lag", None) == 0, "a reading")
        assert b"\x01identityPoolId=pool-0000\x01logicalCluster=lkc-000000\x01" in heard

        secured.tokens.secrets[login.user] = "revoked"
        consumer.says("Cannot get a token")
        assert "remote text" not in consumer.log


def test_a_thousand_topics_with_ten_thousand_partitions_and_a_record_of_90_mb(listener):
    with Broker(settings={"message.max.bytes": 100_000_000}) as broker:
        kafka = Kafka(broker.bootstrap)
        topics = [unique("topic") for _ in range(1000)]
        for first in range(0, 1000, 100):
            for made in kafka.admin.create_topics(
                [NewTopic(each, 10) for each in topics[first:][:100]]
            ).values():
                made.result()
        query = GroupQuery("group", Subscription(tuple(topics)))
        reader = Reader(Admin(Connection((broker.bootstrap,))))
        eventually(
            lambda: len(getattr(reader.read([query])[query], "partitions", ())) == MAX_PARTITIONS,
            "a reading",
            120,
        )

        producer = Producer(kafka.properties | {"message.max.bytes": 100_000_000})
        producer.produce(topics[-1], bytes(90_000_000))
        assert producer.flush(60) == 0
        source = "def handle(record):\n    see(len(record.value))\n"
        orders = listener(source, kafka=kafka, topics=topics, config={"session.timeout.ms": 45_000})
        orders.start()
        orders.sees([90_000_000])
