"""Each ack mode, by the offsets that the broker holds at each moment, and after `kill -9`."""

import time

import pytest

from tests.support import eventually

# Stops at each record from 3 on, until the test lets it go.
GATED = """
def handle(record: Record[int]):
    see(record.value)
    if record.value >= 3 and not is_open("all"):
        wait(record.value)
"""


def resumes_after_a_kill(orders, consumer, at, end):
    consumer.kill()
    before = orders.seen()
    orders.open("all")
    orders.start()
    orders.sees([*before, *range(at, end)])


def test_record_is_confirmed_before_the_next_one_starts(listener, protocol):
    orders = listener(GATED, ackMode="RECORD", groupProtocol=protocol)
    orders.send(range(8))
    consumer = orders.start()
    for offset in (3, 4, 5):
        orders.sees(list(range(offset + 1)))
        assert orders.committed() == offset
        orders.open(offset) if offset < 5 else None
    resumes_after_a_kill(orders, consumer, at=5, end=8)


def test_batch_commits_when_a_polled_batch_is_done(listener, protocol):
    orders = listener(GATED, maxBatchSize=4, groupProtocol=protocol)
    orders.send(range(10))
    consumer = orders.start()
    assert orders.committed_when_finished(3) == 0
    orders.open(3, 4, 5)
    assert orders.committed_when_finished(6) == 4
    resumes_after_a_kill(orders, consumer, at=4, end=10)


def test_count_commits_every_so_many_records_and_when_idle(listener, protocol):
    orders = listener(GATED, ackMode="COUNT", ackCount=4, groupProtocol=protocol)
    orders.send(range(9))
    consumer = orders.start()
    assert orders.committed_when_finished(3) == 0
    orders.open(3, 4, 5)
    assert orders.committed_when_finished(6) == 4
    resumes_after_a_kill(orders, consumer, at=4, end=9)
    orders.has_committed(9)


@pytest.mark.parametrize("mode", ["TIME", "AUTO"])
def test_timed_modes_wait_for_their_time_and_cover_finished_records_only(listener, mode, protocol):
    orders = listener(GATED, ackMode=mode, ackTime="1h", groupProtocol=protocol)
    orders.send(range(6))
    consumer = orders.start()
    assert orders.committed_when_finished(3) == 0
    consumer.kill()

    started = time.monotonic()
    consumer = orders.start(ackTime="2s")
    orders.has_committed(3)
    assert time.monotonic() - started >= 2
    assert orders.seen() == [0, 1, 2, 3] * 2
    orders.open(3)
    orders.has_committed(4)


def test_count_time_commits_on_whichever_comes_first(listener, protocol):
    orders = listener(GATED, ackMode="count-time", ackCount=2, ackTime="1h", groupProtocol=protocol)
    orders.send(range(6))
    consumer = orders.start()
    assert orders.committed_when_finished(3) == 2
    consumer.kill()
    orders.start(ackCount=1000, ackTime="1s")
    orders.has_committed(3)
    assert orders.seen() == [0, 1, 2, 3, 2, 3]


ACKING = """
import threading

def handle(record: Record[int]):
    see(record.value)
    if record.value == 2:
        threading.Thread(target=lambda: (wait("late"), record.ack()), daemon=True).start()
    elif record.value != 5:
        record.ack()
"""


@pytest.mark.parametrize("mode", ["MANUAL", "manual_immediate"])
def test_a_manual_commit_never_passes_a_missing_ack(listener, mode, protocol):
    orders = listener(ACKING, ackMode=mode, groupProtocol=protocol)
    orders.send(range(8))
    consumer = orders.start()
    assert orders.committed_when_finished(8) == 2
    orders.open("late")
    orders.has_committed(5)
    resumes_after_a_kill(orders, consumer, at=5, end=8)


def test_manual_commits_with_the_batch(listener):
    handler = """
    def handle(record: Record[int]):
        if record.value == 3:
            wait(3)
        record.ack()
    """
    orders = listener(handler, ackMode="MANUAL")
    orders.send(range(5))
    orders.start()
    assert orders.committed_when_finished(3) == 0
    orders.open(3)
    orders.has_committed(5)


@pytest.mark.parametrize("keyword", ["", "await"])
def test_manual_immediate_is_confirmed_when_ack_returns(listener, keyword):
    handler = f"""
    {"async " if keyword else ""}def handle(record: Record[int]):
        {keyword + " " if keyword else ""}record.ack()
        if record.value == 20:
            os.kill(os.getpid(), 9)
    """
    orders = listener(handler, ackMode="MANUAL_IMMEDIATE")
    orders.send(range(30))
    assert orders.start().exit_code() == -9
    assert orders.committed() == 21


def test_ack_through_passes_earlier_records(listener):
    handler = """
    def handle(record: Record[int]):
        if record.value == 4:
            record.ack(through=True)
    """
    orders = listener(handler, ackMode="MANUAL")
    orders.send(range(7))
    orders.start()
    assert orders.committed_when_finished(7) == 5


@pytest.mark.parametrize(
    "mode", [{"ackMode": "TIME", "ackTime": "1h"}, {"ackMode": "COUNT", "ackCount": 1000}, {}], ids=str
)
def test_a_stop_finishes_the_record_in_hand_commits_and_leaves(listener, kafka, mode, protocol):
    orders = listener(GATED, groupProtocol=protocol, **mode)
    orders.send(range(8))
    consumer = orders.start()
    orders.sees([0, 1, 2, 3])
    consumer.terminate()
    consumer.says("Stopping")
    orders.open(3)
    assert consumer.exit_code() == 0
    assert (orders.seen(), orders.committed()) == ([0, 1, 2, 3], 4)
    eventually(lambda: not kafka.members(orders.group), "the group is empty", timeout=3)
