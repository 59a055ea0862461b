"""Status, events and metrics, as they are drawn from a report."""

import re
from pathlib import Path

from prometheus_client import CollectorRegistry, generate_latest

from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.api.status import Status
from kafkalistener.controller.events import events_between
from kafkalistener.controller.journal import Journal
from kafkalistener.controller.metrics import DEFINITIONS, ListenerMetrics
from kafkalistener.controller.names import Owner
from kafkalistener.controller.report import Report
from kafkalistener.controller.status import build_status, worth_writing
from kafkalistener.health.conditions import judge
from kafkalistener.health.facts import Facts
from kafkalistener.health.progress import PartitionProgress
from kafkalistener.scaling.cap import Cap
from kafkalistener.scaling.policy import Decision, Learnt
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId

DOCS = Path(__file__).parents[3] / "docs"
BLIND = Fault("BrokerUnreachable", "Cannot reach Kafka.")


def listener(**spec):
    return Listener("shop", "orders", Spec.model_validate({"bootstrapServers": "kafka", "topic": "t"} | spec))


def group(*lags):
    partitions = tuple(PartitionSnapshot(PartitionId("t", n), 0, lag) for n, lag in enumerate(lags))
    return GroupSnapshot(0, GroupState.EMPTY, partitions)


def report(reading, *, now=0, delay=1, journal=None):
    partitions = reading.partitions if isinstance(reading, GroupSnapshot) else ()
    facts = Facts(
        now=now,
        subscription=listener().subscription,
        target_delay=30,
        reading=reading,
        progress=tuple(PartitionProgress(each, delay, 0) for each in partitions),
    )
    journal = journal or Journal.resume(Status())
    return Report(Owner("shop", "orders", "uid"), 1, listener(), 1, facts, judge(facts), journal)


def test_figures_wait_30_s_unless_a_verdict_changes_or_the_delay_crosses_its_target():
    before = build_status(report(group(5)), Status())

    def written(reading, age, delay=1):
        status = build_status(report(reading, now=age, delay=delay), before)
        return worth_writing(before, status, age=age, target_delay=30)

    assert not written(group(5), age=86400)
    assert not written(group(900), age=29, delay=30)
    assert written(group(900), age=30)
    assert written(group(900), age=2, delay=31)
    assert written(group(5, 0), age=2)
    assert written(BLIND, age=2)


def test_a_status_that_is_read_back_is_not_written_again():
    journal = Journal.resume(Status())
    journal.cap, journal.offsets_expiry = Cap(2, "why"), 1234.56
    journal.learnt, journal.asleep_since = Learnt(110.0, 4, 5678.9), 11.2
    journal.recommend(Decision(3, "why"))
    journal.add_partitions(group(5), 2)
    journal.add_step(12.7, 1, Decision(2, "why"))
    journal.add_latest_start(listener(), group(5), 5)
    stored = Status.model_validate(build_status(report(group(5), journal=journal), Status()).written())
    assert build_status(report(group(5), now=99, journal=Journal.resume(stored)), stored) == stored
    assert Journal.resume(stored).learnt == Learnt(110.0, 4, 5678)


def test_what_is_learnt_or_recommended_waits_with_the_figures_unless_the_advice_turns():
    def status(capacity, advice):
        journal = Journal.resume(Status())
        journal.learnt = Learnt(capacity)
        journal.recommend(Decision(advice, "why"))
        return build_status(report(group(5), journal=journal), Status())

    assert not worth_writing(status(100, 3), status(120, 4), age=2, target_delay=30)
    assert worth_writing(status(100, 3), status(120, 4), age=30, target_delay=30)
    assert worth_writing(status(100, 3), status(100, 1), age=2, target_delay=30)


def test_status_keeps_the_ten_worst_partitions_and_the_last_ten_steps():
    journal = Journal.resume(Status())
    for size in range(1, 16):
        journal.add_step(size, size - 1, Decision(size, "why"))
    status = build_status(report(group(*range(30)), journal=journal), Status())
    assert [each.lag for each in status.worst_partitions] == list(range(29, 19, -1))
    assert [each.to_replicas for each in status.scale_steps] == list(range(6, 16))


def test_an_event_comes_once():
    journal = Journal.resume(Status())
    journal.cap = Cap(4, "the listener reads 4 partitions")
    journal.add_step(0, 1, Decision(4, "why"))
    status = build_status(report(BLIND, journal=journal), Status())
    assert [(each.reason, each.warning) for each in events_between(Status(), status, concurrency=10)] == [
        ("ConcurrencyReduced", True),
        ("ScaledUp", False),
        ("BrokerUnreachable", True),
    ]
    assert list(events_between(status, status, concurrency=10)) == []


def test_latest_applies_once_to_each_group():
    preview, real = (
        listener(autoOffsetReset="latest"),
        {"autoOffsetReset": "latest", "handler": {"python": "a:b"}},
    )
    journal = Journal.resume(Status())
    assert not journal.latest_is_pending(listener())
    journal.add_latest_start(preview, group(5), 5)
    assert not journal.latest_is_pending(preview)
    assert journal.latest_is_pending(listener(**real))

    journal.add_latest_start(listener(**real, topic="typo"), group(), 0)
    assert not journal.latest_is_pending(listener(**real, topic="typo")), "all of a new topic is read"
    assert journal.latest_is_pending(listener(**real))
    journal.add_latest_start(listener(**real), group(5), 5)
    assert not journal.latest_is_pending(listener(**real, topic="another"))


def scrape(reading):
    registry = CollectorRegistry()
    registry.register(ListenerMetrics(lambda: {("shop", "orders"): report(reading)}))
    return dict(re.findall(r"^(kafkalistener_\w+)\{.*\} (\S+)$", generate_latest(registry).decode(), re.M))


def test_figures_are_withdrawn_and_not_zeroed_while_kafka_cannot_be_read():
    seen, blind = scrape(group(5, 2)), scrape(BLIND)
    assert (seen["kafkalistener_lag_records"], seen["kafkalistener_kafka_up"]) == ("7.0", "1.0")
    assert blind["kafkalistener_kafka_up"] == "0.0"
    assert [name for name in blind if re.search(r"lag|group|partition|(?<!target)_delay", name)] == []
    assert {"lag", "delay", "members", "groupState"}.isdisjoint(
        build_status(report(BLIND), Status()).written()
    )


def test_the_docs_list_every_metric_as_it_is_defined():
    rows = [
        line for line in (DOCS / "operator-metrics.md").read_text().splitlines() if line.startswith("| `")
    ]
    assert rows == [
        f"| `{each.name}` | {', '.join(f'`{label}`' for label in each.labels)} | {each.help} |"
        for each in DEFINITIONS
    ]
