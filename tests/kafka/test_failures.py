"""Retries, dead letters, and the guard against dropping a whole topic."""

import struct

import pytest

from tests.support import eventually, unique
from tests.support.wire import produce_with_headers

FAILS_ON_2 = """
def handle(record: Record[int]):
    see(record.value)
    if record.value == 2 and not is_open("fixed"):
        raise LookupError("card 4111-1111")
"""
QUICK = {"backoff": "10ms", "maxBackoff": "100ms"}


def failure(orders, partition=0):
    return eventually(lambda: "e" in (note := orders.note(partition)) and note, "a failure in the note")


def test_a_failing_record_is_retried_and_holds_up_only_its_partition(listener):
    orders = listener(FAILS_ON_2, 2)
    orders.send(range(4), partition=0)
    consumer = orders.start()
    note = failure(orders)
    assert (orders.committed(), note["x"], note["e"]) == (2, "0", "LookupError")
    orders.send([10, 11], partition=1)
    orders.has_committed(2, partition=1)
    assert 3 not in orders.seen()
    assert f"topic={orders.topic} partition=0 offset=2" in consumer.log
    assert "4111" not in consumer.log
    orders.open("fixed")
    orders.has_committed(4)
    eventually(lambda: "e" not in orders.note())


def test_under_key_ordering_it_holds_up_only_its_key(listener):
    orders = listener(FAILS_ON_2, ordering="Key", onError=QUICK)
    orders.kafka.produce_each(orders.topic, ({"value": str(n), "key": str(n % 2)} for n in range(200)))
    orders.start()
    eventually(lambda: 199 in orders.seen())
    failure(orders)
    assert orders.committed() == 2
    assert 4 not in orders.seen()
    orders.open("fixed")
    orders.has_committed(200)


def test_the_next_owner_starts_at_the_record_that_was_being_retried(listener, kafka):
    letters = kafka.topic()
    orders = listener(FAILS_ON_2, onError={"deadLetterTopic": letters, "attempts": 2, "backoff": "1h"})
    orders.send(range(4))
    consumer = orders.start()
    consumer.says("Try 1 failed")
    consumer.stop()
    orders.open("fixed")
    orders.start()
    orders.sees([0, 1, 2, 2, 3])
    assert kafka.read(letters) == []


@pytest.mark.parametrize("ending", ["wait('never')", "wait('stopping'); raise OSError"])
def test_a_record_that_a_stop_interrupts_is_neither_committed_nor_dead_lettered(listener, kafka, ending):
    handler = f"""
    def handle(record: Record[int]):
        see(record.value)
        if record.value == 1:
            {ending}
    """
    letters = kafka.topic()
    orders = listener(
        handler,
        onError={"deadLetterTopic": letters, "attempts": 1},
        template={"spec": {"terminationGracePeriodSeconds": 8}},
    )
    orders.send(range(3))
    consumer = orders.start()
    orders.sees([0, 1])
    consumer.terminate()
    consumer.says("Stopping")
    orders.open("stopping")
    assert consumer.exit_code() == 0
    assert (orders.committed(), kafka.read(letters)) == (1, [])


def test_a_dead_letter_keeps_its_bytes_and_carries_springs_headers(listener, kafka):
    handler = """
    def handle(record: Record):
        see(repr((record.key, record.value, record.headers)))
        record.headers.clear()
        raise LookupError("no such account")
    """
    letters, second_trip = kafka.topic(), kafka.topic()
    orders = listener(handler, 2, onError={"deadLetterTopic": letters, "attempts": 2} | QUICK)
    headers = [("a", b"\xff\x00"), ("a", b""), ("b", None), ("ü", b"1")]
    records = [(b"\x00\xfe", b"\x80", headers), (b"", b"", []), (None, None, [])]
    sent = (
        {"key": k, "value": v, "headers": h, "partition": 1, "timestamp": 1_700_000_000_000}
        for k, v, h in records
    )
    kafka.produce_each(orders.topic, sent)
    orders.start()
    orders.has_committed(3, partition=1)
    assert orders.seen() == [repr(record) for record in records for _ in range(2)]
    found = kafka.read(letters)
    assert [(m.key(), m.value(), m.headers()[:-9]) for m in found] == records
    added = {name.removeprefix("kafka_dlt-"): value for name, value in found[2].headers()}
    assert b'raise LookupError("no such account")' in added.pop("exception-stacktrace")
    assert added == {
        "original-topic": orders.topic.encode(),
        "original-partition": struct.pack(">i", 1),
        "original-offset": struct.pack(">q", 2),
        "original-timestamp": struct.pack(">q", 1_700_000_000_000),
        "original-timestamp-type": b"CreateTime",
        "original-consumer-group": orders.group.encode(),
        "exception-fqcn": b"builtins.LookupError",
        "exception-message": b"no such account",
    }

    again = listener(handler, topic=letters, onError={"deadLetterTopic": second_trip, "attempts": 1})
    again.start()
    again.has_committed(3)
    twice = kafka.read(second_trip)[2].headers()
    assert [v.decode() for name, v in twice if name == "kafka_dlt-original-topic"] == [orders.topic, letters]
    assert [name for name, _ in twice].count("kafka_dlt-exception-message") == 1


REJECTS_2 = """
def handle(record: Record[int]):
    see(record.value)
    if record.value == 2:
        raise Reject("no")
"""


def test_rejected_and_undecodable_records_leave_at_once(listener):
    orders = listener(REJECTS_2, onError={"skip": True, "backoff": "1h"})
    orders.send([1, 2, b"{secret", 4])
    consumer = orders.start()
    orders.has_committed(4)
    assert orders.seen() == [1, 2, 4]
    assert "secret" not in consumer.log


@pytest.mark.parametrize(("bad", "error"), [(2, "Reject"), (b"{", "Undecodable")])
def test_with_nowhere_to_go_they_hold_up_their_partition(listener, bad, error):
    orders = listener(REJECTS_2, onError=QUICK)
    orders.send([1, bad, 3])
    orders.start()
    assert failure(orders)["e"] == error
    assert (orders.committed(), 3 in orders.seen()) == (1, False)


def test_an_outage_does_not_empty_the_topic_into_the_dead_letters_even_across_restarts(listener, kafka):
    handler = """
    def handle(record: Record[int]):
        if not is_open("up"):
            raise ConnectionError
        see(record.value)
    """
    letters = kafka.topic()
    policy = {"deadLetterTopic": letters, "attempts": 1, "maxConsecutive": 3} | QUICK
    orders = listener(handler, onError=policy)
    orders.send(range(10))
    consumer = orders.start()
    assert failure(orders)["u"] == "1"
    consumer.kill()
    consumer = orders.start()
    consumer.says("onError.maxConsecutive", times=3)
    consumer.stop()
    assert (orders.committed(), len(kafka.read(letters))) == (3, 3)
    orders.start(onError=policy | {"maxConsecutive": 5})
    orders.has_committed(5)
    orders.open("up")
    orders.sees([5, 6, 7, 8, 9])
    assert len(kafka.read(letters)) == 5


def test_diagnostics_are_cut_to_fit_and_a_letter_that_still_fails_is_not_committed(listener, kafka):
    handler = """
    def handle(record: Record):
        see(len(record.value))
        raise Reject("why " * 5000)
    """
    letters = kafka.topic(config={"max.message.bytes": "5000"})
    orders = listener(handler, onError={"deadLetterTopic": letters} | QUICK)
    orders.send([b"a" * 3000, b"b" * 6000, b"c"])
    consumer = orders.start()
    assert failure(orders)["e"] == "MSG_SIZE_TOO_LARGE"
    [letter] = kafka.read(letters)
    assert letter.value() == b"a" * 3000
    assert dict(letter.headers())["kafka_dlt-exception-message"] == b"why " * 50
    consumer.stop()
    assert (orders.committed(), orders.seen()) == (1, [3000, 6000])


def test_a_missing_dead_letter_topic_is_not_created_and_loses_nothing(listener, kafka):
    letters = unique("letters")
    orders = listener(REJECTS_2, onError={"deadLetterTopic": letters} | QUICK)
    orders.send([1, 2, 3])
    orders.start()
    assert "UNKNOWN_TOPIC" in failure(orders)["e"]
    assert (orders.committed(), letters in kafka.topics()) == (1, False)
    kafka.topic(name=letters)
    orders.has_committed(3)
    assert ([m.value() for m in kafka.read(letters)], orders.seen()) == ([b"2"], [1, 2, 3])


@pytest.mark.parametrize("ordering", ["Partition", "Key"])
@pytest.mark.parametrize(
    "error", ["OSError()", "RecordFailed(record) from OSError()", "Reject(record=record)", "Reject()"]
)
def test_only_the_bad_records_of_a_batch_are_dead_lettered(listener, kafka, error, ordering):
    handler = f"""
    def handle(records: list[Record[int]]):
        for record in records:
            if record.value in (0, 37, 38):
                raise {error}
        see([record.value for record in records])
    """
    letters = kafka.topic()
    orders = listener(handler, ordering=ordering, onError={"deadLetterTopic": letters, "attempts": 2} | QUICK)
    values = [*range(60), "{", *range(61, 100)]
    kafka.produce_each(orders.topic, ({"value": str(v), "key": str(n % 7)} for n, v in enumerate(values)))
    orders.start()
    orders.has_committed(100)
    assert sorted(m.value() for m in kafka.read(letters)) == [b"0", b"37", b"38", b"{"]
    assert sorted(n for batch in orders.seen() for n in batch) == sorted({*range(100)} - {0, 37, 38, 60})


def test_nack_delivers_the_record_again_after_its_delay_and_uses_no_attempts(listener):
    handler = """
    tries = []

    def handle(record: Record[int]):
        see([record.value, time.monotonic()])
        if record.value == 1 and len(tries) < 3:
            tries.append(record.nack(0.3))
    """
    orders = listener(handler, onError={"skip": True, "attempts": 1})
    orders.send(range(3))
    orders.start()
    orders.has_committed(3)
    values, times = zip(*orders.seen(), strict=True)
    assert values == (0, 1, 1, 1, 1, 2)
    assert times[4] - times[1] >= 0.9


def test_at_most_once_commits_first_and_never_retries(listener, kafka):
    handler = """
    def handle(record: Record[int]):
        see(record.value)
        if record.value == 1:
            raise OSError
        if record.value == 3:
            wait("never")
    """
    letters = kafka.topic()
    orders = listener(handler, delivery="AtMostOnce", onError={"deadLetterTopic": letters})
    orders.send(range(6))
    consumer = orders.start()
    orders.sees([0, 1, 2, 3])
    assert orders.committed() == 4
    consumer.kill()
    orders.start()
    orders.sees([0, 1, 2, 3, 4, 5])
    assert [m.value() for m in kafka.read(letters)] == [b"1"]


def test_header_names_that_are_not_text_break_nothing(listener, kafka):
    handler = """
    def handle(record: Record):
        see(repr(record.headers))
        raise OSError
    """
    letters = kafka.topic()
    orders = listener(handler, onError={"deadLetterTopic": letters, "attempts": 2} | QUICK)
    values = [b"%d" % number for number in range(10)]
    sent = [(b"\xff", b"v"), ("gut\u00e9".encode(), None), (b"a\xc3", None)]
    produce_with_headers(kafka.bootstrap, orders.topic, values, sent)
    orders.start()
    orders.has_committed(10)
    repaired = [("\ufffd", b"v"), ("gut\u00e9", None), ("\ufffd", None)]
    assert orders.seen() == [repr(repaired)] * 20
    assert [(m.value(), m.headers()[:3]) for m in kafka.read(letters)] == [(v, repaired) for v in values]


def test_sys_exit_in_a_handlers_task_is_only_that_records_failure(listener):
    handler = """
    async def work(value):
        if value == 0:
            raise SystemExit
        see(value)

    async def handle(record: Record[int]):
        await asyncio.gather(work(record.value))
    """
    orders = listener(handler, onError={"skip": True, "attempts": 1})
    orders.send([0, 1])
    orders.start()
    orders.sees([1])
