"""Sends orders to the sandbox's topic `orders`, for docs/first-listener.md."""

import argparse
import json
import os

from tests.support.kafka import Kafka

TOPIC, PARTITIONS = "orders", 6

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.demo.orders", description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=1)
    parser.add_argument("--bad", action="store_true", help="send text in place of JSON")
    arguments = parser.parse_args()
    kafka = Kafka(os.environ["KAFKA_BOOTSTRAP"])
    if TOPIC not in kafka.topics():
        kafka.topic(PARTITIONS, TOPIC)
    orders = (json.dumps({"id": number, "amount": 9.5}) for number in range(arguments.count))
    kafka.produce(TOPIC, ("not an order" if arguments.bad else each for each in orders))
    print(f"Sent {arguments.count} to {TOPIC}.")
