"""The Grafana dashboard."""

from typing import Any, NamedTuple

_CHOSEN = 'namespace=~"$namespace", listener=~"$listener"'
_NAME = "{{namespace}}/{{listener}}"
_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_WIDTH, _HEIGHT, _COLUMNS = 8, 8, 3


class Panel(NamedTuple):
    title: str
    description: str
    unit: str
    queries: dict[str, str]
    """By legend."""
    table: bool = False


def _level(metric: str, *by: str, where: str = "") -> str:
    """`max`, since two operators may overlap for a scrape."""
    return (
        f"max by ({', '.join(('namespace', 'listener', *by))}) (kafkalistener_{metric}{{{_CHOSEN}{where}}})"
    )


def _rate(metric: str, *by: str, function: str = "rate") -> str:
    labels = ", ".join(("namespace", "listener", *by))
    return f"sum by ({labels}) ({function}(kafkalistener_{metric}{{{_CHOSEN}}}[$__rate_interval]))"


_UNWELL = ", ".join(('condition=~"Ready|Consuming|GroupStable"', 'status!="True"'))
_HINDERED = ", ".join(('condition=~"Stalled|ScalingLimited"', 'status="True"'))

PANELS = (
    Panel(
        "Alerts",
        "Those that are firing.",
        "none",
        {"": f'max by (namespace, listener, alertname) (ALERTS{{{_CHOSEN}, alertstate="firing"}})'},
        table=True,
    ),
    Panel(
        "Verdicts",
        "Conditions that are not as they should be. kubectl kafkalistener status NAME says more.",
        "none",
        {
            "": " or ".join(
                _level("condition", "condition", "reason", where=f", {each}") for each in (_UNWELL, _HINDERED)
            )
        },
        table=True,
    ),
    Panel(
        "Group state",
        "A listener is missing while Kafka cannot be read.",
        "none",
        {"": _level("group_state", "state")},
        table=True,
    ),
    Panel(
        "Delay",
        "How long the oldest unfinished record has waited.",
        "s",
        {_NAME: _level("delay_seconds"), f"{_NAME} target": _level("target_delay_seconds")},
    ),
    Panel("Lag", "Records after the committed offsets.", "short", {_NAME: _level("lag_records")}),
    Panel(
        "Throughput",
        "Records that arrive and that are committed, each second.",
        "short",
        {
            f"{_NAME} arriving": _rate("arrived_records_total"),
            f"{_NAME} committed": _rate("committed_records_total"),
        },
    ),
    Panel(
        "Pods",
        "The size, and the most pods that the partitions can feed.",
        "none",
        {
            _NAME: _level("replicas"),
            f"{_NAME} ready": _level("ready_replicas"),
            f"{_NAME} cap": _level("replica_cap"),
        },
    ),
    Panel(
        "Time to drain",
        "There is a gap while a backlog is not shrinking.",
        "s",
        {_NAME: _level("drain_seconds")},
    ),
    Panel(
        "Time until retention",
        "Until Kafka may delete a record that is waiting. Only a backlog that has stood for a while shows.",
        "s",
        {_NAME: f"{_level('retention_deadline_timestamp_seconds')} - time()"},
    ),
    Panel(
        "Late partitions",
        "The lag of the worst partitions that are failing or beyond the target delay.",
        "short",
        {f"{_NAME} {{{{topic}}}}-{{{{partition}}}}": _level("partition_lag_records", "topic", "partition")},
    ),
    Panel(
        "Rebalances",
        "Those of a scale step, a rollout or new partitions are expected.",
        "none",
        {f"{_NAME} expected={{{{expected}}}}": _rate("rebalances_total", "expected", function="increase")},
    ),
    Panel(
        "Lost to retention",
        "Records that Kafka deleted before they were finished.",
        "short",
        {_NAME: _rate("lost_records_total", function="increase")},
    ),
    Panel(
        "Handler outcomes",
        "Records and failed calls, each second. Your own consumer does not report these last three panels.",
        "short",
        {
            f"{_NAME} {{{{outcome}}}}": _rate("consumer_records_total", "outcome"),
            f"{_NAME} failed calls": _rate("consumer_failures_total"),
        },
    ),
    Panel(
        "Commits",
        "Each second. One that fails in a rebalance is retried.",
        "short",
        {f"{_NAME} {{{{result}}}}": _rate("consumer_commits_total", "result")},
    ),
    Panel(
        "Busy handlers",
        "The mean number of calls that are running, over all pods.",
        "short",
        {_NAME: _rate("consumer_busy_seconds_total")},
    ),
)


def _panel(number: int, panel: Panel) -> dict[str, Any]:
    row, column = divmod(number, _COLUMNS)
    shape = {"format": "table", "instant": True} if panel.table else {"range": True}
    hide_value = {"id": "organize", "options": {"excludeByName": {"Time": True, "Value": True}}}
    return {
        "id": number + 1,
        "type": "table" if panel.table else "timeseries",
        "title": panel.title,
        "description": panel.description,
        "datasource": _SOURCE,
        "gridPos": {"x": column * _WIDTH, "y": row * _HEIGHT, "w": _WIDTH, "h": _HEIGHT},
        "fieldConfig": {"defaults": {"unit": panel.unit, "min": 0, "noValue": "None"}, "overrides": []},
        "transformations": [hide_value] if panel.table else [],
        "targets": [
            {"refId": chr(ord("A") + index), "expr": query, "legendFormat": legend, **shape}
            for index, (legend, query) in enumerate(panel.queries.items())
        ],
    }


def _variable(label: str, series: str) -> dict[str, Any]:
    return {
        "name": label,
        "type": "query",
        "datasource": _SOURCE,
        "query": f"label_values({series}, {label})",
        "refresh": 2,
        "sort": 1,
        "multi": True,
        "includeAll": True,
        "allValue": ".+",
    }


def dashboard() -> dict[str, Any]:
    return {
        "uid": "kafkalistener",
        "title": "KafkaListener",
        "schemaVersion": 39,
        "graphTooltip": 1,
        "refresh": "30s",
        "time": {"from": "now-1h", "to": "now"},
        "templating": {
            "list": [
                {"name": "datasource", "type": "datasource", "query": "prometheus"},
                _variable("namespace", "kafkalistener_replicas"),
                _variable("listener", 'kafkalistener_replicas{namespace=~"$namespace"}'),
            ]
        },
        "panels": [_panel(number, panel) for number, panel in enumerate(PANELS)],
    }
