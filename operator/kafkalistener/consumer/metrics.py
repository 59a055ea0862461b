"""A consumer pod's metrics."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

if TYPE_CHECKING:
    from kafkalistener.consumer.loop import Loop

PREFIX = "kafkalistener_consumer_"
Samples = Iterable[tuple[tuple[str, ...], float]]


class Definition(NamedTuple):
    name: str
    labels: tuple[str, ...]
    help: str
    read: Callable[[Loop], Samples]


def _by_label(counts: dict[str, int], *always: str) -> Samples:
    """A series that starts at 0 lets `increase` see its first event."""
    return (((label,), count) for label, count in (dict.fromkeys(always, 0) | counts).items())


def _topics(loop: Loop) -> set[str]:
    return {id.topic for id in loop.dispatcher.partitions}


def _records(loop: Loop) -> Samples:
    outcomes = ("handled", "dead_lettered", "dropped")
    zeros = {(topic, outcome): 0 for topic in _topics(loop) for outcome in outcomes}
    return (zeros | loop.dispatcher.tally.records).items()


DEFINITIONS = (
    Definition(
        "records_total",
        ("topic", "outcome"),
        "Records that were `handled`, `dead_lettered` or `dropped`.",
        _records,
    ),
    Definition(
        "failures_total",
        ("topic",),
        "Handler calls that failed.",
        lambda loop: _by_label(loop.dispatcher.tally.failures, *_topics(loop)),
    ),
    Definition(
        "commits_total",
        ("result",),
        "Commits that were `confirmed` or `failed`.",
        lambda loop: _by_label(loop.dispatcher.tally.commits, "confirmed", "failed"),
    ),
    Definition(
        "rebalances_total",
        ("kind",),
        "Times that partitions were `assigned`, `revoked` or `lost`.",
        lambda loop: _by_label(loop.dispatcher.tally.rebalances, "assigned", "revoked", "lost"),
    ),
    Definition(
        "busy_seconds_total",
        (),
        "Time spent decoding and in the handler, summed over parallel calls.",
        lambda loop: [((), loop.dispatcher.tally.busy_seconds)],
    ),
    Definition(
        "calls_in_flight", (), "Handler calls that are running.", lambda loop: [((), loop.dispatcher.busy)]
    ),
    Definition(
        "buffered_bytes",
        (),
        "Memory held by records that are read and not finished.",
        lambda loop: [((), loop.dispatcher.weight)],
    ),
    Definition(
        "partitions",
        (),
        "Partitions that the pod owns.",
        lambda loop: [((), len(loop.dispatcher.partitions))],
    ),
    Definition(
        "paused_partitions",
        (),
        "Partitions that are not being fetched, because too much of them waits.",
        lambda loop: [((), len(loop.intake.paused))],
    ),
)


class ConsumerMetrics(Collector):
    loop: Loop | None = None

    def collect(self) -> Iterator[Metric]:
        if not (loop := self.loop):
            return
        for definition in DEFINITIONS:
            kind = CounterMetricFamily if definition.name.endswith("_total") else GaugeMetricFamily
            family = kind(PREFIX + definition.name, definition.help, labels=definition.labels)
            with loop.dispatcher.lock:
                for labels, value in definition.read(loop):
                    family.add_metric(labels, value)
            yield family
