import json
import subprocess
import time
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from kafkalistener import cli
from kafkalistener.api.status import moment
from kafkalistener.cli import plugin
from kafkalistener.plugin.reset import parse_time


def condition(kind, status, reason, message="Why."):
    times = {"lastTransitionTime": "2027-01-01T00:00:00Z", "observedGeneration": 1}
    return {"type": kind, "status": str(status), "reason": reason, "message": message} | times


def at(seconds):
    return moment(time.time() + seconds).isoformat()


FAILING = condition("Consuming", False, "RecordFailing", "The handler keeps failing on t-1 at offset 7.")
HELD = {"topic": "t", "partition": 1, "lag": 5, "delay": "9s", "offset": 7, "failingOffset": 7}


@pytest.fixture
def run(monkeypatch):
    """Runs the plugin against a kubectl that answers with this status, and keeps what that was asked."""

    def invoke(*arguments, app=plugin.app, spec=None, **status):
        body = {
            "metadata": {"namespace": "shop", "name": "orders", "generation": 1},
            "spec": {"bootstrapServers": "kafka", "topic": "t"} | (spec or {}),
            "status": {"observedGeneration": 1, "selector": "a=b"} | status,
        }

        def kubectl(command, **_):
            invoke.commands.append(command)
            return subprocess.CompletedProcess(command, 0, json.dumps(body))

        monkeypatch.setattr(subprocess, "run", kubectl)
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    invoke.commands = []
    return invoke


def diagnosis(run, *flags, **status):
    return json.loads(run("status", "orders", "-o", "json", *flags, **status).output)["diagnosis"]


@pytest.mark.parametrize(
    ("app", "arguments"),
    [
        (plugin.app, "-n shop --context prod --insecure-skip-tls-verify status orders"),
        (plugin.app, "status --context=prod kl/orders -nshop -ojson --insecure-skip-tls-verify"),
        (cli.app, "status --insecure-skip-tls-verify orders --namespace shop --context prod"),
    ],
)
def test_kubectls_flags_reach_it_from_any_position(run, app, arguments):
    assert run(*arguments.split(), app=app).exit_code == 0
    [command] = run.commands
    assert command[2:5] == ["--namespace=shop", "--context=prod", "--insecure-skip-tls-verify"]
    assert command[-1] == "orders"


def test_a_suggested_command_stays_on_its_cluster_and_holds_no_credential(run):
    [found] = diagnosis(
        run, "--context=my prod", "--token=secret", conditions=[FAILING], worstPartitions=[HELD]
    )
    reset = "kubectl kafkalistener reset orders -n shop '--context=my prod' --partition 1 --to-offset 8"
    assert found["steps"][-1]["command"] == reset


@pytest.mark.parametrize(
    ("spec", "held"),
    [({"delivery": "ExactlyOnce"}, HELD), ({}, HELD | {"offset": 3})],
    ids=["database", "gap"],
)
def test_no_reset_is_suggested_that_would_be_refused_or_skip_other_records(run, spec, held):
    [found] = diagnosis(run, spec=spec, conditions=[FAILING], worstPartitions=[held])
    assert [step["command"].split()[1] for step in found["steps"]] == ["logs"]


@pytest.mark.parametrize(
    ("status", "reasons"),
    [
        ({"delay": "3s"}, ["Healthy"]),
        ({"observedGeneration": -1}, ["NotSeen"]),
        ({"delay": "5m", "timeToDrain": "1m"}, ["Late"]),
        ({"delay": "5m", "conditions": [FAILING]}, ["RecordFailing"]),
        ({"conditions": [FAILING, condition("GroupStable", False, "CrashLoop")]}, ["CrashLoop"]),
        ({"conditions": [FAILING, condition("Stalled", True, "TopicNotFound")]}, ["TopicNotFound"]),
        (
            {"delay": "9h", "retentionDeadline": at(3600), "conditions": [FAILING]},
            ["RecordFailing", "RetentionNear"],
        ),
        ({"lastLoss": {"since": at(-9), "time": at(-9), "records": 3, "partitions": "t-1"}}, ["RecordsLost"]),
        ({"offsetsExpireAt": at(3600)}, ["OffsetsExpiring"]),
    ],
)
def test_a_cause_hides_its_symptoms_but_not_a_danger_to_records(run, status, reasons):
    assert [each["reason"] for each in diagnosis(run, **status)] == reasons


def test_a_clients_name_is_shown_as_text(run):
    screen = run("status", "orders", worstPartitions=[HELD | {"owner": "[/red]\x1b[2Jx"}]).output
    assert "[/red] [2Jx" in screen


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "exactly one"),
        ("--to-latest --to-offset 0", "exactly one"),
        ("--to-time 2020-01-05T14:30", "time zone"),
        ("--to-time 2999-01-01T00:00Z", "future"),
        ("--to-time yesterday", "such as"),
        ("--to-latest --contxt prod", "No such option"),
    ],
)
def test_an_unclear_reset_never_reaches_the_cluster(run, arguments, words):
    result = run("reset", "orders", "--execute", *arguments.split())
    assert (result.exit_code != 0, run.commands) == (True, [])
    assert words in result.output


def test_a_time_is_read_as_people_write_it():
    spellings = ("2020-01-05T14:30:00Z", " 2020-01-05 15:30+01:00", "2020-01-05t14:30z")
    assert set(map(parse_time, spellings)) == {datetime(2020, 1, 5, 14, 30, tzinfo=UTC)}
    assert parse_time("1h30m").timestamp() == pytest.approx(time.time() - 5400, abs=60)
