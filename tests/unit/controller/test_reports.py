"""Status, events and metrics, as they are drawn from a report."""

import re
from itertools import pairwise
from pathlib import Path

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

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
from kafkalistener.health.monitor import News
from kafkalistener.health.progress import PartitionProgress, Progress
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


def report(reading, *, now=0, delay=1, journal=None, **spec):
    partitions = reading.partitions if isinstance(reading, GroupSnapshot) else ()
    facts = Facts(
        now=now,
        subscription=listener().subscription,
        target_delay=30,
        reading=reading,
        progress=tuple(PartitionProgress(each, delay, 0) for each in partitions if each.lag),
    )
    journal = journal or Journal.resume(Status())
    owner, wanted = Owner("shop", "orders", "uid"), listener(**spec)
    return Report(owner, 1, wanted, 1, facts, judge(facts), journal, alerts=wanted.spec.alerts)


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


def test_latest_is_used_up_once_the_topic_that_it_waited_for_appears():
    fields = {"autoOffsetReset": "latest", "handler": {"python": "a:b"}}
    journal = Journal.resume(Status())
    journal.add_latest_start(listener(**fields), group(), 0)
    before = build_status(report(group(), journal=journal), Status())
    journal.confirm_latest_start(listener(**fields), group(5))
    assert not journal.latest_is_pending(listener(**fields, topic="another"))
    events = events_between(before, build_status(report(group(5), journal=journal), before), concurrency=1)
    assert "StartedAtLatest" not in [each.reason for each in events]


def samples(one):
    registry = CollectorRegistry()
    registry.register(ListenerMetrics(lambda: {("shop", "orders"): one}))
    families = text_string_to_metric_families(generate_latest(registry).decode())
    return [sample for family in families for sample in family.samples]


def scrape(reading):
    return {each.name: each.value for each in samples(report(reading))}


def test_the_series_do_not_grow_with_the_partitions():
    def count(lags, delay):
        return len(samples(report(group(*lags), delay=delay)))

    assert count([5] * 1000, delay=1) == count([5], delay=1) < 35
    assert count([5] * 1000, delay=31) == count([5], delay=1) + 20


def test_a_users_alert_labels_stay_text():
    labels = {"team": 'a"} 1\nfake_metric{b="\\', "note": "{{ $value }} é"}
    written = samples(report(group(5), alerts={"enabled": False, "labels": labels, "maxDelay": "1m"}))
    [enabled] = (each for each in written if each.name == "kafkalistener_alerts_enabled")
    assert (enabled.labels, enabled.value) == ({"namespace": "shop", "listener": "orders"} | labels, 0)
    assert [each.value for each in written if each.name == "kafkalistener_max_delay_seconds"] == [60]


def test_losses_that_follow_closely_are_one_event():
    journal, statuses = Journal.resume(Status()), [Status()]
    for now in (0, 300, 1000):
        journal.add_news(News(Progress(), [], lost=((PartitionId("t", 0), 7),)), now)
        statuses.append(build_status(report(group(5), journal=journal), statuses[-1]))
    events = [each.reason for pair in pairwise(statuses) for each in events_between(*pair, concurrency=1)]
    assert events.count("RecordsLost") == 2
    assert [each.last_loss.records for each in statuses[1:]] == [7, 14, 7]


def test_figures_are_withdrawn_and_not_zeroed_while_kafka_cannot_be_read():
    seen, blind = scrape(group(5, 2)), scrape(BLIND)
    assert (seen["kafkalistener_lag_records"], seen["kafkalistener_kafka_up"]) == (7, 1)
    assert blind["kafkalistener_kafka_up"] == 0
    assert [name for name in blind if re.search(r"records|group|partition|drain|listener_delay", name)] == []
    assert {"lag", "delay", "members", "groupState"}.isdisjoint(
        build_status(report(BLIND), Status()).written()
    )


def test_the_docs_list_every_metric_as_it_is_defined():
    page = (DOCS / "operator-metrics.md").read_text().partition("## Of each replica")[0]
    rows = [line for line in page.splitlines() if line.startswith("| `")]
    assert rows == [
        f"| `{each.name}` | {', '.join(f'`{label}`' for label in each.labels)} | {each.help} |"
        for each in DEFINITIONS
    ]
