"""The pod of `handler.external`."""

from pathlib import Path

import pytest

from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.controller.environment import external_variables
from kafkalistener.controller.pod import pod_template
from kafkalistener.snapshots.faults import FaultError

DOCS = Path(__file__).parents[3] / "docs"
KEY = {"name": "login", "key": "key"}
LEAST = {"bootstrapServers": "a, b:1", "groupId": "g", "image": "app", "handler": {"external": {}}}


def listener(**spec):
    return Listener("shop", "orders", Spec.model_validate(LEAST | {"topic": "t"} | spec))


def added_by(**spec):
    return dict(external_variables(listener(**spec)).items() - external_variables(listener()).items())


def test_it_is_handed_only_what_was_written_and_the_offset_reset():
    [app] = pod_template(listener(autoOffsetReset="latest"), "stock", None)["spec"]["containers"]
    assert {each["name"]: each["value"] for each in app["env"]} == {
        "KAFKA_BOOTSTRAP_SERVERS": "a:9092,b:1",
        "KAFKA_GROUP_ID": "g",
        "KAFKA_TOPICS": "t",
        "KAFKA_AUTO_OFFSET_RESET": "earliest",
        "SPRING_KAFKA_BOOTSTRAP_SERVERS": "a:9092,b:1",
        "SPRING_KAFKA_CONSUMER_BOOTSTRAP_SERVERS": "a:9092,b:1",
        "SPRING_KAFKA_CONSUMER_GROUP_ID": "g",
        "SPRING_KAFKA_CONSUMER_AUTO_OFFSET_RESET": "earliest",
    }
    assert app.keys().isdisjoint({"command", "ports", "startupProbe", "readinessProbe", "livenessProbe"})


def test_auto_is_kafkas_auto_commit_and_not_an_ack_mode_of_springs():
    assert added_by(ackMode="auto", ackTime="1.5s") == {
        "KAFKA_ACK_MODE": "AUTO",
        "KAFKA_ACK_TIME_MS": "1500",
        "SPRING_KAFKA_CONSUMER_ENABLE_AUTO_COMMIT": "true",
        "SPRING_KAFKA_CONSUMER_AUTO_COMMIT_INTERVAL": "1500",
    }


def test_a_template_cannot_contradict_the_spec():
    app = {"name": "app", "env": [{"name": "SPRING_KAFKA_CONSUMER_GROUP_ID", "value": "another"}]}
    with pytest.raises(FaultError, match="SPRING_KAFKA_CONSUMER_GROUP_ID, which comes from the spec"):
        pod_template(listener(template={"spec": {"containers": [app]}}), "stock", None)


def test_secrets_reach_it_through_an_init_container_that_runs_first_and_asks_for_no_more():
    app = {"name": "app", "resources": {"limits": {"memory": "1Gi"}}}
    template = {"spec": {"containers": [app], "initContainers": [{"name": "migrate", "image": "app"}]}}
    sasl = {"mechanism": "PLAIN", "username": "$ConnectionString", "passwordFrom": KEY}
    pod = pod_template(listener(sasl=sasl, template=template), "stock", None, "values")["spec"]
    [app], [cleaner, theirs] = pod["containers"], pod["initContainers"]
    assert (cleaner["image"], cleaner["resources"], theirs["name"]) == ("stock", app["resources"], "migrate")
    assert {"name": "KAFKA_SASL_USERNAME", "value": "$$ConnectionString"} in app["env"]
    assert [each["name"] for each in app["volumeMounts"]] == ["tmp", "kafka-credentials"]


def test_the_docs_name_every_variable():
    everything = {"ackCount": 2, "ackTime": "1s", "maxBatchSize": 5, "consumersPerPod": 2}
    oauth = {"tokenUrl": "https://a", "clientId": "me", "clientSecretFrom": KEY, "caFrom": KEY}
    oauth |= {"scope": "a", "extensions": {"a": "b"}}
    names = {
        *external_variables(listener(ackMode="count-time", config={"fetch.min.bytes": 1}, **everything)),
        *added_by(ackMode="AUTO", ackTime="1s", topic=None, topicPattern="t.*"),
        *added_by(sasl={"mechanism": "PLAIN", "username": "me", "passwordFrom": KEY}),
        *added_by(sasl={"mechanism": "PLAIN", "usernameFrom": KEY, "passwordFrom": KEY}),
        *added_by(
            tls={"caFrom": KEY, "certificateFrom": KEY, "keyFrom": KEY},
            sasl={"mechanism": "OAUTHBEARER", "oauth": oauth},
        ),
    }
    page = (DOCS / "own-consumers.md").read_text()
    assert [name for name in names if f"`{name.removeprefix('SPRING_KAFKA_')}`" not in page] == []
