"""The objects that a listener becomes."""

import json
import os

import pytest
import yaml

from tests.cluster.user import app_template, manifest
from tests.sandbox.layout import CHECKOUT
from tests.support import eventually


def test_a_preview_runs_capped_safe_pods_and_leaves_nothing_behind(namespace, kafka):
    topic = kafka.topic(4)
    kafka.produce(topic, [b"12345"], partition=2)
    listener = namespace.listener(topic=topic, concurrency=10, ackMode="manual-immediate")
    listener.await_ready()

    listener.await_status(replicas=4, readyReplicas=4, cap=4, partitions=4, members=4, groupState="Stable")
    assert listener.events("ConcurrencyReduced") == [
        "concurrency 10 is reduced to 4: the listener reads 4 partitions."
    ]
    eventually(
        lambda: kafka.committed(f"{listener.group}.preview", topic).get(2) == 1, "the preview's commit"
    )
    assert kafka.commits(listener.group) == []
    heading, row = (line.split() for line in namespace.kubectl("get", "kl").splitlines())
    assert heading == ["NAME", "TOPIC", "PODS", "PARTITIONS", "LAG", "DELAY", "STATE", "READY", "AGE"]
    assert row[:4] + row[6:8] == ["orders", topic, "4", "4", "Stable", "True"]

    assert {each["status"]["containerStatuses"][0]["restartCount"] for each in listener.pods()} == {0}
    pod = listener.pods()[0]["spec"]
    (app,) = pod["containers"]
    assert [volume["name"] for volume in pod["volumes"]] == ["tmp"], "no token is mounted"
    assert (app["name"], app["image"]) == ("app", os.environ["KAFKALISTENER_IMAGE"])
    assert {"startupProbe", "readinessProbe", "livenessProbe"} <= app.keys()
    assert app["resources"]["requests"].keys() == {"cpu", "memory"}
    eventually(lambda: namespace.get("pdb", "orders")["status"]["disruptionsAllowed"] == 1, "the budget")

    listener.await_metric("kafkalistener_replicas", 4)
    listener.await_metric("kafkalistener_replica_cap", 4)
    listener.await_metric("kafkalistener_group_state", 1, 'state="Stable"')
    listener.await_metric("kafkalistener_condition", 1, 'condition="Ready",status="True"')
    assert listener.metric("kafkalistener_rebalances_total") >= 1
    assert listener.status()["rebalances"][-1]["members"] == 4
    listener.await_event("Rebalanced", "members: 4")

    stored = listener.get()
    assert stored["metadata"]["generation"] == 1, "the operator never writes the spec"
    assert "finalizers" not in stored["metadata"]
    namespace.kubectl("delete", "kl", "orders")
    eventually(lambda: not namespace.items("deployments", "pdb", "pods"), "its objects go", interval=0.5)
    listener.await_metric("", None)


def test_drift_is_repaired(namespace, kafka):
    listener = namespace.listener(topic=kafka.topic(2))
    listener.await_ready()
    before = listener.deployment()

    def repaired():
        deployment = listener.deployment()
        assert deployment and deployment["spec"] == before["spec"]
        assert deployment["metadata"].get("labels") == before["metadata"]["labels"]
        return True

    for drift in (
        ("scale", "deployment/orders", "--replicas=2"),
        ("set", "image", "deployment/orders", "app=localhost/other:1"),
        ("rollout", "pause", "deployment/orders"),
        ("label", "deployment/orders", "kafkalistener.dev/listener-"),
        ("delete", "deployment/orders"),
    ):
        namespace.kubectl(*drift)
        eventually(repaired, f"repair after {drift}", interval=0.2)
    assert listener.deployment()["metadata"]["uid"] != before["metadata"]["uid"]

    namespace.kubectl("patch", "pdb/orders", "--type=merge", "-p", '{"spec": {"maxUnavailable": 0}}')
    eventually(lambda: namespace.get("pdb", "orders")["spec"]["maxUnavailable"] == 1, "the budget's repair")
    namespace.kubectl("delete", "pdb/orders")
    eventually(lambda: namespace.get("pdb", "orders"), "a new budget")
    listener.await_ready()
    assert len(listener.status()["scaleSteps"]) == 1, "a repair is not a scale step"


def test_a_listener_that_is_made_anew_waits_for_the_old_objects_to_go(namespace, kafka):
    listener = namespace.listener(topic=kafka.topic(), suspend=True)
    listener.await_ready()
    # The finalizer stands in for a slow garbage collector.
    namespace.kubectl(
        "patch", "deployment/orders", "-p", '{"metadata": {"finalizers": ["example.com/slow"]}}'
    )
    namespace.kubectl(
        "replace", "--force", "--filename=-", stdin=json.dumps(manifest("orders", listener.get()["spec"]))
    )
    assert listener.condition("Stalled")["status"] == "False"

    namespace.kubectl("patch", "deployment/orders", "-p", '{"metadata": {"finalizers": null}}')
    uid = listener.get()["metadata"]["uid"]
    eventually(lambda: uid in json.dumps(listener.deployment()), "a Deployment of its own", interval=0.2)
    assert listener.events("NameTaken") == []


@pytest.mark.parametrize(
    ("kind", "options"),
    [("deployment", ("--image=theirs", "--replicas=0")), ("pdb", ("--selector=a=b", "--min-available=1"))],
    ids=["deployment", "pdb"],
)
def test_an_object_of_the_same_name_is_never_taken_over(namespace, kafka, kind, options):
    namespace.kubectl("create", kind, "orders", *options)
    theirs = namespace.get(kind, "orders")
    listener = namespace.listener(topic=kafka.topic())

    assert "named orders exists" in listener.await_stall("NameTaken")
    untouched = namespace.get(kind, "orders")
    assert untouched["spec"] == theirs["spec"]
    assert "ownerReferences" not in untouched["metadata"]

    namespace.kubectl("delete", kind, "orders")
    listener.await_ready()
    assert namespace.get(kind, "orders")["metadata"]["ownerReferences"][0]["kind"] == "KafkaListener"


def test_a_template_is_merged_and_odd_text_stays_text(namespace, kafka):
    topic, group = kafka.topic(), f'$(HOME) $$ "ü" {namespace.name}'
    kafka.produce(topic, [b"x"])
    namespace.kubectl("create", "secret", "generic", "bank", "--from-literal=key=s3cret")
    # A bare name that only resolves from the listener's namespace.
    host, port = kafka.bootstrap.split(":")
    namespace.kubectl("create", "service", "clusterip", "broker", "--clusterip=None")
    namespace.apply(
        {
            "apiVersion": "discovery.k8s.io/v1",
            "kind": "EndpointSlice",
            "metadata": {"name": "broker", "labels": {"kubernetes.io/service-name": "broker"}},
            "addressType": "IPv4",
            "endpoints": [{"addresses": [host]}],
        }
    )
    template = app_template(
        env=[{"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "bank", "key": "key"}}}],
        resources={"limits": {"memory": "120Mi"}},
    )
    listener = namespace.listener(
        ".".join(["long-name"] * 26)[:253],
        bootstrapServers=f"PLAINTEXT://broker:{port}",
        topic=topic,
        groupId=group,
        config={"fetch.min.bytes": 2},
        handler=namespace.handler("import os\ndef handle(record):\n    print('key', os.environ['KEY'])\n"),
        template=template | {"metadata": {"labels": {"team": "billing"}}},
    )
    listener.await_ready()

    eventually(lambda: kafka.committed(group, topic) == {0: 1}, "a commit under the exact group id")
    assert "key s3cret" in listener.logs()
    (pod,) = listener.pods()
    assert pod["metadata"]["labels"]["team"] == "billing"
    assert pod["spec"]["containers"][0]["resources"]["requests"] == {"cpu": "50m", "memory": "120Mi"}
    assert "fetch.min.bytes" in json.dumps(pod["spec"]["containers"][0]["env"])
    listener.await_event("PodsInGroup", "rolled out")


SERVER = """
import http.server, signal, sys, time

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        print("got", body.decode(), flush=True)
        time.sleep(float(body))
        self.send_response(204)
        self.end_headers()

signal.signal(signal.SIGTERM, lambda *_: sys.exit())
http.server.HTTPServer(("127.0.0.1", 8080), Handler).serve_forever()
"""


def test_an_http_handler_is_a_sidecar_that_outlives_the_last_call(namespace, kafka):
    topic = kafka.topic()
    listener = namespace.listener(
        topic=topic,
        image=os.environ["KAFKALISTENER_IMAGE"],
        handler={"http": {"port": 8080}},
        template=app_template(command=["python", "-c", SERVER]),
    )
    listener.await_ready()
    pod = listener.pods()[0]["spec"]
    assert [each["name"] for each in pod["containers"]] == ["consumer"]
    assert [(each["name"], each["restartPolicy"]) for each in pod["initContainers"]] == [("app", "Always")]

    kafka.produce(topic, [b"6"])
    eventually(lambda: "got 6" in listener.logs(), "the call starts", interval=0.3)
    listener.edit(suspend=True)
    listener.await_condition("Ready", "True", "Suspended")
    assert kafka.committed(listener.group, topic) == {0: 1}


def test_the_http_example_runs_by_its_own_entrypoint(namespace, kafka):
    topic = kafka.topic()
    kafka.produce(topic, [b"{}"], key=b"k")
    spec = yaml.safe_load((CHECKOUT / "examples/http/listener.yaml").read_text())["spec"]
    here = {"bootstrapServers": kafka.bootstrap, "topic": topic, "image": os.environ["EXAMPLE_IMAGE_HTTP"]}
    listener = namespace.listener(**spec | here)
    listener.await_ready()
    eventually(lambda: kafka.committed(listener.group, topic) == {0: 1}, "the commit")
    assert f"{topic} 0 0 k 2" in listener.logs()
