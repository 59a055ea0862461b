"""Both kinds of own consumer, with the plain Spring Boot app of examples/spring."""

import json
import os
import re
import subprocess
from contextlib import ExitStack, contextmanager

from tests.cluster.user import (
    READY,
    Listener,
    app_template,
    arriving,
    example,
    watching,
)
from tests.support import eventually, unique

SHIPS = "def handle(record):\n    print('shipped', record.partition, record.offset, flush=True)\n"
ASSIGNS = """
import os, time
from confluent_kafka import Consumer, TopicPartition
names = ("bootstrap.servers", "group.id", "auto.offset.reset")
settings = {name: os.environ["KAFKA_" + name.upper().replace(".", "_")] for name in names}
consumer = Consumer(settings | {"enable.auto.commit": False})
consumer.assign([TopicPartition(os.environ["KAFKA_TOPICS"], 0)])
while True:
    consumer.commit(consumer.poll(), asynchronous=False)
    time.sleep(3)
"""
AUTOSCALER = {
    "apiVersion": "autoscaling/v2",
    "kind": "HorizontalPodAutoscaler",
    "metadata": {"name": "by-cpu"},
    "spec": {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "shipping"},
        "maxReplicas": 2,
    },
}


def shipped(log):
    return [(int(partition), int(offset)) for partition, offset in re.findall(r"shipped (\d+) (\d+)", log)]


@contextmanager
def whole_logs(listener):
    """Yields a list that, on exit, holds each pod's log. The pods have to end inside the block."""
    logs = []
    with ExitStack() as stack:
        followers = []
        for pod in listener.pod_names():
            command = ["kubectl", f"--namespace={listener.namespace.name}", "logs", "--follow", pod]
            followers.append(
                stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            )
            stack.callback(followers[-1].kill)
        yield logs
        logs += [each.communicate(timeout=60)[0] for each in followers]


def test_spring_is_configured_capped_and_scaled_and_python_takes_its_group_over(namespace, kafka):
    topic, group = kafka.topic(4), unique("shipping $(HOME) $$")
    kafka.produce(topic, [b"x"] * 40, partition=0)
    [manifest] = example("spring/listener.yaml", topic=topic, groupId=group)
    manifest["spec"] |= {
        "image": os.environ["EXAMPLE_IMAGE_SPRING"],
        "scaling": {"targetDelay": "2s"},
        "maxBatchSize": 50,  # A member joins a rebalance only between polls.
        "config": {"fetch.max.wait.ms": 123},
        "template": app_template(env=[{"name": "WORK_MILLIS", "value": "100"}]),
    }
    namespace.apply(manifest)
    spring = Listener(namespace, "shipping")

    commits = set()
    eventually(lambda: commits.add(kafka.committed(group, topic).get(0)) or 40 in commits, "commits", 120)
    assert len(commits) > 5, "Spring's default, BATCH, would commit these 40 records once"
    spring.await_ready()
    spring.await_status(replicas=1, members=2, cap=2)
    assert "fetch.max.wait.ms = 123" in spring.logs()

    with arriving(kafka, topic, per_second=36, partitions=4):
        spring.await_status(replicas=2, members=4, groupState="Stable")
    spring.edit(concurrency=2)
    spring.await_status(replicas=2)

    # The app goes on running while it changes hands: its listener lets go of it, and a second one joins it.
    with whole_logs(spring) as logs, arriving(kafka, topic, per_second=10, partitions=4):
        namespace.kubectl("delete", "kl", "shipping", "--cascade=orphan")
        python = namespace.listener(
            topic=topic,
            groupId=group,
            assignor="range",
            scaling={"maxReplicas": 1},
            handler=namespace.handler(SHIPS),
        )
        python.await_ready()
        python.await_status(members=5)
        namespace.kubectl("delete", "deployment", "shipping")
        python.await_status(members=1, groupState="Stable")
    ends = kafka.ends(topic)
    eventually(lambda: kafka.committed(group, topic) == ends, "Python reads the rest")
    by_python = shipped(python.logs())
    assert by_python
    assert sorted(shipped("".join(logs)) + by_python) == [
        (partition, offset) for partition in range(4) for offset in range(ends[partition])
    ]


def test_an_existing_deployment_is_observed_taken_over_put_to_sleep_and_never_left_at_zero(namespace, kafka):
    topic, group = kafka.topic(2), unique("shipping")
    kafka.produce(topic, [b"older than the listener"] * 5, partition=0)
    deployment, manifest = example("spring/existing.yaml", topic=topic, groupId=group)
    manifest["spec"] |= {"concurrency": 0, "scaling": {"mode": "Observe", "targetDelay": "1s"}}
    [app] = deployment["spec"]["template"]["spec"]["containers"]
    app["image"] = os.environ["EXAMPLE_IMAGE_SPRING"]
    for variable in app["env"]:
        variable["value"] = {"orders": topic, "shipping": group}.get(variable["value"], variable["value"])
    deployment["spec"]["replicas"] = 0

    namespace.apply(manifest)
    listener = Listener(namespace, "shipping")
    listener.await_stall("WorkloadNotFound")
    namespace.apply(deployment)
    listener.await_condition("Ready", "True", "Asleep")
    listener.await_status(lag=0, replicas=0)
    kafka.produce(topic, [b"x"], partition=0)
    listener.await_metric("kafkalistener_recommended_replicas", 1)
    listener.await_metric("kafkalistener_lag_records", 1)
    untouched = listener.deployment()
    assert untouched["metadata"]["generation"] == 1
    assert "finalizers" not in listener.get()["metadata"]

    namespace.kubectl("scale", "deployment/shipping", "--replicas=1")
    namespace.apply(AUTOSCALER)
    listener.edit(scaling={"mode": None})
    assert "HorizontalPodAutoscaler by-cpu" in listener.await_stall("ReplicasContested")
    namespace.kubectl("delete", "hpa", "by-cpu")
    listener.await_condition("Ready", "True", "PodsInGroup")
    rival = namespace.listener("younger", topic=topic, groupId=group, workloadRef={"name": "shipping"})
    assert "listener shipping" in rival.await_stall("ReplicasContested")
    namespace.kubectl("delete", "kl", "younger")
    assert listener.deployment()["metadata"]["generation"] == 2, "it takes over at the current size"

    with watching(namespace, "kl/shipping", READY) as readiness:
        kafka.produce(topic, [b"the last partition gets its commit"], partition=1)
        listener.await_status(replicas=0, members=0)
        assert listener.get()["metadata"]["finalizers"] == ["kafkalistener.dev/wake-workload"]
        kafka.produce(topic, [b"x"], partition=1)
        eventually(lambda: "finalizers" not in listener.get()["metadata"], "awake, it holds no finalizer")
        eventually(lambda: kafka.committed(group, topic) == {0: 6, 1: 2}, "the record is handled")
        listener.await_status(replicas=0)
    assert set(readiness) == {"True"}

    namespace.kubectl("delete", "kl", "shipping", "--timeout=30s")
    left = listener.deployment()
    assert left["spec"] == untouched["spec"] | {"replicas": 1}
    assert left["metadata"].keys() == untouched["metadata"].keys(), "no label, and no owner"


def test_a_consumer_that_assigns_itself_is_judged_by_its_commits_and_a_marker_is_no_delay(namespace, kafka):
    topic, group = kafka.topic(2), unique("assigning")
    kafka.produce_in_a_transaction(topic, [b"x"] * 3)
    listener = namespace.listener(
        topic=topic,
        groupId=group,
        scaling={"targetDelay": "1s"},
        image=os.environ["KAFKALISTENER_IMAGE"],
        handler={"external": {}},
        template=app_template(command=["python", "-c", ASSIGNS]),
    )
    listener.await_condition("Ready", "True", "SelfAssigned")
    listener.await_metric("kafkalistener_lag_records", 1)
    listener.await_metric("kafkalistener_delay_seconds", 0)
    assert listener.await_status(replicas=1, members=0)["groupState"] == "Empty"
    assert listener.condition("Consuming")["status"] == "True"


def test_a_size_that_keeps_being_set_back_is_left_alone(namespace, kafka):
    """Pods play no part in it, so there is no node for them."""
    deployment, manifest = example("spring/existing.yaml", topic=kafka.topic(3), groupId=unique("shipping"))
    deployment["spec"]["replicas"] = 1
    deployment["spec"]["template"]["spec"]["nodeSelector"] = {"no": "node"}
    manifest["spec"] |= {"concurrency": 3, "scaling": {}}

    def sync():
        options = ("--server-side", "--force-conflicts", "--field-manager=argocd-controller")
        namespace.kubectl("apply", *options, "--filename=-", stdin=json.dumps(deployment))

    sync()
    namespace.apply(manifest)
    listener = Listener(namespace, "shipping")
    for _ in range(2):
        eventually(lambda: listener.deployment()["spec"]["replicas"] == 3, "it is scaled", interval=0.5)
        sync()
    assert "argocd-controller keeps setting" in listener.await_stall("ReplicasContested")
    assert listener.await_status(replicas=1)["recommendation"]["replicas"] == 3

    del deployment["spec"]["replicas"]
    sync()
    listener.await_status(replicas=3)
