"""The operator's metrics. Each scrape reads the latest reports, so a deleted listener leaves no series."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from kafkalistener.api.status import Incident
from kafkalistener.controller.report import Report
from kafkalistener.health.progress import PartitionProgress
from kafkalistener.snapshots.group import GroupSnapshot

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


def _while_read(value: Callable[[Report], float | None]) -> Callable[[Report], _Samples]:
    return _one(lambda report: value(report) if report.facts.group else None)


def _of_late_partitions(value: Callable[[PartitionProgress], float]) -> Callable[[Report], _Samples]:
    return lambda report: (
        (tuple(map(str, each.partition.id)), value(each))
        for each in report.worst
        if each.delay > report.facts.target_delay or each.partition.failure
    )


def _time_of(incident: Incident | None) -> float | None:
    return incident.time.timestamp() if incident else None


ALERTS_ENABLED = Definition(
    "kafkalistener_alerts_enabled",
    "1 unless alerts.enabled is false. It carries alerts.labels, which the rules copy to each alert.",
    _one(lambda r: not (r.alerts and r.alerts.enabled is False)),
)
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
        "1 for each condition, with the status and the reason that it has now.",
        lambda r: (((kind.value, each.status, each.reason), 1) for kind, each in r.verdicts.items()),
        ("condition", "status", "reason"),
    ),
    Definition(
        "kafkalistener_kafka_up",
        "1 while the group can be read. At 0, the figures that come from Kafka are absent.",
        _one(lambda r: r.facts.group is not None if r.facts.reading else None),
    ),
    Definition("kafkalistener_partitions", "Partitions read.", _of_group(lambda g: len(g.partitions))),
    Definition(
        "kafkalistener_lag_records", "Records after the committed offsets.", _while_read(lambda r: r.lag)
    ),
    Definition(
        "kafkalistener_delay_seconds",
        "How long the oldest unfinished record has waited.",
        _while_read(lambda r: r.delay),
    ),
    Definition(
        "kafkalistener_drain_seconds",
        "How long the backlog will take to go. Absent while there is one and it is not shrinking.",
        _while_read(lambda r: r.facts.drain_seconds),
    ),
    Definition(
        "kafkalistener_retention_deadline_timestamp_seconds",
        "The earliest time at which retention may delete a record that is waiting.",
        _while_read(lambda r: r.retention_deadline),
    ),
    Definition(
        "kafkalistener_arrived_records_total",
        "Records that the partitions have gained.",
        _while_read(lambda r: r.journal.arrived_total),
    ),
    Definition(
        "kafkalistener_committed_records_total",
        "Records that the commits have passed.",
        _while_read(lambda r: r.journal.committed_total),
    ),
    Definition(
        "kafkalistener_lost_records_total",
        "Records that Kafka deleted before they were finished.",
        _while_read(lambda r: r.journal.lost_total),
    ),
    Definition(
        "kafkalistener_last_loss_timestamp_seconds",
        "When records were last lost so.",
        _one(lambda r: _time_of(r.journal.last_loss)),
    ),
    Definition(
        "kafkalistener_last_rewind_timestamp_seconds",
        "When commits last went back, other than by a reset.",
        _one(lambda r: _time_of(r.journal.last_rewind)),
    ),
    Definition(
        "kafkalistener_target_delay_seconds",
        "The listener's scaling.targetDelay.",
        _one(lambda r: r.facts.target_delay if r.listener else None),
    ),
    Definition(
        "kafkalistener_max_delay_seconds",
        "The listener's alerts.maxDelay.",
        _one(lambda r: r.max_delay if r.listener else None),
    ),
    ALERTS_ENABLED,
    Definition(
        "kafkalistener_partition_lag_records",
        "The lag of the ten worst partitions, among those that are failing or beyond the target delay.",
        _of_late_partitions(lambda each: each.partition.lag),
        ("topic", "partition"),
    ),
    Definition(
        "kafkalistener_partition_delay_seconds",
        "The delay of the same partitions.",
        _of_late_partitions(lambda each: each.delay),
        ("topic", "partition"),
    ),
    Definition("kafkalistener_group_members", "Members of the group.", _of_group(lambda g: len(g.members))),
    Definition(
        "kafkalistener_group_state",
        "1 for the state that the group is in.",
        lambda r: [((r.facts.group.state.value,), 1)] if r.facts.group else (),
        ("state",),
    ),
    Definition(
        "kafkalistener_rebalances_total",
        "Rebalances seen. Those of a scale step, a rollout or new partitions are expected.",
        lambda r: (
            (("true",), r.journal.expected_rebalances_total),
            (("false",), r.journal.unexpected_rebalances_total),
        ),
        ("expected",),
    ),
    Definition(
        "kafkalistener_rebalance_seconds_total",
        "How long those were seen to last.",
        _one(lambda r: r.journal.rebalance_seconds_total),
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
                if definition is ALERTS_ENABLED and report.alerts:
                    family.samples[-1].labels.update(report.alerts.labels or {})
            yield family
