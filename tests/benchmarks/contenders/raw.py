"""The limit: the shortest confluent-kafka loop that does the same work with the same guarantee."""

import http.client

import msgspec
from confluent_kafka import Consumer, Producer
from meter import TASK, count, count_with_delay, decode

consumer = Consumer(TASK.tuning | TASK.membership | {"enable.auto.commit": False})
consumer.subscribe([TASK.topic])


def batches():
    """Commits after each, without waiting for the answer."""
    for messages in polls():
        yield messages
        consumer.commit(asynchronous=True)


def polls():
    while True:
        if (first := consumer.poll(0.1)) is not None:
            yield [first, *consumer.consume(499, 0)]


def each(source=batches):
    for messages in source():
        for message in messages:
            decode(message.value())
            count(1)


def uncommitted():
    each(polls)


def batch():
    for messages in batches():
        count(len([decode(message.value()) for message in messages]))


def committing():
    for messages in polls():
        for message in messages:
            decode(message.value())
            count(1)
            consumer.commit(message, asynchronous=False)


def timing():
    for messages in batches():
        for message in messages:
            count_with_delay(decode(message.value()))


def posting():
    connection = http.client.HTTPConnection("127.0.0.1", TASK.port)
    for messages in batches():
        for message in messages:
            connection.request("POST", "/", message.value())
            connection.getresponse().read()


def forwarding():
    producer = Producer(TASK.producer)
    for messages in batches():
        _forward(producer, messages)
        producer.flush()


def transacting():
    producer = Producer(TASK.producer | {"transactional.id": TASK.membership["group.id"]})
    producer.init_transactions()
    for messages in polls():
        producer.begin_transaction()
        _forward(producer, messages)
        producer.flush()
        positions = consumer.position(consumer.assignment())
        producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
        producer.commit_transaction()


def rejecting():
    producer = Producer(TASK.producer)
    for messages in batches():
        for message in messages:
            if decode(message.value()).id % 100 == 0:
                producer.produce(TASK.output, message.value(), message.key())
        producer.flush()


def _forward(producer, messages):
    for message in messages:
        producer.produce(TASK.output, msgspec.json.encode(decode(message.value())), message.key())


globals()[TASK.style]()
