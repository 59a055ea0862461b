"""Which records reach which consumer, and what rebalances do to work in hand."""

import signal
from collections import Counter

import pytest
from confluent_kafka import Consumer, Producer

from tests.support import eventually, unique

SEES = """
def handle(record: Record[int]):
    see(record.value)
"""
SEES_WHERE = """
def handle(record: Record[int]):
    see([os.getpid(), record.topic, record.partition, record.value])
"""


def spread(orders, values, partitions):
    orders.kafka.produce_each(orders.topic, ({"value": str(n), "partition": n % partitions} for n in values))


def has_members(orders, *shares):
    def matches():
        assert sorted(map(len, orders.kafka.members(orders.group))) == sorted(shares)
        return True

    eventually(matches, f"members with {shares} partitions")


def test_two_groups_each_get_every_record(listener):
    first = listener(SEES)
    second = listener(SEES, topic=first.topic)
    first.send(range(50))
    first.start()
    second.start()
    first.sees(list(range(50)))
    second.sees(list(range(50)))


@pytest.mark.parametrize(
    "group", [{}, {"assignor": "range"}, {"assignor": "roundrobin"}, {"groupProtocol": "consumer"}], ids=str
)
def test_one_group_shares_the_records(listener, group):
    orders = listener(SEES_WHERE, 4, **group)
    consumers = [orders.start(), orders.start()]
    has_members(orders, 2, 2)
    spread(orders, range(100), 4)
    eventually(lambda: sum(map(orders.committed, range(4))) == 100)
    assert sorted(value for *_, value in orders.seen()) == list(range(100))
    assert Counter(pid for pid, *_ in orders.seen()) == {consumer.pid: 50 for consumer in consumers}


def test_listed_partitions_are_shared_evenly_and_no_others_are_read(listener, kafka):
    topic = kafka.topic(8)
    orders = listener(SEES_WHERE, topicPartitions=[{"topic": topic, "partitions": "0,2,4,6"}])
    orders.topic = topic
    first, second = orders.start(), orders.start()
    has_members(orders, 4, 4)
    for consumer in (first, second):
        eventually(lambda c=consumer: c.log.rstrip().split("Assigned")[-1].count(topic) == 2)
    spread(orders, range(16), 8)
    eventually(lambda: len(orders.seen()) == 8)
    assert Counter(pid for pid, *_ in orders.seen()) == {first.pid: 4, second.pid: 4}
    first.stop()
    spread(orders, range(16, 24), 8)
    eventually(lambda: kafka.committed(orders.group, topic) == {0: 3, 2: 3, 4: 3, 6: 3})
    assert sorted(value for *_, value in orders.seen()) == list(range(0, 24, 2))


def test_a_pattern_matches_whole_names_and_finds_new_topics(listener, kafka):
    prefix = unique("region")
    for name in (f"{prefix}.eu", f"{prefix}.eu.archive", f"old-{prefix}.eu"):
        kafka.produce(kafka.topic(name=name), ["1"])
    orders = listener(SEES_WHERE, topicPattern=f"{prefix}[.][a-z]+")
    orders.start()
    eventually(orders.seen)
    kafka.produce(kafka.topic(name=f"{prefix}.us"), ["2"])
    eventually(lambda: len(orders.seen()) == 2)
    assert [topic for _, topic, *_ in orders.seen()] == [f"{prefix}.eu", f"{prefix}.us"]


def test_a_missing_topic_is_not_created_and_is_read_once_it_exists(listener, kafka):
    orders = listener(SEES, topic=unique("late"))
    orders.start().says("Subscribed topic not available")
    assert orders.topic not in kafka.topics()
    kafka.topic(name=orders.topic)
    orders.send([1])
    orders.sees([1])


def test_latest_applies_once_so_a_restart_skips_nothing(listener):
    orders = listener(SEES, autoOffsetReset="latest")
    orders.send([0, 1])
    consumer = orders.start()
    consumer.says("past 2 records")
    consumer.kill()
    orders.send([2, 3])
    orders.start()
    orders.sees([2, 3])


def test_offset_reset_error_stops_the_consumer_and_says_why(listener):
    orders = listener(SEES, autoOffsetReset="error")
    orders.send([0])
    consumer = orders.start()
    assert consumer.exit_code() == 1
    assert f"NoValidOffset: {orders.topic}-0" in consumer.log
    assert orders.seen() == []


def test_a_clash_of_assignors_is_named(listener, kafka):
    orders = listener(SEES)
    orders.start(assignor="range")
    has_members(orders, 1)
    consumer = orders.start()
    assert consumer.exit_code() == 1
    assert "AssignorClash" in consumer.log


def test_commits_pass_transaction_markers_and_aborted_records(listener, kafka):
    orders = listener(SEES)
    producer = Producer(kafka.properties | {"transactional.id": unique("writer")})
    producer.init_transactions()
    for value, end in ((1, producer.commit_transaction), (2, producer.abort_transaction)) * 2:
        producer.begin_transaction()
        producer.produce(orders.topic, str(value))
        producer.flush()
        end()
    orders.start()
    orders.has_committed(8)
    assert orders.seen() == [1, 1]


def test_a_handler_that_outlasts_the_poll_interval_stays_in_the_group(listener):
    handler = """
    def handle(record: Record[int]):
        see(record.value)
        time.sleep(8 if record.value == 0 else 0)
    """
    orders = listener(handler, config={"max.poll.interval.ms": 3000, "session.timeout.ms": 3000})
    orders.send(range(3))
    consumer = orders.start()
    orders.has_committed(3)
    assert orders.seen() == [0, 1, 2]
    assert consumer.log.count("Assigned") == 1


def test_old_work_and_acks_are_ignored_when_a_partition_leaves_and_returns(listener, kafka):
    handler = """
    def handle(record: Record[int]):
        stale = not is_open("returned")
        see([stale, record.value])
        if stale and record.value == 1:
            wait("old")
            record.ack()
            see("old ack")
            raise Reject()
        if stale or record.value != 1 or is_open("new"):
            record.ack()
        else:
            record.nack(0.2)
    """
    letters = kafka.topic()
    orders = listener(
        handler,
        ackMode="MANUAL",
        maxInFlight=2,
        assignor="range",
        onError={"deadLetterTopic": letters},
        template={"spec": {"terminationGracePeriodSeconds": 2}},
    )
    orders.send(range(3))
    consumer = orders.start()
    orders.sees([[True, 0], [True, 1]])
    orders.open("returned")
    visitor = Consumer(kafka.properties | {"group.id": orders.group, "enable.auto.commit": False})
    visitor.subscribe([orders.topic])
    consumer.says("Revoked")
    visitor.close()
    eventually(lambda: [False, 1] in orders.seen())
    orders.open("old")
    eventually(lambda: "old ack" in orders.seen() and orders.seen()[-8:] == [[False, 1]] * 8)
    assert orders.committed() == 1
    orders.open("new")
    orders.has_committed(3)
    assert kafka.read(letters) == []


def test_a_paused_partition_that_leaves_and_returns_is_read(listener):
    handler = """
    def handle(record: Record):
        if not is_open("fixed"):
            raise OSError
    """
    orders = listener(handler, assignor="range", onError={"maxBackoff": "200ms"})
    orders.send([b"x" * 500_000] * 100)
    consumer = orders.start("--port", str(port := orders.free_port()))
    eventually(lambda: orders.metrics(port).get("paused_partitions") == 1)
    other = orders.start()
    consumer.says("Revoked")
    other.stop()
    orders.open("fixed")
    orders.has_committed(100)


def test_a_frozen_member_gives_way_and_commits_nothing_stale(listener, protocol):
    orders = listener(SEES_WHERE, groupProtocol=protocol)
    frozen = orders.start()
    orders.send([0])
    orders.has_committed(1)
    frozen.popen.send_signal(signal.SIGSTOP)
    successor = orders.start()
    successor.says("Assigned")
    orders.send([1, 2])
    orders.has_committed(3)
    successor.stop()
    frozen.popen.send_signal(signal.SIGCONT)
    frozen.says("Lost")
    frozen.says("Assigned", times=2)
    orders.send([3])
    orders.has_committed(4)
    assert [value for pid, *_, value in orders.seen() if pid == successor.pid] == [1, 2]
