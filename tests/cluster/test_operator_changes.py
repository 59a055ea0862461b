"""The operator is not in the data path: stopping or upgrading it touches no consumer."""

import os
import time

import pytest

from tests.cluster import admin
from tests.cluster.user import watching
from tests.support import eventually

pytestmark = pytest.mark.exclusive


def test_consumers_go_on_without_the_operator_and_it_resumes_where_it_was(own_release, namespace, kafka):
    topic = kafka.topic(2)
    listener = namespace.listener(topic=topic, concurrency=3, handler=namespace.handler())
    doomed = namespace.listener("doomed", topic=topic)
    busy_once = kafka.topic()
    kafka.produce(busy_once, [b"x"] * 100)
    sleeper = namespace.listener("sleeper", topic=busy_once, concurrency=0, scaling={"targetDelay": "1s"})
    listener.await_ready()
    doomed.await_ready()
    eventually(lambda: {"asleepSince", "learnt"} <= sleeper.status().keys(), "it sleeps", interval=0.5)
    asleep = sleeper.await_status(readyReplicas=0)

    with watching(namespace, "kl/orders", "{.status.conditions[?(@.type=='Stalled')].status}") as stalls:
        with admin.stopped():
            steps = listener.status()["scaleSteps"]
            namespace.kubectl("delete", "kl", "doomed", "--timeout=10s")
            eventually(lambda: doomed.deployment() is None, "its Deployment goes with it")
            namespace.kubectl("delete", "pod", min(listener.pod_names()))
            kafka.produce_each(topic, ({"value": b"x", "partition": number} for number in (0, 1)))
            eventually(lambda: kafka.committed(listener.group, topic) == {0: 1, 1: 1}, "commits")
            eventually(lambda: len(kafka.members(listener.group)) == 2, "a rebalance")
            pods = listener.pod_names()
            namespace.kubectl("delete", "pdb/orders")
        eventually(lambda: namespace.get("pdb", "orders"), "what drifted meanwhile is repaired")
        listener.await_metric("kafkalistener_condition", 1, 'condition="Ready",status="True"')
        listener.await_status(replicas=2, readyReplicas=2, members=2, lag=0, scaleSteps=steps)
    assert set(stalls) == {"False"}
    assert listener.pod_names() == pods
    assert len(listener.events("ConcurrencyReduced")) == 1

    before = admin.writes_so_far()
    time.sleep(11)  # Long enough for a poll of the ConfigMap.
    assert admin.writes_so_far() == before > 0, "no write while nothing changes"
    assert sleeper.status() == asleep, "it sleeps on, and what was learnt is kept"


def test_a_listener_keeps_its_stock_image_until_its_pods_next_change(own_release, namespace, kafka):
    listener = namespace.listener(topic=kafka.topic(2))
    listener.await_ready()
    (first,) = listener.pods()

    def images():
        return {pod["spec"]["containers"][0]["image"] for pod in listener.pods()}

    (old,) = images()
    new = os.environ["EXAMPLE_IMAGE_BILLING"]  # It is built on the stock image, so it can stand in for one.
    admin.upgrade(image=new)
    listener.edit(concurrency=2)
    listener.await_status(replicas=2, members=2)
    assert first["metadata"]["name"] in listener.pod_names()
    assert images() == {old}

    listener.edit(maxBatchSize=10)
    listener.await_ready()
    eventually(lambda: images() == {new}, "the new stock image", interval=0.5)
