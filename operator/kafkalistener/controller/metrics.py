"""The operator's metrics. Each scrape reads the latest reports, so a deleted listener leaves no series."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from kafkalistener.controller.report import Report
from kafkalistener.snapshots.group import GroupSnapshot, GroupState

_Samples = Iterable[tuple[tuple[str, ...], float]]


class Definition(NamedTuple):
    name: str
    help: str
    samples: Callable[[Report], _Samples]
    labels: tuple[str, ...] = ()
    """Besides `namespace` and `listener`."""

    @property
    def is_counter(self) -> bool:
        return self.name.endswith("_total")


def _one(value: Callable[[Report], float | None]) -> Callable[[Report], _Samples]:
    return lambda report: [] if (found := value(report)) is None else [((), found)]


def _of_group(value: Callable[[GroupSnapshot], float]) -> Callable[[Report], _Samples]:
    return _one(lambda report: value(report.facts.group) if report.facts.group else None)


DEFINITIONS = (
    Definition("kafkalistener_replicas", "Pods that the Deployment is set to.", _one(lambda r: r.replicas)),
    Definition("kafkalistener_ready_replicas", "Pods that are ready.", _one(lambda r: r.ready_replicas)),
    Definition(
        "kafkalistener_replica_cap",
        "The most pods that the partitions can feed.",
        _one(lambda r: r.journal.cap.pods if r.journal.cap else None),
    ),
    Definition(
        "kafkalistener_recommended_replicas",
        "The size that the operator would choose, while it only observes or something else sets the size.",
        _one(lambda r: r.journal.recommendation.replicas if r.journal.recommendation else None),
    ),
    Definition(
        "kafkalistener_pod_capacity_records_per_second",
        "What the scaling policy has learnt that a pod handles.",
        _one(lambda r: r.journal.learnt.capacity if r.journal.learnt else None),
    ),
    Definition(
        "kafkalistener_scale_steps_total",
        "Changes in the number of pods.",
        lambda r: (((direction,), count) for direction, count in r.journal.steps_total.items()),
        ("direction",),
    ),
    Definition(
        "kafkalistener_condition",
        "1 for the status that each condition has, and 0 for the other two.",
        lambda r: (
            ((kind.value, status), verdict.status == status)
            for kind, verdict in r.verdicts.items()
            for status in ("True", "False", "Unknown")
        ),
        ("condition", "status"),
    ),
    Definition(
        "kafkalistener_kafka_up",
        "1 while the group can be read. At 0, the figures that come from Kafka are absent.",
        _one(lambda r: r.facts.group is not None if r.facts.reading else None),
    ),
    Definition("kafkalistener_partitions", "Partitions read.", _of_group(lambda g: len(g.partitions))),
    Definition(
        "kafkalistener_lag_records", "Records after the committed offsets.", _of_group(lambda g: g.lag)
    ),
    Definition(
        "kafkalistener_delay_seconds",
        "How long the oldest unfinished record has waited.",
        _one(lambda r: r.delay if r.facts.group else None),
    ),
    Definition(
        "kafkalistener_target_delay_seconds",
        "The listener's scaling.targetDelay.",
        _one(lambda r: r.facts.target_delay),
    ),
    Definition(
        "kafkalistener_partition_lag_records",
        "Records after one partition's committed offset.",
        lambda r: ((tuple(map(str, each.partition.id)), each.partition.lag) for each in r.facts.progress),
        ("topic", "partition"),
    ),
    Definition(
        "kafkalistener_partition_delay_seconds",
        "How long one partition's oldest unfinished record has waited.",
        lambda r: ((tuple(map(str, each.partition.id)), each.delay) for each in r.facts.progress),
        ("topic", "partition"),
    ),
    Definition("kafkalistener_group_members", "Members of the group.", _of_group(lambda g: len(g.members))),
    Definition(
        "kafkalistener_group_state",
        "1 for the state that the group is in, and 0 for the others.",
        lambda r: (((s.value,), s is r.facts.group.state) for s in GroupState) if r.facts.group else (),
        ("state",),
    ),
    Definition(
        "kafkalistener_rebalances_total",
        "Rebalances seen. Several between two reads count as one.",
        _one(lambda r: r.journal.rebalances_total),
    ),
    Definition(
        "kafkalistener_offsets_expiry_timestamp_seconds",
        "While suspended: when the broker may delete the committed offsets.",
        _one(lambda r: r.journal.offsets_expiry),
    ),
    Definition(
        "kafkalistener_reconcile_errors_total",
        "Passes over the listener that failed and were retried.",
        _one(lambda r: r.journal.errors_total),
    ),
)


class ListenerMetrics(Collector):
    def __init__(self, reports: Callable[[], Mapping[tuple[str, str], Report]]) -> None:
        """`reports` are by namespace and name. It is called on the thread that serves a scrape."""
        self._reports = reports

    def collect(self) -> Iterator[Metric]:
        reports = self._reports()
        for definition in DEFINITIONS:
            kind = CounterMetricFamily if definition.is_counter else GaugeMetricFamily
            family = kind(
                definition.name, definition.help, labels=("namespace", "listener", *definition.labels)
            )
            for listener, report in reports.items():
                for labels, value in definition.samples(report):
                    family.add_metric((*listener, *labels), value)
            yield family
