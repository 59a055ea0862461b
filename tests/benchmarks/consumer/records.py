"""The records that the contenders read."""

import random
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, cycle, islice

from confluent_kafka import Producer

from tests.support import unique

KEYS = 10_000
LIVE_RATE = 100
_HEADERS = [
    ("traceparent", b"00-" + b"a" * 32 + b"-" + b"b" * 16 + b"-01"),
    ("content-type", b"application/json"),
    ("source", b"checkout"),
]


@dataclass(frozen=True)
class Backlog:
    """A topic that is full before its reader starts."""

    records: int
    size: int = 100
    partitions: int = 8
    dressed: bool = False
    """With three headers, and compressed with zstd."""

    def fill(self, kafka):
        topic = kafka.topic(self.partitions, unique("bench"))
        compression = "zstd" if self.dressed else "none"
        tuning = {
            "linger.ms": 100,
            "batch.size": 65_536,
            "message.max.bytes": 1_040_000,
            "compression.type": compression,
        }
        producer = Producer(kafka.properties | tuning)
        headers = _HEADERS if self.dressed else None
        # Making each record anew would take longer than all the runs that read it.
        distinct = min(100_000, 10_000_000 // self.size)
        customers = random.Random(0).choices(range(KEYS), k=distinct)
        orders = cycle([_order(number, customer, self.size) for number, customer in enumerate(customers)])
        for begun in range(0, self.records, distinct):
            for key, value in islice(orders, min(distinct, self.records - begun)):
                producer.produce(topic, value, key, headers=headers)
            producer.flush()
        assert sum(kafka.ends(topic).values()) == self.records
        return topic


@contextmanager
def trickle(kafka, topic):
    """Sends `LIVE_RATE` records a second, each at once and with the time in it."""
    producer = Producer(kafka.properties | {"linger.ms": 0, "socket.nagle.disable": True})
    done = threading.Event()

    def send():
        began = time.monotonic()
        for number in count():
            if done.wait(began + number / LIVE_RATE - time.monotonic()):
                return
            key, value = _order(number, number % KEYS, 100)
            producer.produce(topic, value, key)
            producer.poll(0)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()
        producer.flush()


def _order(number, customer, size):
    key = b"customer-%05d" % customer
    head = b'{"id":%d,"sent":%.6f,"customer":"%s","note":"' % (number, time.time(), key)
    if size < len(head) + 2:
        return key, (b'{"id":%d}' % (number % 1000)).ljust(size)
    return key, head + b"x" * (size - len(head) - 2) + b'"}'
