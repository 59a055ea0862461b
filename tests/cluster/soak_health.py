"""How soon each fault is named, that health raises no alert, and what causes rebalances. For `make soak`."""

import json
import os
import signal
import subprocess
import time
from datetime import datetime

import pytest

from tests.cluster import admin
from tests.cluster.on_call import FRAGILE, OWN_CONSUMER, alerts_so_far, await_alerts, own_consumer, plugin
from tests.cluster.test_faults import range_consumer
from tests.cluster.user import example
from tests.sandbox.broker import Broker
from tests.support import eventually, unique
from tests.support.kafka import Kafka

pytestmark = pytest.mark.timeout(600)
PROMISED_SECONDS = 20
COMMIT_SECONDS = 1
PROMPT_RETENTION = {"log.retention.check.interval.ms": 1000}
KIP_848 = "group.protocol=consumer"


def seconds_until(namespace, verdicts):
    """`verdicts` has each listener's condition, and the reasons that would do."""
    began, took = time.monotonic(), {}

    def all_reached():
        for each in namespace.items("kl"):
            name = each["metadata"]["name"]
            kind, *reasons = verdicts[name]
            if any(c["type"] == kind and c["reason"] in reasons for c in each["status"]["conditions"]):
                took.setdefault(name, round(time.monotonic() - began, 1))
        assert took.keys() == verdicts.keys(), took
        return took

    return eventually(all_reached, "every verdict", interval=0.3)


def test_each_fault_is_named_within_20_s_and_pages_once(namespace, kafka):
    python = {"handler": namespace.handler(FRAGILE)}
    topics = {fault: kafka.topic() for fault in ("poison", "crash")}
    crashed = ("GroupStable", "MemberCrashed", "CrashLoop")
    cases = {
        "poison": (python, ("Consuming", "RecordFailing"), "RecordFailing"),
        "poison-848": (
            python | {"groupProtocol": "consumer"},
            ("Consuming", "RecordFailing"),
            "RecordFailing",
        ),
        "poison-own": (own_consumer(), ("Consuming", "NotAdvancing"), "NotConsuming"),
        "poison-own-848": (own_consumer(KIP_848), ("Consuming", "NotAdvancing"), "NotConsuming"),
        "crash": (python, crashed, "CrashLooping"),
        "crash-848": (python | {"groupProtocol": "consumer"}, crashed, "CrashLooping"),
        "crash-own": (own_consumer(), crashed, "CrashLooping"),
    }
    with Broker(kafka.bootstrap.split(":")[0]) as broker:
        doomed = {"bootstrapServers": broker.bootstrap, "topic": Kafka(broker.bootstrap).topic()}
        cases["broker"] = (python | doomed, ("Stalled", "BrokerUnreachable"), "KafkaUnreadable")
        for topic in topics.values():
            kafka.produce(topic, [b"0"] * 5)
        listeners = [
            namespace.listener(name, **{"topic": topics.get(name.partition("-")[0])} | spec)
            for name, (spec, _, _) in cases.items()
        ]
        for listener in listeners:
            listener.await_ready()
            listener.await_metric("kafkalistener_lag_records", 0)

        broker.kill()
        for fault, topic in topics.items():
            kafka.produce(topic, [fault.encode()])
        took = seconds_until(namespace, {name: case[1] for name, case in cases.items()})
    print("Seconds until the condition:", took)
    expected = {name: case[2] for name, case in cases.items()}
    await_alerts(namespace, expected, timeout=200)
    time.sleep(60)  # For a symptom's alert, had it not been held back.
    await_alerts(namespace, expected, timeout=0)
    for name, seconds in took.items():
        assert seconds <= PROMISED_SECONDS + (3 * COMMIT_SECONDS if "own" in name else 0), name


def test_bursts_idle_spells_scale_steps_and_a_rollout_fire_nothing(namespace, kafka):
    topic = kafka.topic(4, config={"retention.ms": "3600000"})
    shared = {"topic": topic, "scaling": {"targetDelay": "5s"}}
    python = shared | {"handler": namespace.handler(FRAGILE)}
    listeners = [
        namespace.listener("classic", concurrency=0, **python),
        namespace.listener("kip-848", groupProtocol="consumer", **python),
        namespace.listener("own", **shared | own_consumer()),
    ]

    def burst():
        kafka.produce_each(topic, ({"value": b"0.05", "partition": n % 4} for n in range(1000)))

    def drained():
        for listener in listeners:
            group = listener.status()["groupId"]
            eventually(lambda g=group: kafka.committed(g, topic) == kafka.ends(topic), "it drains", 120, 1)

    for listener in listeners:
        listener.await_ready()
    burst()
    drained()
    listeners[0].await_status(timeout=150, replicas=0)
    burst()
    for listener in listeners:
        listener.edit(maxBatchSize=100)
    for listener in listeners:
        listener.await_ready()
    drained()
    time.sleep(90)

    assert alerts_so_far(namespace) == {}
    pending = alerts_so_far(namespace, "pending")
    print("Pending for a while:", {name: [a["alertname"] for a in each] for name, each in pending.items()})
    for listener in listeners:
        steps = [each["toReplicas"] for each in listener.status()["scaleSteps"]]
        rebalances = listener.metric("kafkalistener_rebalances_total")
        print(listener.name, "had sizes", steps, "and rebalances:", rebalances)
        assert max(steps) > 1 and "(Rollout)" in "".join(listener.events("Rebalanced"))
        assert listener.metric("kafkalistener_rebalances_total", 'expected="false"') == 0, listener.status()


def test_the_causes_of_an_existing_deployments_rebalances_are_named_and_it_is_reset(namespace, kafka):
    topic, group = kafka.topic(), unique("own")
    deployment, _ = example("spring/existing.yaml")
    deployment["spec"]["replicas"] = 1
    [app] = deployment["spec"]["template"]["spec"]["containers"]
    variables = {"BOOTSTRAP_SERVERS": kafka.bootstrap, "GROUP_ID": group, "TOPICS": topic}
    app |= {
        "image": os.environ["KAFKALISTENER_IMAGE"],
        "command": ["python", "-c", OWN_CONSUMER, "session.timeout.ms=6000", "max.poll.interval.ms=6000"],
        "env": [
            {"name": f"KAFKA_{name}", "value": value}
            for name, value in (variables | {"AUTO_OFFSET_RESET": "earliest"}).items()
        ],
        "resources": {"limits": {"memory": "64Mi"}},
    }
    namespace.apply(deployment)
    listener = namespace.listener(topic=topic, groupId=group, workloadRef={"name": "shipping"})
    listener.await_ready()

    def causes(name):
        eventually(lambda: f"({name}" in "".join(listener.events("Rebalanced")), name, interval=1)

    with range_consumer(kafka, group, topic):
        causes("Stranger")
    kafka.produce(topic, [b"9"])
    causes("PollTimeout")
    plugin(listener, "reset", "--to-latest", "--execute")
    listener.await_ready()

    (pod,) = listener.pod_names()
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    path = f"/api/v1/namespaces/{namespace.name}/pods/{pod}/eviction"
    namespace.kubectl("create", f"--raw={path}", "--filename=-", stdin=json.dumps(eviction))
    causes("Eviction")

    kafka.produce(topic, [b"hoard"])
    causes("OutOfMemory")
    assert "ran out of memory" in listener.await_condition("GroupStable", "False", "CrashLoop")
    plugin(listener, "reset", "--to-latest", "--execute")
    listener.await_ready()
    listener.await_status(replicas=1, lag=0)
    assert "finalizers" not in listener.get()["metadata"]


def test_a_rebalance_that_does_not_finish_and_a_partition_with_no_owner_are_named(namespace, kafka):
    topic, other = kafka.topic(2), kafka.topic()
    protocols = {"classic": own_consumer(), "kip-848": own_consumer(KIP_848)}
    stuck = [namespace.listener(name, topic=topic, **spec) for name, spec in protocols.items()]
    partial = own_consumer()
    partial["template"]["spec"]["containers"][0]["command"][2] = OWN_CONSUMER.replace(
        'os.environ["KAFKA_TOPICS"]', repr(other)
    )
    unowned = namespace.listener("unowned", topics=[topic, other], scaling={"maxReplicas": 1}, **partial)
    for listener in stuck:
        listener.await_ready()
    kafka.produce(
        topic, [b"250"], partition=0
    )  # The member stops polling, and so cannot give a partition up.
    for listener in stuck:
        listener.await_metric("kafkalistener_lag_records", 1)
        listener.edit(concurrency=2, scaling={"targetDelay": "5m"})
    assert f"{topic}-0" in unowned.await_condition("Consuming", "False", "NoOwner")
    expected = {"classic": "RebalanceStuck", "kip-848": "RebalanceStuck", "unowned": "NotConsuming"}
    await_alerts(namespace, expected)
    assert [each.status()["groupState"] for each in stuck] == ["PreparingRebalance", "Reconciling"]


def test_a_suspended_listener_is_warned_before_retention_deletes_its_records_and_told_after(namespace, kafka):
    with Broker(kafka.bootstrap.split(":")[0], settings=PROMPT_RETENTION) as broker:
        kafka = Kafka(broker.bootstrap)
        topic = kafka.topic(config={"retention.ms": "600000"})
        kafka.produce(topic, [b"0"] * 5, timestamp=int((time.time() - 400) * 1000))
        listener = namespace.listener(bootstrapServers=broker.bootstrap, topic=topic, suspend=True)
        listener.await_status(lag=5)
        plugin(listener, "reset", "--to-offset=1", "--execute")
        await_alerts(namespace, {"orders": "RetentionNear"}, timeout=190)
        deadline = listener.metric("kafkalistener_retention_deadline_timestamp_seconds")
        assert listener.metric("kafkalistener_lost_records_total") == 0
        loss = listener.await_status(timeout=120, lag=0, lostRecords=4)["lastLoss"]
    late_by = datetime.fromisoformat(loss["time"]).timestamp() - deadline
    print(f"The loss was reported {late_by:.0f} s after the deadline")
    assert late_by >= 0


@pytest.mark.exclusive
def test_a_reset_outlives_the_operator_and_is_not_repeated_by_the_next(namespace, kafka):
    topic = kafka.topic(2)
    kafka.produce(topic, [b"0"] * 3, partition=0)
    listener = namespace.listener(topic=topic, concurrency=2, handler=namespace.handler(FRAGILE))
    listener.await_ready()
    kafka.produce(topic, [b"5"], partition=1)  # The stop waits for this one.
    command = [
        "kubectl",
        "kafkalistener",
        "reset",
        "orders",
        "-n",
        namespace.name,
        "--to-earliest",
        "--execute",
    ]
    leader = admin.leader()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as asking:
        assert "Stopping" in asking.stderr.readline()
        admin.send_signal(leader, signal.SIGKILL)
        asking.kill()
    listener.await_event("OffsetsReset", "4 are read again")
    listener.await_ready()
    done = listener.await_status(replicas=2, lag=0)["reset"]

    pods = listener.pod_names()
    with admin.stopped():
        pass
    assert json.loads(plugin(listener, "reset", "--to-time=1h", "-o", "json"))["repeated"] == 4
    assert "kafkalistener.dev/reset" in listener.get()["metadata"]["annotations"]
    assert (listener.status()["reset"], listener.pod_names()) == (done, pods)
