"""Numbered records in, effects out, while members join, leave, die and freeze, and the broker restarts."""

import shutil
import signal
import threading
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager

import pytest

from tests.sandbox.broker import Broker
from tests.sandbox.layout import CHECKOUT
from tests.sandbox.postgres import Postgres
from tests.support import eventually
from tests.support.kafka import Kafka

PARTITIONS, KEYS, IN_FLIGHT = 4, 23, 4
ORDERINGS = ["Partition", "Key", "Unordered"]
HANDLER = """
import random

def handle(record: Record[dict]):
    time.sleep(random.random() * 0.02)
    see([record.value["cents"], os.getpid(), record.partition, record.offset])
    return record.value["cents"]
"""


class Ledger:
    """One listener under load. Record n has key n % KEYS."""

    def __init__(self, orders, environment=None):
        self.orders = orders
        self.sent = 0
        self.members = []
        self.crashes = []
        """For each, the process and the offsets that the broker held before it."""
        self._environment = environment

    def send(self, count):
        numbers = range(self.sent, self.sent + count)
        records = (
            {
                "key": str(n % KEYS),
                "value": f'{{"account": "{n % KEYS}", "cents": {n}}}',
                "partition": n % KEYS % PARTITIONS,
            }
            for n in numbers
        )
        self.orders.kafka.produce_each(self.orders.topic, records)
        self.sent += count

    def committed(self):
        return self.orders.kafka.committed(self.orders.group, self.orders.topic)

    def join(self):
        self.members.append(self.orders.start(environment=self._environment))

    def is_shared(self):
        shares = self.orders.kafka.members(self.orders.group)
        return len(shares) == len(self.members) and all(shares) and sum(map(len, shares)) == PARTITIONS

    def crash(self, how):
        victim = self.members.pop(0)
        self.crashes.append((victim.pid, self.committed()))
        victim.popen.send_signal(how)
        return victim

    def is_drained(self):
        return self.committed() == self.orders.kafka.ends(self.orders.topic)


@contextmanager
def load(ledgers, pause):
    """Bursts, so that there is usually work in hand, at a rate that one member can carry."""
    stop, errors = threading.Event(), []

    def produce():
        try:
            while not stop.wait(pause):
                for ledger in ledgers:
                    ledger.send(20)
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=produce)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert not errors


def settle(ledgers):
    """Waits until each group is whole and has made progress."""
    for ledger in ledgers:
        eventually(ledger.is_shared, "every member has partitions", timeout=120, interval=0.2)
    marks = [sum(ledger.committed().values()) for ledger in ledgers]
    for ledger, mark in zip(ledgers, marks, strict=True):
        eventually(lambda it=ledger, at=mark: sum(it.committed().values()) > at, "progress", timeout=120)


def finish(ledgers):
    for ledger in ledgers:
        eventually(ledger.is_drained, "everything is committed", timeout=120, interval=0.2)
        for member in ledger.members:
            member.stop()


def in_key_order(numbers):
    by_key = defaultdict(list)
    for number in dict.fromkeys(numbers):
        by_key[number % KEYS].append(number)
    return all(each == sorted(each) for each in by_key.values())


def report(name, ledger, numbers):
    counts = Counter(numbers)
    lost, repeated = set(range(ledger.sent)) - counts.keys(), {n for n, times in counts.items() if times > 1}
    print(f"{name}: sent {ledger.sent}, lost {len(lost)}, repeated {len(repeated)}")
    return lost, repeated


@pytest.mark.parametrize(
    "group",
    [{}, {"groupProtocol": "consumer"}, {"assignor": "range", "ackMode": "TIME", "ackTime": "1s"}],
    ids=["cooperative", "kip-848", "eager"],
)
def test_clean_stops_and_scale_steps_lose_and_repeat_nothing(listener, group):
    def make(**spec):
        return Ledger(listener(HANDLER, PARTITIONS, maxInFlight=IN_FLIGHT, **spec))

    without_acks = {name: value for name, value in group.items() if not name.startswith("ack")}
    ledgers = {ordering: make(ordering=ordering, **group) for ordering in ORDERINGS}
    ledgers["AtMostOnce Key"] = make(ordering="Key", delivery="AtMostOnce", **without_acks)
    every = list(ledgers.values())
    with load(every, 0.15):
        for step in (+1, +2, -2, +1, -1):
            leaving = []
            for ledger in every:
                for _ in range(step):
                    ledger.join()
                leaving += [ledger.members.pop(0) for _ in range(-step)]
            for member in leaving:
                member.terminate()
            assert [member.exit_code() for member in leaving] == [0] * len(leaving)
            settle(every)
    finish(every)
    for name, ledger in ledgers.items():
        numbers = [number for number, *_ in ledger.orders.seen()]
        assert report(name, ledger, numbers) == (set(), set())
        assert name == "Unordered" or in_key_order(numbers)


def test_transactions_go_on_after_the_client_has_dropped_its_coordinator(listener):
    with Broker() as broker:
        kafka = Kafka(broker.bootstrap)
        results = kafka.topic(PARTITIONS)
        # The client then drops every broker once all are down, as it does one that is no longer listed.
        config = {"metadata.recovery.strategy": "rebootstrap", "session.timeout.ms": 120_000}
        ledger = Ledger(
            listener(HANDLER, PARTITIONS, kafka, delivery="ExactlyOnce", outputTopic=results, config=config)
        )
        ledger.send(50)
        ledger.join()
        eventually(lambda: ledger.is_drained() and len(kafka.read(results)) == 50)
        broker.stop()
        broker.start()
        ledger.send(50)
        finish([ledger])
        kafka.await_transactions(results)
        outputs = [int(message.value()) for message in kafka.read(results)]
    assert report("Transactions", ledger, outputs) == (set(), set())
    assert in_key_order(outputs)


@contextmanager
def no_commit_under_way(ledger):
    """A lone broker that dies before it has written a commit's markers never writes them.

    The members' transactions stay open. Markers are written in order, so one that is seen follows theirs.
    """
    kafka = ledger.orders.kafka
    topic = kafka.topic()
    for member in ledger.members:
        member.popen.send_signal(signal.SIGSTOP)
    kafka.produce_in_a_transaction(topic, [b"x"])
    kafka.await_transactions(topic)
    yield
    for member in ledger.members:
        member.popen.send_signal(signal.SIGCONT)


def survive_everything(ledgers, restart):
    with load(ledgers, 0.25):
        for _ in range(2):
            for ledger in ledgers:
                ledger.join()
        settle(ledgers)
        for ledger in ledgers:
            ledger.crash(signal.SIGKILL)
            ledger.join()
        settle(ledgers)
        frozen = [ledger.crash(signal.SIGSTOP) for ledger in ledgers]
        settle(ledgers)
        for ledger, member in zip(ledgers, frozen, strict=True):
            member.popen.send_signal(signal.SIGCONT)
            ledger.members.append(member)
        settle(ledgers)
        before = [ledger.committed() for ledger in ledgers]
        restart()
        for ledger, committed in zip(ledgers, before, strict=True):
            ledger.crashes += [(member.pid, committed) for member in ledger.members]
        settle(ledgers)
        for ledger in ledgers:
            ledger.members.pop(0).stop()
        settle(ledgers)
    finish(ledgers)


@pytest.mark.timeout(600)
def test_each_guarantee_holds_through_crashes_a_freeze_and_a_broker_restart(listener, protocol):
    with ExitStack() as stack:
        broker, database = stack.enter_context(Broker()), stack.enter_context(Postgres())
        kafka = Kafka(broker.bootstrap)
        database.query((CHECKOUT / "examples/postgres/schema.sql").read_text())

        def make(environment=None, **spec):
            orders = listener(
                HANDLER, PARTITIONS, kafka, groupProtocol=protocol, maxInFlight=IN_FLIGHT, **spec
            )
            return Ledger(orders, environment)

        at_least = {ordering: make(ordering=ordering) for ordering in ORDERINGS}
        at_most = {ordering: make(ordering=ordering, delivery="AtMostOnce") for ordering in ORDERINGS}
        transactions = make(delivery="ExactlyOnce", outputTopic=(results := kafka.topic(PARTITIONS)))
        stored = make(
            {"DATABASE_URL": database.url}, delivery="ExactlyOnce", handler={"python": "exactly_once:handle"}
        )
        shutil.copytree(CHECKOUT / "examples/postgres", stored.orders.directory, dirs_exist_ok=True)

        # Only the broker fails for this one, and its session outlasts that.
        steady = make(**({"config": {"session.timeout.ms": 120_000}} if protocol == "classic" else {}))
        steady.join()

        def restart():
            steady.send(1000)
            eventually(steady.orders.seen)
            with no_commit_under_way(transactions):
                broker.kill()
            broker.start()

        survive_everything([*at_least.values(), *at_most.values(), transactions, stored], restart)

        finish([steady])

        kafka.await_transactions(results)
        outputs = [int(message.value()) for message in kafka.read(results)]
        rows = [int(cents) for cents in database.query("SELECT cents FROM payments ORDER BY number").split()]

    assert report("Steady", steady, [number for number, *_ in steady.orders.seen()]) == (set(), set())

    for name, ledger, numbers in (("transactions", transactions, outputs), ("database", stored, rows)):
        assert report(f"ExactlyOnce, {name}", ledger, numbers) == (set(), set())
        assert in_key_order(numbers)

    for ordering, ledger in at_least.items():
        seen = ledger.orders.seen()
        numbers = [number for number, *_ in seen]
        lost, repeated = report(f"AtLeastOnce, {ordering}", ledger, numbers)
        uncommitted = {
            number
            for victim, committed in ledger.crashes
            for number, pid, partition, offset in seen
            if pid == victim and offset >= committed.get(partition, 0)
        }
        assert lost == set()
        assert repeated <= uncommitted
        assert ordering == "Unordered" or in_key_order(numbers)

    for ordering, ledger in at_most.items():
        seen = ledger.orders.seen()
        lost, repeated = report(f"AtMostOnce, {ordering}", ledger, [number for number, *_ in seen])
        assert repeated == set()
        assert len(lost) <= IN_FLIGHT * len(ledger.crashes)
        # A call that was frozen ends after its successors, which no consumer can prevent.
        frozen = ledger.crashes[1][0]
        assert ordering == "Unordered" or in_key_order(number for number, pid, *_ in seen if pid != frozen)
        assert ordering == "Unordered" or in_key_order(number for number, pid, *_ in seen if pid == frozen)
