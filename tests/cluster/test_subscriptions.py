"""The ways to say what is read, and where reading starts."""

import time
from datetime import datetime

from tests.cluster.user import watching
from tests.support import eventually, unique

PRINTING = "def handle(record):\n    print('got', record.value.decode())\n"


def fill(kafka, topic, partitions, value=b"x"):
    kafka.produce_each(topic, ({"value": value, "partition": number} for number in range(partitions)))


def await_read(kafka, listener, topic, partitions, offset=1):
    def read():
        committed = kafka.committed(listener.group, topic)
        assert {number: at for number, at in committed.items() if at} == dict.fromkeys(partitions, offset)
        return True

    eventually(read, f"commits on {topic}")


def test_the_cap_follows_a_growing_topic_and_the_expected_count(namespace, kafka):
    topic = kafka.topic(1)
    listener = namespace.listener(topic=topic, concurrency=3, handler=namespace.handler())
    listener.await_ready()
    listener.await_status(replicas=1, cap=1)

    kafka.grow(topic, 3)
    listener.await_status(replicas=3, cap=3, partitions=3, members=3)

    listener.edit(partitions=2)
    status = listener.await_status(replicas=2, cap=2, partitions=3, members=2)
    assert "spec.partitions is 2 but the topic has 3" in status["capReason"]
    fill(kafka, topic, 3)
    await_read(kafka, listener, topic, range(3))

    listener.edit(partitions=8)
    assert "spec.partitions is 8" in listener.await_status(replicas=3, cap=3)["capReason"]


def test_topics_add_up_except_under_the_range_assignor(namespace, kafka):
    small, large = kafka.topic(1), kafka.topic(2)
    listener = namespace.listener(topics=[small, large], concurrency=5, handler=namespace.handler())
    listener.await_ready()
    listener.await_status(replicas=3, cap=3)

    with watching(namespace, "deployment", "{.spec.strategy.type}") as strategies:
        listener.edit(assignor="range")
        listener.await_ready()
    assert "Recreate" in strategies
    assert listener.deployment()["spec"]["strategy"]["type"] == "RollingUpdate"
    assert "range assignor" in listener.await_status(replicas=2, cap=2, partitions=3)["capReason"]
    assert listener.events("AssignorClash") == []
    fill(kafka, small, 1)
    fill(kafka, large, 2)
    await_read(kafka, listener, small, [0])
    await_read(kafka, listener, large, [0, 1])


def test_a_pattern_matches_whole_names_as_they_appear_under_kip_848(namespace, kafka):
    prefix = unique("events")
    near_miss = kafka.topic(name=f"{prefix}.eu.old")
    fill(kafka, near_miss, 1)
    listener = namespace.listener(
        topicPattern=rf"{prefix}\.[a-z]+",
        concurrency=2,
        groupProtocol="consumer",
        handler=namespace.handler(),
    )
    assert "topicPattern" in listener.await_stall("TopicNotFound")

    topics = [kafka.topic(name=f"{prefix}.{region}") for region in ("eu", "us")]
    listener.await_status(replicas=2, partitions=2, members=2, groupState="Stable")
    listener.await_ready()
    for topic in topics:
        fill(kafka, topic, 1)
        await_read(kafka, listener, topic, [0])
    assert kafka.committed(listener.group, near_miss) == {}


def test_only_listed_partitions_are_read_and_a_new_list_stops_the_old_pods_first(namespace, kafka):
    topic = kafka.topic(4)
    fill(kafka, topic, 4)
    listener = namespace.listener(
        topicPartitions=[{"topic": topic, "partitions": "1,3"}], concurrency=4, handler=namespace.handler()
    )
    listener.await_ready()
    listener.await_status(replicas=2, cap=2, partitions=2)
    await_read(kafka, listener, topic, [1, 3])
    old = listener.pod_names()

    with watching(namespace, "pods", "{.metadata.name} {.status.phase}") as versions:
        listener.edit(topicPartitions=[{"topic": topic, "partitions": "3-4"}])
        assert f"{topic}-4" in listener.await_stall("PartitionNotFound")
        kafka.grow(topic, 5)
        listener.await_ready()
    running = [name in old for name, phase in map(str.split, versions) if phase in ("Pending", "Running")]
    assert running == sorted(running, reverse=True), "no old pod ran after a new one was made"
    kafka.produce(topic, [b"x"], partition=4)
    await_read(kafka, listener, topic, [1, 3, 4])


def test_latest_applies_once_and_a_suspended_listener_misses_nothing(namespace, kafka):
    topic = kafka.topic(2)
    fill(kafka, topic, 2, b"before")
    listener = namespace.listener(topic=topic, autoOffsetReset="latest", handler=namespace.handler(PRINTING))
    start = eventually(lambda: listener.status().get("latestStart"), "status records the start")
    assert (start["skipped"], start["partitions"]) == (2, 2)
    assert kafka.committed(listener.group, topic) == {0: 1, 1: 1}
    listener.await_ready()
    assert "got before" not in listener.logs()

    listener.edit(suspend=True)
    listener.await_condition("Ready", "True", "Suspended")
    status = listener.await_status(replicas=0, members=0, groupState="Empty")
    assert listener.pod_names() == set()
    left = datetime.fromisoformat(status["offsetsExpireAt"]).timestamp() - time.time()
    assert 7 * 86400 - 300 < left <= 7 * 86400

    kafka.grow(topic, 3)
    fill(kafka, topic, 3, b"meanwhile")
    listener.await_metric("kafkalistener_lag_records", 3)
    listener.edit(suspend=False)
    listener.await_ready()
    eventually(
        lambda: listener.logs().count("got meanwhile") == 3, "every record sent meanwhile", interval=0.5
    )
    status = listener.status()
    assert status["latestStart"] == start
    assert "offsetsExpireAt" not in status
    assert len(listener.events("StartedAtLatest")) == 1
