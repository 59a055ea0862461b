"""Each fault gives a condition that names its cause, and heals once that is gone."""

import threading
from contextlib import contextmanager

from confluent_kafka import Consumer

from tests.cluster.user import IDLE_HANDLER, app_template
from tests.sandbox.broker import Broker
from tests.support import eventually, unique
from tests.support.kafka import Kafka


def test_an_unreachable_broker_and_missing_topics(namespace, kafka):
    topic, output, dead = unique("later"), unique("output"), unique("dead")
    closed_port = f"{kafka.bootstrap.split(':')[0]}:1"
    listener = namespace.listener(
        bootstrapServers=closed_port,
        topic=topic,
        concurrency=2,
        outputTopic=output,
        onError={"deadLetterTopic": dead},
        handler=namespace.handler(),
    )
    assert f"{closed_port}: the connection was refused" in listener.await_stall("BrokerUnreachable")
    assert listener.deployment()["spec"]["replicas"] == 1, "one pod until the count is known"
    assert listener.condition("Consuming")["status"] == "Unknown"

    listener.edit(bootstrapServers=kafka.bootstrap)
    assert topic in listener.await_stall("TopicNotFound")
    listener.await_event("TopicNotFound", topic)
    eventually(lambda: listener.deployment()["status"].get("updatedReplicas"), "a pod that looks for it")
    kafka.topic(2, topic)  # This fails if anything has created it by asking about it.

    eventually(lambda: f"{output}, {dead} to write to" in listener.await_stall("TopicNotFound"), interval=0.5)
    kafka.topic(1, output)
    kafka.topic(1, dead)
    listener.await_ready()
    listener.await_status(replicas=2, lag=0)


def test_the_size_is_held_through_an_outage_of_the_broker(namespace, kafka):
    with Broker(kafka.bootstrap.split(":")[0]) as broker:
        own = Kafka(broker.bootstrap)
        topic = own.topic(2)
        listener = namespace.listener(
            bootstrapServers=broker.bootstrap, topic=topic, concurrency=2, handler=namespace.handler()
        )
        listener.await_ready()
        pods, steps = listener.pod_names(), listener.status()["scaleSteps"]

        broker.kill()
        listener.await_stall("BrokerUnreachable")
        listener.await_status(replicas=2, cap=2, lag=None, delay=None, groupState=None)
        listener.await_metric("kafkalistener_kafka_up", 0)
        assert listener.metric("kafkalistener_lag_records") is None

        broker.start()
        listener.await_ready()
        own.produce(topic, [b"x"], partition=1)
        eventually(lambda: own.committed(listener.group, topic).get(1) == 1, "a commit")
        assert listener.pod_names() == pods
        assert listener.status()["scaleSteps"] == steps


def test_a_handler_that_is_missing_or_does_not_import_or_fails(namespace, kafka):
    topic = kafka.topic(2)
    listener = namespace.listener(
        topic=topic,
        scaling={"targetDelay": "1s"},
        onError={"backoff": "50ms"},
        handler={"python": "work:handle", "configMap": "code"},
    )
    assert "no ConfigMap code" in listener.await_stall("ConfigMapNotFound")
    assert listener.deployment() is None

    namespace.handler("import no_such_package\n")
    assert "no_such_package" in listener.await_stall("HandlerNotImportable")

    namespace.handler("def handle(record):\n    int(record.value)\n")
    listener.await_ready()
    kafka.produce(topic, [b"1", b"poison", *[b"2"] * 2000], partition=1)
    assert f"{topic}-1 at offset 1 (ValueError)" in listener.await_condition(
        "Consuming", "False", "RecordFailing"
    )
    status = listener.status()
    assert (status["worstPartitions"][0]["failingOffset"], status["worstPartitions"][0]["error"]) == (
        1,
        "ValueError",
    )
    assert listener.condition("Ready")["status"] == "True"
    assert status["replicas"] == 1

    kafka.produce(topic, [b"poison"] * 4, partition=0)
    listener.edit(onError={"skip": True, "attempts": 1, "maxConsecutive": 2})
    message = listener.await_condition("Consuming", "False", "TooManyFailures")
    assert f"{topic}-0 at offset 2" in message and "raise onError.maxConsecutive" in message

    namespace.handler(IDLE_HANDLER)
    listener.await_condition("Consuming", "True", "Advancing")
    eventually(lambda: kafka.committed(listener.group, topic) == {0: 4, 1: 2002}, "everything is handled")


def test_a_template_that_cannot_run_leaves_the_old_pods_running(namespace, kafka):
    listener = namespace.listener(topic=kafka.topic(2), handler=namespace.handler())
    listener.await_ready()
    (pod,) = listener.pod_names()
    secret = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "absent", "key": "key"}}}

    for template, reason, text in (
        ({"spec": {"containers": "app"}}, "InvalidTemplate", "template.spec.containers must be a list"),
        ({"spec": {"containers": [{"name": "main"}]}}, "InvalidTemplate", "name it app"),
        (
            {"metadata": {"labels": {"kafkalistener.dev/listener": "x"}}},
            "InvalidTemplate",
            "selects the pods",
        ),
        ({"spec": {"nodeSelectr": {"a": "b"}}}, "InvalidTemplate", "nodeSelectr"),
        (app_template(resources={"limits": {"memory": "lots"}}), "InvalidTemplate", "quantities must match"),
        ({"spec": {"restartPolicy": "Never"}}, "InvalidTemplate", "restartPolicy"),
        ({"spec": {"hostPID": True}}, "PodsRefused", "violates PodSecurity"),
        (app_template(env=[secret]), "ContainerConfigError", 'secret "absent" not found'),
    ):
        listener.edit(template=None)
        listener.edit(template=template)
        assert text in listener.await_stall(reason)

    listener.edit(template=None)
    listener.edit(image="localhost/absent:1", template=app_template(imagePullPolicy="Never"))
    assert "localhost/absent:1" in listener.await_stall("ImagePullFailed")

    listener.edit(image=None, template=None)
    listener.await_ready()
    assert listener.pod_names() == {pod}

    listener.edit(template={"spec": {"restartPolicy": "Never"}}, concurrency=2)
    listener.await_stall("InvalidTemplate")
    listener.await_status(replicas=2, members=2)
    namespace.kubectl("delete", "configmap", "code")
    listener.edit(template=None)
    listener.await_stall("ConfigMapNotFound")
    namespace.handler()
    listener.await_ready()
    assert pod in listener.pod_names()


@contextmanager
def range_consumer(kafka, group, topic):
    consumer = Consumer(
        kafka.properties
        | {"group.id": group, "partition.assignment.strategy": "range", "heartbeat.interval.ms": 500}
    )
    consumer.subscribe([topic])
    stop = threading.Event()

    def poll():
        while not stop.is_set():
            consumer.poll(0.1)
        consumer.close()

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        eventually(lambda: kafka.members(group), "the other consumer joins")
        yield
    finally:
        stop.set()
        thread.join()


def test_a_clash_of_assignors_names_the_fix(namespace, kafka):
    topic, group = kafka.topic(2), unique("live")
    with range_consumer(kafka, group, topic):
        listener = namespace.listener(topic=topic, groupId=group, handler=namespace.handler())
        assert "Set assignor: range" in listener.await_stall("AssignorClash")
        listener.edit(assignor="range")
        listener.await_ready()
        listener.await_status(members=2, replicas=1, groupState="Stable")
