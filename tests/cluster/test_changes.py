"""Which edits restart pods, and which do not."""

from tests.cluster.user import watching
from tests.support import eventually


def announcing(version):
    return f"print('version {version}')\ndef handle(record):\n    pass\n"


def test_only_what_the_pods_use_rolls_them(namespace, kafka):
    topic = kafka.topic(3)
    listener = namespace.listener(topic=topic, handler=namespace.handler(announcing(1)))
    listener.await_ready()
    first = listener.pod_names()

    with watching(namespace, "kl", '{.status.conditions[?(@.type=="Ready")].status}') as readiness:
        namespace.kubectl("scale", "kl/orders", "--replicas=3")
        listener.await_status(replicas=3, members=3)
        assert listener.get()["spec"]["concurrency"] == 3
        assert first < (three := listener.pod_names())

        listener.edit(concurrency=1, scaling={"maxReplicas": 2, "targetDelay": "1m"})
        listener.await_status(replicas=2, members=2)
        assert listener.pod_names() < three
        listener.edit(concurrency=2)
        listener.await_status()
        namespace.kubectl("scale", "kl/orders", "--replicas=1")
        listener.await_status(replicas=1, members=1, timeout=20)
    assert set(readiness) == {"True"}
    assert len(namespace.items("replicasets")) == 1

    old = listener.pod_names()
    with watching(namespace, "deployment", "{.status.replicas} {.status.readyReplicas}") as counts:
        namespace.handler(announcing(2))
        eventually(lambda: listener.pod_names().isdisjoint(old), "the ConfigMap rolls the pod", interval=0.5)
        listener.await_ready()
    assert "version 2" in listener.logs()
    assert set(counts) <= {"1 1", "2 1", "2 2"}, "one pod more at most, and never none ready"

    old = listener.pod_names()
    listener.edit(ackMode="RECORD")
    listener.await_ready()
    assert listener.pod_names().isdisjoint(old), "Ready waits for the new pods"

    old = listener.pod_names()
    namespace.kubectl("rollout", "restart", "deployment/orders")
    namespace.kubectl("rollout", "status", "deployment/orders", "--timeout=60s")
    assert listener.pod_names().isdisjoint(old), "a restart is not drift"
