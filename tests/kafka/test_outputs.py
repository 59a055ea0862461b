"""What a handler returns reaches `outputTopic` before its input is committed."""

from contextlib import closing

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from tests.support import eventually, unique


@pytest.fixture(params=["AtLeastOnce", "ExactlyOnce"])
def delivery(request):
    return request.param


def test_each_kind_of_result_is_produced(listener, kafka, delivery):
    handler = """
    RESULTS = [
        b"\\xff",
        "é",
        None,
        {"total": 1},
        [1, Output(None, key="gone", headers={"why": "erased"})],
        Output([1, 2], key=None),
    ]

    def handle(record: Record[int]):
        return RESULTS[record.value]
    """
    results = kafka.topic()
    orders = listener(handler, outputTopic=results, delivery=delivery)
    orders.send(range(6), key="in")
    orders.start()
    orders.has_committed(6)
    assert [(m.key(), m.value(), m.headers()) for m in kafka.read(results)] == [
        (b"in", b"\xff", None),
        (b"in", "é".encode(), None),
        (b"in", b'{"total":1}', None),
        (b"in", b"1", None),
        (b"gone", None, [("why", b"erased")]),
        (None, b"[1,2]", None),
    ]


def test_keys_land_where_java_puts_them(listener, kafka):
    results = kafka.topic(12)
    orders = listener("def handle(record): return record.value", outputTopic=results)
    orders.send([1], key="21")
    orders.start()
    orders.has_committed(1)
    assert kafka.read(results)[0].partition() == (-973932308 & 0x7FFFFFFF) % 12  # Kafka's murmur2 of "21"


def test_nothing_is_committed_until_its_output_is_confirmed(listener, kafka, delivery):
    handler = """
    def handle(record: Record[int]):
        see(record.value)
        return record.value
    """
    results = unique("results")
    orders = listener(handler, outputTopic=results, delivery=delivery, onError={"maxBackoff": "300ms"})
    orders.send(range(5))
    orders.start()
    assert "UNKNOWN_TOPIC" in eventually(lambda: orders.note().get("e"))
    assert orders.committed() == 0
    kafka.topic(name=results)
    orders.has_committed(5)
    assert [int(m.value()) for m in kafka.read(results)] == orders.seen() == list(range(5))


@pytest.mark.parametrize("batches", [False, True])
def test_an_output_that_the_broker_refuses_fails_only_its_own_record(listener, kafka, delivery, batches):
    handler = f"""
    def one(record: Record[int]):
        return b"x" * 5000 if record.value == 20 else record.value

    def many(records: list[Record[int]]):
        return [one(record) for record in records]

    handle = {"many" if batches else "one"}
    """
    results, letters = kafka.topic(config={"max.message.bytes": "2000"}), kafka.topic()
    policy = {"deadLetterTopic": letters, "attempts": 1}
    orders = listener(handler, outputTopic=results, delivery=delivery, onError=policy)
    orders.send(range(40))
    orders.start()
    orders.has_committed(40)
    assert [m.value() for m in kafka.read(letters)] == [b"20"]
    produced = [int(m.value()) for m in kafka.read(results)]
    firsts = produced if delivery == "ExactlyOnce" else list(dict.fromkeys(produced))
    assert firsts == [*range(20), *range(21, 40)]


def test_without_join_it_is_a_preview_that_prints_and_leaves_the_group_alone(listener, kafka, delivery):
    results, letters = kafka.topic(), kafka.topic()
    orders = listener(
        "def handle(record: Record[int]): return record.value * 2",
        outputTopic=results,
        delivery=delivery,
        onError={"deadLetterTopic": letters},
        bootstrapServers="production.invalid:9092",
    )
    orders.send([21, "{"])
    consumer = orders.start("--bootstrap-servers", kafka.bootstrap, join=False)
    eventually(lambda: kafka.committed(f"{orders.group}.preview", orders.topic) == {0: 2})
    assert f"{results}: key=None value=b'42'" in consumer.log
    assert (orders.commits(), kafka.ends(results), kafka.ends(letters)) == ({}, {0: 0}, {0: 0})


def test_no_output_overtakes_one_that_is_too_large(listener, kafka):
    handler = "def handle(record: Record[int]): return b'x' * 5000 if record.value == 3 else record.value"
    results = kafka.topic(config={"max.message.bytes": "2000"})
    orders = listener(handler, outputTopic=results)
    orders.send(range(7))
    orders.start()
    assert eventually(lambda: orders.note().get("e")) == "OutputRefused"
    assert [m.value() for m in kafka.read(results)] == [b"0", b"1", b"2"]


@pytest.mark.parametrize("nacked", [0, 2])
def test_a_nack_in_a_transactions_batch_loses_and_repeats_nothing(listener, kafka, nacked):
    handler = f"""
    nacks = []

    def handle(records: list[Record[int]]):
        later = [record for record in records if record.value == {nacked} and len(nacks) < 2]
        nacks.extend(record.nack() for record in later)
        return [record.value for record in records if record not in later]
    """
    results = kafka.topic()
    orders = listener(handler, outputTopic=results, delivery="ExactlyOnce")
    orders.send(range(5))
    orders.start()
    orders.has_committed(5)
    assert [int(m.value()) for m in kafka.read(results)] == list(range(5))


@pytest.mark.parametrize("reset", ["earliest", "error"])
def test_a_rebalance_behind_a_crashed_owners_transaction_repeats_nothing(listener, kafka, protocol, reset):
    results = kafka.topic()
    orders = listener(
        "def handle(record): return record.value",
        2,
        outputTopic=results,
        delivery="ExactlyOnce",
        groupProtocol=protocol,
        autoOffsetReset=reset,
    )
    for partition in range(2):
        orders.send(["done", "waiting"], partition=partition)
    crashed = Producer(kafka.properties | {"transactional.id": unique("crashed")})
    crashed.init_transactions(60)
    with closing(Consumer(kafka.properties | {"group.id": orders.group})) as member:

        def leave_open(offset):
            crashed.begin_transaction()
            offsets = [TopicPartition(orders.topic, partition, offset) for partition in range(2)]
            crashed.send_offsets_to_transaction(offsets, member.consumer_group_metadata(), 60)

        leave_open(1)
        crashed.commit_transaction(60)
        leave_open(2)

    for _ in range(2):
        orders.start().says("Assigned")
    crashed.abort_transaction(60)
    for partition in range(2):
        orders.has_committed(2, partition)
    eventually(lambda: len(kafka.read(results)) >= 2, "the outputs")
    assert [message.value() for message in kafka.read(results)] == [b"waiting"] * 2
    for process in orders.processes:
        process.stop()
