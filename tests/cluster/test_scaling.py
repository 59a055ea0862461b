from tests.cluster.user import watching
from tests.support import eventually

SLOW = "import time\ndef handle(record):\n    time.sleep(0.05)\n"


def test_a_burst_takes_pods_up_to_the_cap_and_calm_takes_them_away_in_one_step(namespace, kafka):
    topic = kafka.topic(3)
    listener = namespace.listener(
        topic=topic, maxBatchSize=10, scaling={"targetDelay": "3s"}, handler=namespace.handler(SLOW)
    )
    listener.await_ready()
    (first_pod,) = listener.pod_names()

    ready = '{.status.conditions[?(@.type=="Ready")].status}'
    with (
        watching(namespace, "deployment", "{.spec.replicas}") as sizes,
        watching(namespace, "kl", ready) as readiness,
    ):
        kafka.produce_each(topic, ({"value": b"x", "partition": n % 3} for n in range(1200)))
        listener.await_status(replicas=3)
        assert first_pod in listener.pod_names()

        def behind():
            status = listener.status()
            assert status["lag"] > 0 and len(status["worstPartitions"]) == 3
            assert {each.get("owner") for each in status["worstPartitions"]} <= listener.pod_names()
            return listener.metric("kafkalistener_delay_seconds") > 3

        eventually(behind, "lag in status, and delay in Prometheus", interval=0.5)
        status = listener.await_status(replicas=1, timeout=120)
        assert sum(kafka.committed(listener.group, topic).values()) == 1200, "no step down while draining"

    assert set(sizes) == {"1", "3"}
    assert set(readiness) == {"True"}
    assert (status["lag"], status["delay"]) == (0, "0s")
    assert [(each["fromReplicas"], each["toReplicas"]) for each in status["scaleSteps"]] == [
        (0, 1),
        (1, 3),
        (3, 1),
    ]
    listener.await_event("ScaledUp", "records/s arriving, a pod handles")
    listener.await_event("ScaledDown", "3 → 1")
    listener.await_metric("kafkalistener_scale_steps_total", 1, 'direction="down"')
