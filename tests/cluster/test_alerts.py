"""From a fault to its condition, its one alert in the real Prometheus, the dashboard and the plugin."""

import json

from confluent_kafka import TopicPartition

from tests.cluster.on_call import FRAGILE, await_alerts, diagnosis, own_consumer, plugin, query
from tests.sandbox.prometheus import RULES
from tests.support import eventually

LONG_NAME = "dropping-" + "x" * 70


def test_each_fault_fires_its_own_alert_and_every_panel_has_data(namespace, kafka):
    topics = {name: kafka.topic(config={"retention.ms": "86400000"}) for name in ("poison", "crash", "loss")}
    handler, labels = namespace.handler(FRAGILE), {"team": 'a "b" {{ 1 }}'}
    kafka.produce(topics["poison"], [b"0", b"poison", b"0"])
    kafka.produce(topics["crash"], [b"crash"])
    kafka.produce(topics["loss"], [b"0"] * 5)
    poisoned = namespace.listener(
        "poisoned", topic=topics["poison"], handler=handler, alerts={"labels": labels}
    )
    crashing = namespace.listener("crashing", topic=topics["crash"], handler=handler)
    namespace.listener(
        LONG_NAME, topic=topics["poison"], handler=handler, onError={"skip": True, "attempts": 1}
    )
    own = namespace.listener("own", topic=topics["poison"], alerts={"enabled": False}, **own_consumer())
    closed_port = f"{kafka.bootstrap.split(':')[0]}:1"
    namespace.listener(
        "blind", topic="any", bootstrapServers=closed_port, workloadRef={"name": "no"}, groupId="g"
    )
    losing = namespace.listener("losing", topic=topics["loss"], suspend=True)

    losing.await_status(lag=5)
    plugin(losing, "reset", "--partition=0", "--to-offset=1", "--execute")
    for deletion in kafka.admin.delete_records([TopicPartition(topics["loss"], 0, 4)]).values():
        deletion.result()
    losing.await_event("RecordsLost", f"3 records of {topics['loss']}-0")

    assert "container app exited with code 3" in crashing.await_condition("GroupStable", "False", "CrashLoop")
    assert f"{topics['poison']}-0 at offset 1" in own.await_condition("Consuming", "False", "NotAdvancing")
    poisoned.await_condition("Consuming", "False", "RecordFailing")
    assert [diagnosis(each)[0]["reason"] for each in (crashing, poisoned)] == ["CrashLoop", "RecordFailing"]

    expected = {
        "poisoned": "RecordFailing",
        "crashing": "CrashLooping",
        "blind": "KafkaUnreadable",
        "losing": "RecordsLost",
        LONG_NAME: "DeadLetters",
    }
    [alert] = await_alerts(namespace, expected)["poisoned"]
    assert (alert["team"], alert["severity"], "pod" in alert) == (labels["team"], "critical", False)
    assert 86400 - 600 < poisoned.metric("kafkalistener_retention_deadline_timestamp_seconds") - now() < 86400

    variables = {"$namespace": namespace.name, "$listener": ".+", "$__rate_interval": "1m"}
    for panel in json.loads((RULES.parent / "dashboard.json").read_text())["panels"]:
        for expression in (target["expr"] for target in panel["targets"]):
            for name, value in variables.items():
                expression = expression.replace(name, value)
            assert query(expression), f"{panel['title']} has no data: {expression}"

    namespace.kubectl("delete", "kl", "poisoned")
    everything = f'{{namespace="{namespace.name}",listener="poisoned"}}'
    eventually(lambda: not query(everything), "its series and its alert go with it", interval=1)


def now():
    return float(query("time()")[1])
