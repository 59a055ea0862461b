"""The limit: the shortest confluent-kafka loop that does the same work with the same guarantee."""

import http.client
import json
import sys
import time

import msgspec
from confluent_kafka import Consumer, Producer
from meter import Order, count, count_with_delay

style, topic, consumer_properties, producer_properties, target = sys.argv[1:]
decode, encode = msgspec.json.Decoder(Order).decode, msgspec.json.encode
consumer = Consumer(json.loads(consumer_properties))
consumer.subscribe([topic])


def batches():
    while True:
        if (first := consumer.poll(0.1)) is not None:
            yield [first, *consumer.consume(499, 0)]


def each():
    for messages in batches():
        for message in messages:
            decode(message.value())
            count(1)
        consumer.commit(asynchronous=True)


def batch():
    for messages in batches():
        count(len([decode(message.value()) for message in messages]))
        consumer.commit(asynchronous=True)


def committing():
    for messages in batches():
        for message in messages:
            decode(message.value())
            count(1)
            consumer.commit(message, asynchronous=False)


def waiting():
    for messages in batches():
        for message in messages:
            decode(message.value())
            time.sleep(0.01)
            count(1)
        consumer.commit(asynchronous=True)


def timing():
    for messages in batches():
        for message in messages:
            count_with_delay(decode(message.value()))
        consumer.commit(asynchronous=True)


def posting():
    connection = http.client.HTTPConnection("127.0.0.1", int(target))
    for messages in batches():
        for message in messages:
            connection.request("POST", "/", message.value())
            connection.getresponse().read()
        consumer.commit(asynchronous=True)


def forward(producer, messages):
    for message in messages:
        producer.produce(target, encode(decode(message.value())), message.key())
        count(1)


def forwarding():
    producer = Producer(json.loads(producer_properties))
    for messages in batches():
        forward(producer, messages)
        producer.flush()
        consumer.commit(asynchronous=True)


def transacting():
    producer = Producer(json.loads(producer_properties))
    producer.init_transactions()
    for messages in batches():
        producer.begin_transaction()
        forward(producer, messages)
        producer.send_offsets_to_transaction(
            consumer.position(consumer.assignment()), consumer.consumer_group_metadata()
        )
        producer.commit_transaction()


def rejecting():
    producer = Producer(json.loads(producer_properties))
    for messages in batches():
        for message in messages:
            forward(producer, [message])
            producer.flush()
        consumer.commit(asynchronous=True)


globals()[style]()
