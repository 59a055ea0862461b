"""The Prometheus rules.

Every alert about a listener is built alike, so that it follows the listener's `alerts` block, takes its
labels, outlives a change of operator, and keeps quiet while an alert for its cause is firing.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from kafkalistener.api.alerts import FIND_OPERATOR, TARGET_LABELS
from kafkalistener.health import consuming, stability
from kafkalistener.health.conditions import ConditionType

RUNBOOK = "docs/alerts.md"
_PREFIX = "KafkaListener"
_SAME = "on (namespace, listener)"
_ENABLED = "listener:kafkalistener_alerts_enabled:last"
_WATCHED = "listener:kafkalistener_watched:bool"
_LISTENER = "{{ $labels.namespace }}/{{ $labels.listener }}"
_ASK = "Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}"


class Alert(NamedTuple):
    name: str
    when: str
    """Gives a series with `namespace` and `listener` for each listener that has the fault."""
    lasting: str | None
    summary: str
    severity: str = "critical"
    condition: ConditionType | None = None
    """The one whose reason the description quotes."""
    causes: tuple[str, ...] = ()
    aftermath: str | None = None
    """How long it stays quiet after one of its causes."""

    def rule(self) -> dict[str, Any]:
        held = f"{_firing(self.name)} unless {_SAME} {_WATCHED}"
        expression = f"{_ENABLED} and {_SAME} (\n  ({self.when})\n  or ({held})\n)"
        if self.causes:
            causes = _firing(*self.causes)
            causes = f"max_over_time({causes}[{self.aftermath}])" if self.aftermath else causes
            expression += f"\nunless {_SAME} {causes}"
        reason = f"{_reason(self.condition)}. " if self.condition else ""
        # The series' own label, from alerts.labels, comes first.
        severity = f'{{{{ or $labels.severity "{self.severity}" }}}}'
        return _rule(
            self.name, expression, self.lasting, severity, f"{_LISTENER} {self.summary}", reason + _ASK
        )


def _rule(
    name: str, expression: str, lasting: str | None, severity: str, summary: str, description: str
) -> dict[str, Any]:
    return {
        "alert": _PREFIX + name,
        "expr": expression,
        **({"for": lasting} if lasting else {}),
        "labels": {"severity": severity},
        "annotations": {
            "summary": summary,
            "description": description,
            "runbook_url": f"{RUNBOOK}#{(_PREFIX + name).lower()}",
        },
    }


def _firing(*names: str) -> str:
    matcher = f'="{_PREFIX}{names[0]}"' if len(names) == 1 else f'=~"{_PREFIX}({"|".join(names)})"'
    return f'ALERTS{{alertname{matcher}, alertstate="firing"}}'


def _reason(condition: ConditionType) -> str:
    """Looked up, since a label would make a new alert of each change of reason."""
    series = f"kafkalistener_condition{{namespace=%q,listener=%q,condition='{condition}'}}"
    query = f'printf "{series}" $labels.namespace $labels.listener | query'
    return f'{condition}: {{{{ with {query} }}}}{{{{ first . | label "reason" }}}}{{{{ end }}}}'


def _is(condition: ConditionType, status: bool, *reasons: str) -> str:
    reason = f', reason=~"{"|".join(reasons)}"' if reasons else ""
    return f'kafkalistener_condition{{condition="{condition}", status="{status}"{reason}}}'


_SUSPENDED = _is(ConditionType.CONSUMING, False, consuming.SUSPENDED)
_STALLED = _is(ConditionType.STALLED, True)
_REFUSED = _is(ConditionType.STALLED, True, "GroupInUse", "GroupNotAllowed")
_BLIND = f"kafkalistener_kafka_up == 0 unless {_SAME} {_REFUSED}"
_DEADLINE = "kafkalistener_retention_deadline_timestamp_seconds"
_LEFT = 'kafkalistener_consumer_records_total{outcome=~"dead_lettered|dropped"}'
_COMMITS = 'increase(kafkalistener_consumer_commits_total{{result="{}"}}[2m])'.format

# From cause to symptom. None waits longer than a later one could, counted from the fault.
_CHAIN = (
    Alert(
        "KafkaUnreadable",
        f"{_BLIND} unless {_SAME} {_SUSPENDED}",
        "1m",
        "cannot be watched or scaled, since Kafka cannot be read",
        condition=ConditionType.CONSUMING,
    ),
    Alert(
        "Stalled",
        f"{_STALLED} unless {_SAME} ({_BLIND})",
        "1m",
        "has a spec that cannot be carried out",
        condition=ConditionType.STALLED,
    ),
    Alert(
        "CrashLooping",
        f"{_is(ConditionType.GROUP_STABLE, False, stability.CRASH_LOOP)} unless {_SAME} {_STALLED}",
        "1m",
        "has a pod that restarts again and again",
    ),
    Alert(
        "RecordFailing",
        _is(ConditionType.CONSUMING, False, consuming.RECORD_FAILING, consuming.OUTAGE),
        "1m",
        "is held up by a record that keeps failing",
        condition=ConditionType.CONSUMING,
    ),
    Alert(
        "RebalanceStuck",
        _is(ConditionType.GROUP_STABLE, False, stability.REBALANCE_OVERDUE),
        None,
        "is in a rebalance that does not finish",
    ),
    Alert(
        "NotConsuming",
        _is(ConditionType.CONSUMING, False, consuming.NOT_ADVANCING, consuming.NO_MEMBERS, consuming.NO_OWNER)
        + f" and {_SAME} kafkalistener_delay_seconds > kafkalistener_target_delay_seconds"
        + f" unless {_SAME} {_is(ConditionType.GROUP_STABLE, False, *stability.CRASH_REASONS)}",
        "90s",
        "has a backlog that does not advance",
        condition=ConditionType.CONSUMING,
    ),
    Alert(
        "Delayed",
        f"kafkalistener_delay_seconds > kafkalistener_max_delay_seconds unless {_SAME} {_SUSPENDED}",
        "2m",
        "has records that have waited longer than alerts.maxDelay",
        condition=ConditionType.SCALING_LIMITED,
        aftermath="10m",  # The backlog that a fault leaves behind is no second fault.
    ),
)
_PAGES = tuple(each.name for each in _CHAIN)

ALERTS = (
    *(each._replace(causes=_PAGES[:rank]) for rank, each in enumerate(_CHAIN)),
    Alert(
        "RecordsLost",
        "time() - kafkalistener_last_loss_timestamp_seconds < 30 * 60",
        None,
        "has lost records, which Kafka deleted before they were finished",
    ),
    Alert(
        "RetentionNear",
        # Within six hours, past half of a shorter retention, and not clearly gaining on the clock.
        f"{_DEADLINE} - time() < 6 * 3600 and {_DEADLINE} - time() < kafkalistener_delay_seconds"
        f" and delta({_DEADLINE}[2m]) < 180",
        "2m",
        "is about to lose unread records to retention",
        causes=("RecordsLost",),
    ),
    Alert(
        "RebalanceStorm",
        _is(ConditionType.GROUP_STABLE, False, stability.REBALANCE_STORM),
        "5m",
        "keeps rebalancing, with no scale step or rollout to explain it",
        "warning",
        causes=_PAGES,
    ),
    Alert(
        "NotReady",
        # A long rollout that is getting on is no fault.
        f"{_is(ConditionType.READY, False)} unless {_SAME} ({_is(ConditionType.RECONCILING, True)}"
        f' and {_SAME} increase(kafkalistener_rebalances_total{{expected="true"}}[3m]) > 0)',
        "10m",
        "is not ready",
        "warning",
        ConditionType.READY,
        (*_PAGES, "RebalanceStorm"),
    ),
    Alert(
        "ScalingLimited",
        _is(ConditionType.SCALING_LIMITED, True),
        "5m",
        "needs more capacity than pods can give",
        "warning",
        ConditionType.SCALING_LIMITED,
        _PAGES,
    ),
    Alert(
        "CommitsFailing",
        f"{_COMMITS('failed')} > 0 unless ignoring (result) {_COMMITS('confirmed')} > 0",
        "3m",
        "has a pod whose commits all fail",
        "warning",
        causes=_PAGES,
    ),
    Alert(
        "DeadLetters",
        # increase() would miss what a new pod did before it was first scraped.
        f"increase({_LEFT}[10m]) > 0"
        f" or ({_LEFT} > 0 and on (namespace, pod) time() - process_start_time_seconds < 600)",
        None,
        "has dead-lettered or dropped records",
        "warning",
    ),
    Alert(
        "OffsetsRewound",
        "time() - kafkalistener_last_rewind_timestamp_seconds < 30 * 60",
        None,
        "reads records again, since its commits went back",
        "warning",
    ),
    Alert(
        "OffsetsExpiring",
        "kafkalistener_offsets_expiry_timestamp_seconds - time() < 24 * 3600",
        "5m",
        "is suspended, and the broker may delete its offsets within a day",
        "warning",
    ),
    Alert(
        "SuspendedUnreadable",
        f"kafkalistener_kafka_up == 0 and {_SAME} {_SUSPENDED}",
        "5m",
        "is suspended and Kafka cannot be read, so its records may expire unannounced",
        "warning",
        ConditionType.GROUP_STABLE,
    ),
    Alert(
        "ReconcileFailing",
        "increase(kafkalistener_reconcile_errors_total[2m]) > 0",
        "10m",
        "cannot be scaled or reported on, since the operator's passes over it fail",
        "warning",
        causes=_PAGES,
    ),
)


def _rules() -> Iterator[dict[str, Any]]:
    def of_listener(series: str) -> str:
        return f"max without ({', '.join(TARGET_LABELS)}) ({series})"

    def for_a_minute(name: str) -> str:
        return f"({name} == 1 and {name} offset 1m == 1)"

    enabled = "kafkalistener_alerts_enabled"
    remembered = (
        f"{of_listener(f'last_over_time({enabled}[3m])')} unless on () {for_a_minute('kafkalistener_leader')}"
    )
    yield {"record": _ENABLED, "expr": f"(\n  {of_listener(enabled)}\n  or {_SAME} ({remembered})\n) == 1"}
    # Until an operator has seen the group for a while, the absence of a fault is no news of its end.
    watched = f"{for_a_minute('kafkalistener_kafka_up')} or {_SUSPENDED}"
    yield {"record": _WATCHED, "expr": f"max by (namespace, listener) ({watched})"}
    yield _rule(
        "OperatorDown",
        "absent(kafkalistener_leader == 1)",
        "2m",
        "critical",
        "No KafkaListener operator is at work",
        f"Consumers go on, but none is scaled, woken or watched. Run: {FIND_OPERATOR}",
    )
    yield from (each.rule() for each in ALERTS)


def rule_file() -> dict[str, Any]:
    """One group, since a rule sees whether those before it fire."""
    return {"groups": [{"name": "kafkalistener", "rules": list(_rules())}]}
