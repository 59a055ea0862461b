"""The shipped rules under promtool, and the chart's objects that carry them."""

import json
import re
import subprocess
from math import inf

import pytest
import yaml

from tests.sandbox import release
from tests.sandbox.layout import CHECKOUT
from tests.sandbox.prometheus import RULES

STEP, FAULT, END = 15, 300, 1800
NAMES = [each["alert"] for each in yaml.safe_load(RULES.read_text())["groups"][0]["rules"] if "alert" in each]


def during(value, start=FAULT, end=inf, otherwise=None):
    """A series as a function of time. `value` may be one too."""
    return lambda now: (value(now) if callable(value) else value) if start <= now < end else otherwise


def condition(kind, status, reason, start=FAULT, end=inf):
    return {f'condition{{condition="{kind}",status="{status}",reason="{reason}"}}': during(1, start, end)}


def late(start=FAULT, end=inf):
    return {"delay_seconds": during(lambda now: now - start, start, end, otherwise=0)}


def counting(name, start=FAULT, end=inf):
    return {name: lambda now: max(min(now, end) - start, 0)}


def stalled(reason, **when):
    return condition("Stalled", True, reason, **when) | condition("Ready", False, reason, **when)


def blind(**when):
    figures = {"kafka_up": during(0, otherwise=1, **when), "delay_seconds": during(None, otherwise=0, **when)}
    return figures | stalled("BrokerUnreachable", **when)


def poisoned(**when):
    return condition("Consuming", False, "RecordFailing", **when) | late(**when)


def deadline(at):
    return {"retention_deadline_timestamp_seconds": during(at)}


HEALTHY = {
    'alerts_enabled{team="billing"}': 1,
    "kafka_up": 1,
    "delay_seconds": 0,
    "target_delay_seconds": 30,
    "max_delay_seconds": 300,
    "reconcile_errors_total": 0,
}
SUSPENDED = condition("Consuming", False, "Suspended")
FAILED_COMMITS, COMMITS = (f'consumer_commits_total{{result="{each}"}}' for each in ("failed", "confirmed"))
DEAD_LETTERS = 'consumer_records_total{outcome="dead_lettered"}'
BRIEFLY = {"end": FAULT + 45}

# For each alert: a fault with all its symptoms, which fires that alert alone, then near misses.
CASES = {
    "KafkaUnreadable": (blind(), blind(**BRIEFLY)),
    "Stalled": (
        stalled("HandlerNotImportable")
        | condition("GroupStable", False, "CrashLoop")
        | condition("Consuming", False, "NoMembers")
        | late(),
        stalled("TopicNotFound", **BRIEFLY),
    ),
    "CrashLooping": (
        condition("GroupStable", False, "MemberCrashed", end=FAULT + 75)
        | condition("GroupStable", False, "CrashLoop", start=FAULT + 75)
        | condition("Ready", False, "PodsNotInGroup")
        | condition("Consuming", False, "NoMembers")
        | late(),
        condition("GroupStable", False, "CrashLoop", **BRIEFLY),
    ),
    "RecordFailing": (poisoned() | condition("ScalingLimited", True, "HotPartition"), poisoned(**BRIEFLY)),
    "RebalanceStuck": (
        condition("GroupStable", False, "RebalanceOverdue", start=FAULT + 90)
        | condition("Consuming", False, "NotAdvancing", start=FAULT + 15)
        | late(),
        condition("GroupStable", True, "NoChurn") | counting('rebalances_total{expected="true"}'),
    ),
    "NotConsuming": (
        condition("Consuming", False, "NotAdvancing", start=FAULT + 300)
        | late()
        | counting("reconcile_errors_total"),
        condition("Consuming", False, "NoMembers", end=FAULT + 90) | late(end=FAULT + 90),
        condition("Consuming", False, "NotAdvancing")
        | late()
        | {"target_delay_seconds": 3600, "max_delay_seconds": 36000},
        condition("Consuming", False, "Resetting"),
    ),
    "Delayed": (late(), late(end=FAULT + 400), late() | {"max_delay_seconds": 3600}, late() | SUSPENDED),
    "RecordsLost": (
        {"last_loss_timestamp_seconds": during(FAULT), "delay_seconds": 200} | deadline(FAULT),
        {"last_loss_timestamp_seconds": -3600},
    ),
    "RetentionNear": (
        SUSPENDED | deadline(3600) | {"delay_seconds": during(6 * 86400, otherwise=0)},
        SUSPENDED | deadline(86400) | {"delay_seconds": during(6 * 86400, otherwise=0)},
        deadline(lambda now: now + 3000) | {"delay_seconds": 200},
        deadline(lambda now: 3 * now) | {"delay_seconds": 6 * 86400, "max_delay_seconds": 10**7},
    ),
    "RebalanceStorm": (
        condition("GroupStable", False, "RebalanceStorm") | condition("Ready", False, "PodsNotInGroup"),
        condition("GroupStable", False, "RebalanceStorm", end=FAULT + 240),
    ),
    "NotReady": (
        condition("Ready", False, "RollingOut") | condition("Reconciling", True, "RollingOut"),
        condition("Ready", False, "RollingOut", end=FAULT + 500),
        condition("Ready", False, "RollingOut")
        | condition("Reconciling", True, "RollingOut")
        | counting('rebalances_total{expected="true"}'),
    ),
    "ScalingLimited": (
        condition("ScalingLimited", True, "AtCap"),
        condition("ScalingLimited", True, "AtCap", end=FAULT + 240),
    ),
    "CommitsFailing": (
        counting(FAILED_COMMITS) | counting(COMMITS, 0, FAULT),
        counting(FAILED_COMMITS) | counting(COMMITS),
        counting(FAILED_COMMITS, **BRIEFLY) | {COMMITS: 0},
    ),
    "DeadLetters": (counting(DEAD_LETTERS), {DEAD_LETTERS: 7, "process_start_time_seconds": -3600}),
    "OffsetsRewound": (
        {"last_rewind_timestamp_seconds": during(FAULT)},
        {"last_rewind_timestamp_seconds": -3600},
    ),
    "OffsetsExpiring": (
        SUSPENDED | {"offsets_expiry_timestamp_seconds": 86400 + FAULT},
        SUSPENDED | {"offsets_expiry_timestamp_seconds": 2 * 86400},
    ),
    "SuspendedUnreadable": (SUSPENDED | {"kafka_up": during(0, otherwise=1)}, SUSPENDED),
    "ReconcileFailing": (counting("reconcile_errors_total"), counting("reconcile_errors_total", **BRIEFLY)),
}


def series(scenario, pod="operator-1", start=0, end=inf, listener="orders"):
    for key, value in ({"leader": 1} | HEALTHY | scenario).items():
        name, _, labels = key.removesuffix("}").partition("{")
        own = "" if name == "leader" else f'namespace="shop",listener="{listener}"'
        labels = ",".join(filter(None, (own, f'pod="{pod}",instance="{pod}"', labels)))
        values = [during(value, start, end)(now) for now in range(0, END + 1, STEP)]
        text = (
            ("_" if before is None else "stale") if each is None else str(each)
            for before, each in zip([None, *values], values, strict=False)
        )
        name = name if name.startswith("process_") else f"kafkalistener_{name}"
        yield {"series": f"{name}{{{labels}}}", "values": " ".join(text)}


def promtool(tmp_path, inputs, queries, **more):
    """`queries` has the labels that each is to give at the end."""
    checks = [
        {
            "expr": query,
            "eval_time": f"{END}s",
            "exp_samples": [{"labels": each, "value": 1} for each in labels],
        }
        for query, labels in queries.items()
    ]
    test = {"interval": f"{STEP}s", "input_series": list(inputs), "promql_expr_test": checks, **more}
    file = tmp_path / "test.json"
    file.write_text(
        json.dumps({"rule_files": [str(RULES)], "evaluation_interval": f"{STEP}s", "tests": [test]})
    )
    done = subprocess.run(["promtool", "test", "rules", file], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def ever_fired(*names):
    query = 'count by (listener, alertname) (max_over_time(ALERTS{alertstate="firing"}[1h]))'
    return {query: [f'{{listener="orders",alertname="KafkaListener{name}"}}' for name in names]}


@pytest.mark.parametrize(
    "name", [name.removeprefix("KafkaListener") for name in NAMES if "Operator" not in name]
)
def test_a_fault_fires_its_alert_alone_and_a_near_miss_or_a_disabled_listener_fires_none(tmp_path, name):
    fault, *near_misses = CASES[name]
    inputs = list(series(fault))
    for number, scenario in enumerate([*near_misses, fault | {'alerts_enabled{team="billing"}': 0}]):
        inputs += series(scenario, f"pod-{number}", listener=f"quiet-{number}")
    promtool(tmp_path, inputs, ever_fired(name))


@pytest.mark.parametrize(
    ("leader", "fires"),
    [
        (during(0, otherwise=1), True),
        (during(None, otherwise=1), True),
        (during(None, end=FAULT + 90, otherwise=1), False),
    ],
    ids=["only a standby", "no replica", "a change of leader"],
)
def test_the_operator_is_down_when_no_replica_leads(tmp_path, leader, fires):
    firing = {
        'count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[1h]))': [
            '{alertname="KafkaListenerOperatorDown"}'
        ]
        * fires
    }
    promtool(tmp_path, series({"leader": leader}), firing)


def test_a_listener_that_is_refused_its_group_is_stalled_and_not_blind(tmp_path):
    promtool(
        tmp_path, series(stalled("GroupInUse") | {"kafka_up": during(0, otherwise=1)}), ever_fired("Stalled")
    )


def test_a_dead_letter_from_before_a_pods_first_scrape_counts(tmp_path):
    new_pod = {DEAD_LETTERS: during(1), "process_start_time_seconds": during(FAULT)}
    promtool(tmp_path, series(new_pod), ever_fired("DeadLetters"))


def test_the_backlog_that_a_fault_leaves_behind_is_no_second_page(tmp_path):
    promtool(tmp_path, series(poisoned(end=900) | late(end=1500)), ever_fired("RecordFailing"))


def test_an_alert_fires_without_a_break_through_a_change_of_leader_and_ends_with_its_listener(tmp_path):
    inputs = [
        *series(poisoned(), end=600),
        *series(poisoned(start=720), "operator-2", start=690, end=1500),
        {"series": 'kafkalistener_leader{pod="operator-3"}', "values": "_x80 1x41"},
    ]
    firing = 'count(ALERTS{alertstate="firing"})'
    steps = (1500 - FAULT - 60) // STEP
    unbroken = {f"sum_over_time({firing}[1h:{STEP}s]) == bool {steps}": ["{}"]}
    promtool(tmp_path, inputs, ever_fired("RecordFailing") | unbroken)


def test_an_alert_has_the_listeners_labels_as_text_and_says_what_to_run(tmp_path):
    enabled = {'alerts_enabled{team="billing"}': None, 'alerts_enabled{severity="low",team="{{ 1 }}"}': 1}
    alert = {
        "exp_labels": {"namespace": "shop", "listener": "orders", "severity": "low", "team": "{{ 1 }}"},
        "exp_annotations": {
            "summary": "shop/orders is held up by a record that keeps failing",
            "description": "Consuming: RecordFailing. Run: kubectl kafkalistener status orders -n shop",
            "runbook_url": "docs/alerts.md#kafkalistenerrecordfailing",
        },
    }
    check = {"eval_time": "10m", "alertname": "KafkaListenerRecordFailing", "exp_alerts": [alert]}
    inputs = (each for each in series(poisoned() | enabled) if "billing" not in each["series"])
    promtool(tmp_path, inputs, {}, alert_rule_test=[check])


def test_every_alert_has_a_runbook_that_says_what_to_run():
    sections = re.findall(
        r"^### (\w+)\n(.*?)(?=^#|\Z)", (CHECKOUT / "docs/alerts.md").read_text(), re.M | re.S
    )
    assert [name for name, text in sections if "kubectl " in text] == NAMES


def rendered(*options):
    command = ["helm", "template", "kafkalistener", release.CHART, "--namespace=ops", *options]
    documents = yaml.safe_load_all(subprocess.run(command, capture_output=True, check=True).stdout)
    kinds = ("PodMonitor", "PrometheusRule", "ConfigMap")
    return [each for each in documents if each and each["kind"] in kinds]


def test_the_chart_ships_monitors_and_the_same_rules_where_the_prometheus_operator_is(tmp_path):
    known = [f"--api-versions=monitoring.coreos.com/v1/{kind}" for kind in ("PodMonitor", "PrometheusRule")]
    assert rendered() == rendered(*known, "--set=monitoring.enabled=false") == []
    assert len(rendered("--set=monitoring.enabled=true")) == 3
    values = {
        "labels": {"release": "stack"},
        "runbookUrl": "https://wiki.example/kl",
        "dashboard": {"enabled": True},
    }
    dashboard, *monitors, rules = rendered(*known, f"--set-json=monitoring={json.dumps(values)}")
    assert [each["metadata"]["labels"]["release"] for each in (*monitors, rules)] == ["stack"] * 3
    assert dashboard["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert dashboard["data"]["kafkalistener.json"] == (RULES.parent / "dashboard.json").read_text()
    plain = RULES.read_text().replace("docs/alerts.md", values["runbookUrl"])
    assert rules["spec"] == yaml.safe_load(plain.replace("_leader", '_leader{namespace="ops"}'))
    (tmp_path / "rules.json").write_text(json.dumps(rules["spec"]))
    subprocess.run(["promtool", "check", "rules", tmp_path / "rules.json"], check=True)
