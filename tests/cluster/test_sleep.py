"""`concurrency: 0`. That the offsets outlast a long sleep takes minutes to show: see soak_sleep.py."""

from tests.cluster.user import READY, watching
from tests.support import eventually

PRINTS = "def handle(record):\n    print('handled', record.value, flush=True)\n"


def test_an_idle_listener_sleeps_behind_a_marker_stays_ready_and_wakes_on_one_record(namespace, kafka):
    topic = kafka.topic(2)
    kafka.produce_in_a_transaction(topic, [b"first"])
    listener = namespace.listener(
        topic=topic,
        groupProtocol="consumer",
        concurrency=0,
        scaling={"targetDelay": "1s"},
        handler=namespace.handler(PRINTS),
    )
    listener.await_ready()

    with watching(namespace, "kl", READY) as readiness:
        listener.await_condition("Ready", "True", "Asleep")
        eventually(lambda: "asleepSince" in listener.status() and not listener.pods(), "the pod is gone")
        assert kafka.committed(listener.group, topic) == {0: 2, 1: 0}
        assert all(each.metadata for each in kafka.commits(listener.group)), "the notes are kept"
        assert "finalizers" not in listener.get()["metadata"]

        kafka.produce(topic, [b"second"], partition=1)
        log = eventually(lambda: "second" in (log := listener.logs()) and log, "it wakes", interval=0.3)
        assert "first" not in log
        status = listener.await_status(replicas=0, members=0)

    assert set(readiness) == {"True"}
    assert [each["toReplicas"] for each in status["scaleSteps"]] == [1, 0, 1, 0]
    assert kafka.committed(listener.group, topic) == {0: 2, 1: 1}
