"""The process that reads Kafka for the operator, against a real broker."""

import asyncio
import gc
import os
import signal
import socket
from collections import defaultdict

import pytest

from kafkalistener.kafka import changes
from kafkalistener.kafka.reader import GroupQuery
from kafkalistener.kafka.watcher import Watcher
from kafkalistener.kafka.worker import Call
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import Subscription
from tests.sandbox.layout import CHECKOUT
from tests.support import unique


class Scene:
    def __init__(self):
        self.watcher = Watcher()
        self.readings = defaultdict(asyncio.Queue)

    def watch(self, broker, topic):
        query = GroupQuery(unique("group"), Subscription(topics=(topic,)))
        return self.watcher.watch(Connection((broker,)), query, self.readings[broker].put_nowait)

    async def next(self, broker):
        return await asyncio.wait_for(self.readings[broker].get(), 60)

    def call(self, broker, function, *args):
        return self.watcher.workers.ask(Connection((broker,)), Call(function, args, {}))


@pytest.fixture
def dead_broker():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{closed.getsockname()[1]}"


def test_a_dead_broker_is_named_and_holds_up_no_other_cluster(kafka, dead_broker):
    async def scenario():
        scene, topic = Scene(), kafka.topic(2)
        scene.watch(dead_broker, topic)
        watch = scene.watch(kafka.bootstrap, topic)
        fault = await scene.next(dead_broker)
        assert fault.reason == "BrokerUnreachable"
        assert f"{dead_broker}: the connection was refused" in fault.message
        assert scene.readings[kafka.bootstrap].qsize() >= 2
        first, second = await scene.next(kafka.bootstrap), await scene.next(kafka.bootstrap)
        assert len(first.partitions) == 2
        assert second.partitions is first.partitions, "what has not changed is not sent again"
        assert second.time > first.time
        assert watch.cluster.id == kafka.admin.describe_cluster().result().cluster_id

    asyncio.run(scenario())


def process_id(admin):
    return os.getpid()


def crash(admin):
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_client_that_crashes_costs_one_read_and_is_kept_away_from_the_others(
    kafka, dead_broker, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))

    async def scenario():
        scene, topic = Scene(), kafka.topic()
        with pytest.raises(FaultError, match="crashed"):
            await scene.call(dead_broker, crash)
        shared = await scene.call(kafka.bootstrap, process_id)
        with pytest.raises(FaultError, match="crashed"):
            await scene.call(dead_broker, crash)
        assert await scene.call(kafka.bootstrap, process_id) == shared

        scene.watch(kafka.bootstrap, topic)
        await scene.next(kafka.bootstrap)
        os.kill(shared, signal.SIGKILL)
        kafka.produce(topic, [b"x"])
        while not (reading := await scene.next(kafka.bootstrap)).lag:
            assert isinstance(reading, GroupSnapshot)
        with pytest.raises(FaultError, match="UNKNOWN_TOPIC"):
            await scene.call(kafka.bootstrap, changes.add_partitions, unique("missing"), 2)

    asyncio.run(scenario())


def topic_ids_in_memory(admin):
    gc.collect()
    return sum(type(each).__name__ == "Uuid" for each in gc.get_objects())


def test_reading_leaks_no_topic_ids(kafka, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))

    async def scenario():
        scene = Scene()
        scene.watch(kafka.bootstrap, kafka.topic())
        for _ in range(2):
            assert isinstance(await scene.next(kafka.bootstrap), GroupSnapshot)
        assert await scene.call(kafka.bootstrap, topic_ids_in_memory) == 0

    asyncio.run(scenario())
