"""What a listener that cannot keep up reports, and what `scaling.maxPartitions` lets it do."""

from tests.cluster.user import arriving
from tests.support import eventually

SLOW = """import time
def handle(record):
    time.sleep(0.1)
    print('handled', record.value, flush=True)
"""


def test_observe_only_advises_and_at_the_cap_partitions_are_added_only_if_allowed(namespace, kafka):
    topic = kafka.topic(2)
    listener = namespace.listener(
        topic=topic,
        autoOffsetReset="latest",
        maxBatchSize=5,
        scaling={"targetDelay": "2s", "mode": "Observe"},
        handler=namespace.handler(SLOW),
    )
    listener.await_ready()

    with arriving(kafka, topic, per_second=36, partitions=2):
        listener.await_metric("kafkalistener_recommended_replicas", 2)
        status = listener.status()
        assert (status["replicas"], status["recommendation"]["replicas"]) == (1, 2)
        assert "records/s arriving" in status["recommendation"]["reason"]

        listener.edit(scaling={"mode": None})
        assert "partitions" in listener.await_condition("ScalingLimited", "True", "AtCap")
        status = listener.await_status(replicas=2, partitions=2, recommendation=None)
        assert 7 < status["learnt"]["capacity"] < 11

        listener.edit(scaling={"maxPartitions": 3})
        eventually(lambda: len(kafka.admin.list_topics(topic, 10).topics[topic].partitions) == 3, "growth")
    kafka.producer.list_topics(topic, timeout=10)
    kafka.produce(topic, [b"before any pod knew"], partition=2)
    listener.await_event("PartitionsAdded", "2 → 3 partitions")
    listener.await_event("PartitionsAdded", "Keys will move")
    eventually(lambda: "before any pod knew" in listener.logs(), "nothing is skipped", 90, interval=1)
