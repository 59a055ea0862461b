"""Sleeps for over twice the offsets' retention, whose least value is a minute. `make soak` runs it."""

import os
import time

from tests.cluster.user import app_template
from tests.sandbox.broker import Broker
from tests.support import eventually
from tests.support.kafka import Kafka

SHORT_RETENTION = {"offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 1000}
SLEEP_SECONDS = 135


def test_offsets_outlast_a_sleep_under_either_protocol(namespace, kafka):
    with Broker(kafka.bootstrap.split(":")[0], settings=SHORT_RETENTION) as broker:
        kafka = Kafka(broker.bootstrap)
        topic = kafka.topic()
        kafka.produce(topic, [b"x"] * 3)
        python = {"handler": namespace.handler()}
        # Unlike ours, an idle Spring consumer never commits again.
        kip_848 = {"name": "SPRING_KAFKA_CONSUMER_PROPERTIES_GROUP_PROTOCOL", "value": "consumer"}
        spring = {
            "handler": {"external": {}},
            "image": os.environ["EXAMPLE_IMAGE_SPRING"],
            "template": app_template(env=[kip_848]),
        }
        specs = {
            "classic": python,
            "kip-848": python | {"groupProtocol": "consumer"},
            "spring-kip-848": spring,
            "suspended": python,
        }
        common = {"bootstrapServers": broker.bootstrap, "topic": topic, "scaling": {"targetDelay": "1s"}}
        listeners = {
            name: namespace.listener(name, groupId=name, concurrency=0, **common, **spec)
            for name, spec in specs.items()
        }
        eventually(lambda: all(kafka.committed(name, topic) == {0: 3} for name in specs), "commits", 90)
        listeners.pop("suspended").edit(suspend=True)

        until = time.monotonic() + SLEEP_SECONDS
        while time.monotonic() < until:
            commits = {name: kafka.committed(name, topic) for name in listeners}
            assert commits == {name: {0: 3} for name in listeners}
            time.sleep(0.2)

        assert kafka.committed("suspended", topic) == {}, "the broker does expire offsets"
        for listener in listeners.values():
            assert len(listener.events("ScaledDown")) >= 2, "it has slept, and been woken"
            listener.await_event("ScaledUp", "so that its offsets do not expire")
            listener.await_ready()
