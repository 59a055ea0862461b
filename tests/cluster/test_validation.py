"""The API server and `kafkalistener validate` give the same verdicts."""

import json
import os
import re
import subprocess

import pytest

from tests.cluster import corpus
from tests.cluster.user import Listener, manifest

LEAST = {"bootstrapServers": "kafka:9092", "topic": "orders"}
PYTHON = {"python": "billing.orders:handle"}
HTTP = {"handler": {"http": {"port": 8080}}, "image": "app:1"}
EXTERNAL = {"handler": {"external": {}}, "image": "app:1", "groupId": "g"}
REFERENCE = {"workloadRef": {"name": "app"}, "groupId": "g"}
GROWS = {"handler": PYTHON, "scaling": {"maxPartitions": 24}}
OBSERVES = {"scaling": {"mode": "Observe"}}
SECRET = {"name": "login", "key": "a.b"}
SCRAM = {"mechanism": "SCRAM-SHA-512", "username": "me", "passwordFrom": SECRET}
OAUTH = {"tokenUrl": "https://login.example.com/token", "clientId": "me", "clientSecretFrom": SECRET}
BEARER = {"mechanism": "OAUTHBEARER", "oauth": OAUTH}
GOOD = [
    {"bootstrapServers": "SSL://a:1, ssl://b:1"},
    {"bootstrapServers": "SASL_SSL://a:1", "sasl": SCRAM, "tls": {}},
    {"bootstrapServers": "SASL_PLAINTEXT://a:1", "sasl": SCRAM, "tls": {"enabled": False}},
    {"tls": {"caFrom": SECRET, "certificateFrom": SECRET, "keyFrom": SECRET}},
    REFERENCE | {"sasl": {"mechanism": "PLAIN", "usernameFrom": SECRET, "passwordFrom": SECRET}},
    {"sasl": BEARER | {"oauth": OAUTH | {"scope": "a b", "extensions": {"logicalCluster": "lkc-1"}}}},
    {"handler": PYTHON, "alerts": {"maxDelay": "5m", "labels": {"team": "billing"}}},
    GROWS | {"concurrency": 0, "autoOffsetReset": "latest"},
    OBSERVES,
    EXTERNAL | {"consumersPerPod": 4, "ackMode": "MANUAL", "config": {"fetch.min.bytes": 1}},
    REFERENCE | OBSERVES | {"concurrency": 0, "consumersPerPod": 4, "autoOffsetReset": "earliest"},
    {},
    {"bootstrapServers": "PLAINTEXT://a:1, b ,[::1]:9092"},
    {"topic": None, "topics": ["a", "b"], "assignor": "range"},
    {"topic": None, "topicPattern": r"orders\.(eu|us)", "groupProtocol": "consumer"},
    {
        "topic": None,
        "topicPartitions": [{"topic": "a", "partitions": "0-3, 7"}, {"topic": "b", "partitions": 2}],
    },
    {"partitions": 12, "concurrency": 2, "scaling": {"maxReplicas": 2, "targetDelay": "1m30s"}},
    {"ackMode": "manual-immediate"},
    {"ackMode": "count_time", "ackCount": 10, "ackTime": "500ms"},
    {"config": {"fetch.min.bytes": 1024, "check.crcs": "true"}},
    {"handler": PYTHON | {"configMap": "code"}, "suspend": True, "autoOffsetReset": "latest"},
    {"handler": PYTHON, "delivery": "ExactlyOnce", "outputTopic": "receipts"},
    {"handler": PYTHON, "onError": {"skip": True, "backoff": "90s", "maxBackoff": "2m"}},
    HTTP | {"ordering": "Key", "maxInFlight": 8},
    {"template": {"spec": {"nodeSelector": {"disk": "ssd"}}}},
]
# Each with words that both must say.
BAD = [
    ({"bootstrapServers": "SASL_SSL://a:1"}, "needs sasl"),
    ({"bootstrapServers": "SSL://a:1,PLAINTEXT://b:1"}, "contradicts"),
    ({"bootstrapServers": "SSL://a:1", "tls": {"enabled": False}}, "contradicts"),
    ({"bootstrapServers": "SASL_PLAINTEXT://a:1", "sasl": SCRAM}, "enabled: false"),
    ({"bootstrapServers": "me:password@a:1"}, "host:port"),
    ({"tls": {"certificateFrom": SECRET}}, "go together"),
    ({"tls": {"enabled": False, "caFrom": SECRET}}, "uses no certificates"),
    ({"tls": {"caFrom": SECRET | {"namespace": "kafka"}}}, "namespace"),
    ({"tls": {"caFrom": SECRET | {"name": "../kafka/secrets/admin"}}}, "caFrom.name"),
    ({"sasl": SCRAM | {"password": "hunter2"}}, "sasl.password"),
    ({"sasl": SCRAM | {"usernameFrom": SECRET}}, "exactly one of username"),
    ({"sasl": SCRAM | {"mechanism": "GSSAPI"}}, "sasl.mechanism"),
    ({"sasl": SCRAM | {"oauth": OAUTH}}, "go together"),
    ({"sasl": SCRAM | BEARER}, "logs in with oauth"),
    ({"sasl": BEARER | {"oauth": OAUTH | {"tokenUrl": "file:///token"}}}, "tokenUrl"),
    ({"sasl": BEARER | {"oauth": OAUTH | {"scope": "a&client_id=b"}}}, "scope"),
    ({"sasl": BEARER | {"oauth": OAUTH | {"extensions": {"a": "1,b=2"}}}}, "extensions"),
    ({"sasl": BEARER | {"oauth": OAUTH | {"extensions": {"auth": "1"}}}}, "reserved"),
    ({"config": {"sasl.password": "hunter2"}}, "use tls and sasl"),
    ({"config": {"enable.ssl.certificate.verification": "false"}}, "use tls and sasl"),
    (EXTERNAL | {"config": {"basic.auth.user.info": "me:hunter2"}}, "cannot hold a password"),
    ({"topic": None, "topics": [f"t{number}" for number in range(1001)]}, "1000"),
    ({"topic": None, "topicPattern": "a" * 1025}, "1024"),
    ({"partitions": 10_001}, "10000"),
    ({"bootstrapServers": None}, "bootstrapServers"),
    ({"bootstrapServers": "a:99999"}, "host:port"),
    ({"topic": None}, "exactly one of topic"),
    ({"topics": ["b"]}, "exactly one of topic"),
    ({"topic": "a b"}, "spec.topic"),
    ({"topic": None, "topics": []}, "spec.topics"),
    ({"topic": None, "topicPattern": "(?=a)"}, "RE2"),
    ({"topic": None, "topics": ["a"], "partitions": 2}, "partitions goes with topic"),
    ({"topic": None, "topicPartitions": [{"topic": "a", "partitions": "one"}]}, "partitions"),
    ({"topic": None, "topicPartitions": [{"topic": "a", "partitions": -1}]}, "partitions"),
    (
        {"topic": None, "topicPartitions": [{"topic": "a", "partitions": 0}], "groupProtocol": "consumer"},
        "classic",
    ),
    ({"groupProtocol": "consumer", "assignor": "range"}, "remove assignor"),
    ({"concurrency": -1}, "suspend: true"),
    (OBSERVES | {"concurrency": 0}, "would never read"),
    (GROWS | {"partitions": 3}, "maxPartitions needs topic"),
    (GROWS | {"topic": None, "topics": ["a"]}, "maxPartitions needs topic"),
    (GROWS | {"handler": None}, "maxPartitions needs a handler"),
    (GROWS | {"autoOffsetReset": "error"}, "a new partition has no commit"),
    (GROWS | {"scaling": {"maxPartitions": 24, "mode": "Observe"}}, "Observe changes nothing"),
    ({"consumersPerPod": 2}, "consumersPerPod is for"),
    (EXTERNAL | {"groupId": None}, "needs groupId"),
    (EXTERNAL | {"groupId": "${HOME}"}, "placeholder"),
    (EXTERNAL | {"image": None}, "needs the image"),
    (EXTERNAL | {"assignor": "range"}, "chooses its assignor"),
    (EXTERNAL | {"onError": {"skip": True}}, "obey onError"),
    (EXTERNAL | {"config": {"my_setting": 1}}, "as variables"),
    (EXTERNAL | {"handler": {"external": {"port": 1}}}, "port"),
    (REFERENCE | {"groupId": None}, "needs groupId"),
    (REFERENCE | {"handler": PYTHON}, "remove handler"),
    (REFERENCE | {"ackMode": "RECORD"}, "remove ackMode"),
    (REFERENCE | {"scaling": {"maxPartitions": 24}}, "remove scaling.maxPartitions"),
    (REFERENCE | {"autoOffsetReset": "error"}, "earliest or latest"),
    (REFERENCE | OBSERVES | {"suspend": True}, "cannot suspend"),
    ({"concurrency": "2"}, "spec.concurrency"),
    ({"concurrency": 3, "scaling": {"maxReplicas": 2}}, "above scaling.maxReplicas"),
    ({"scaling": {"targetDelay": "0s"}}, "longer than zero"),
    ({"scaling": {"targetDelay": "30"}}, "targetDelay"),
    ({"ackMode": "SOMETIMES"}, "spec.ackMode"),
    ({"ackCount": 5}, "ackCount needs ackMode"),
    ({"ackMode": "COUNT", "ackTime": "1s"}, "ackTime needs ackMode"),
    ({"image": "app:1"}, "image needs a handler"),
    ({"handler": {"python": "billing.py"}}, "module:name"),
    ({"handler": {}}, "exactly one of python"),
    ({"config": {"group.id": "x"}}, "use groupId"),
    ({"config": {"enable.auto.commit": "true"}}, "use ackMode"),
    ({"config": {"check.crcs": True}}, "check.crcs"),
    ({"concurency": 2}, "concurency"),
    ({"handler": PYTHON, "outputTopic": "orders"}, "its own outputTopic"),
    (
        {
            "topic": None,
            "topicPattern": "orders.*",
            "handler": PYTHON,
            "onError": {"deadLetterTopic": "orders.dlt"},
        },
        "its own onError.deadLetterTopic",
    ),
    ({"handler": PYTHON, "onError": {"backoff": "2m", "maxBackoff": "90s"}}, "longer than maxBackoff"),
    ({"handler": PYTHON, "delivery": "AtMostOnce", "ackMode": "BATCH"}, "AtLeastOnce only"),
    (HTTP | {"ackMode": "MANUAL"}, "not manual"),
]


def verdicts(tmp_path, cases):
    """What each of the two says is wrong with each case, asking once for all of them."""
    files = []
    for number, fields in enumerate(cases):
        files.append(tmp_path / f"case-{number:02}.json")
        spec = LEAST | fields
        written = {name: value for name, value in spec.items() if value is not None}
        files[-1].write_text(json.dumps(manifest(files[-1].stem, written)))
    for command in (
        ["kubectl", "create", "--dry-run=server", f"--filename={tmp_path}"],
        ["kafkalistener", "validate", *files],
    ):
        done = subprocess.run(command, capture_output=True, text=True)
        complaints = dict(zip(*[iter(re.split(r"(case-\d+)\.json", done.stderr)[1:])] * 2, strict=True))
        yield command[0], done.returncode, [complaints.get(file.stem, "") for file in files]


def test_both_accept_good_manifests(tmp_path):
    for tool, code, complaints in verdicts(tmp_path, GOOD):
        assert (code, "".join(complaints)) == (0, ""), tool


def test_both_refuse_bad_manifests_and_say_what_to_change(tmp_path):
    for tool, code, complaints in verdicts(tmp_path, [fields for fields, _ in BAD]):
        assert code == 1
        unmet = [(case, said) for case, said in zip(BAD, complaints, strict=True) if case[1] not in said]
        assert unmet == [], tool
        assert "hunter2" not in "".join(complaints), tool


def test_both_agree_on_a_generated_corpus(tmp_path):
    count = int(os.environ.get("CORPUS_SIZE", 400))
    texts = corpus.manifests([LEAST | fields for fields in GOOD], count)
    for name, text in texts.items():
        (tmp_path / f"{name}.yaml").write_text(text)
    server, offline = (
        subprocess.run(command, capture_output=True, text=True)
        for command in (
            ["kubectl", "create", "--dry-run=server", f"--filename={tmp_path}"],
            ["kafkalistener", "validate", *tmp_path.iterdir()],
        )
    )
    accepted, valid = (set(re.findall(r"case-\d+", done.stdout)) for done in (server, offline))
    print(f"The API server accepts {len(accepted)} of {count}")
    for name in sorted(accepted ^ valid):
        said = re.search(rf"{name}\.yaml.*(\n .*)*", server.stderr + offline.stderr)
        print(texts[name][:1500], said and said[0][:600], sep="\n", end="\n\n")
    assert "Traceback" not in offline.stderr
    assert accepted == valid
    assert count / 5 < len(accepted) < count * 4 / 5, "the corpus leans to one side"


def test_the_group_cannot_change_and_a_new_listener_is_not_yet_observed(namespace):
    body = manifest("orders", {"bootstrapServers": "kafka:9092", "topic": "orders", "suspend": True})
    created = json.loads(namespace.kubectl("create", "--filename=-", "--output=json", stdin=json.dumps(body)))
    assert created["status"] == {"observedGeneration": -1}
    assert created["spec"] == body["spec"] | {"concurrency": 1}, "no other default is written into the spec"
    with pytest.raises(AssertionError, match="groupId is immutable"):
        Listener(namespace, "orders").edit(groupId="another")
    reference = namespace.listener("reference", topic="orders", **REFERENCE)
    with pytest.raises(AssertionError, match="workloadRef is immutable"):
        reference.edit(workloadRef={"name": "another"})
