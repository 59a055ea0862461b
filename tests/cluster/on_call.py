"""What the engineer on call has: Prometheus and the plugin. And consumers that go wrong on cue."""

import json
import os
import subprocess
import urllib.parse
import urllib.request

from tests.cluster.user import app_template
from tests.support import eventually, unique

FRAGILE = """
import os, time

def handle(record):
    if record.value == b"crash":
        os._exit(3)
    time.sleep(float(record.value))
"""
# A plain client that commits every second, and retries a bad record for ever.
OWN_CONSUMER = """
import os, signal, sys, time
from confluent_kafka import Consumer
names = ("bootstrap.servers", "group.id", "auto.offset.reset")
settings = {name: os.environ["KAFKA_" + name.upper().replace(".", "_")] for name in names}
settings |= {"auto.commit.interval.ms": 1000, "enable.auto.offset.store": False}
consumer = Consumer(settings | dict(each.split("=") for each in sys.argv[1:]))
consumer.subscribe([os.environ["KAFKA_TOPICS"]])
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
try:
    while True:
        if (record := consumer.poll(0.5)) is None or record.error():
            continue
        while record.value() == b"poison":
            time.sleep(1)
        if record.value() == b"crash":
            os._exit(3)
        if record.value() == b"hoard":
            b"x" * 2**28
        time.sleep(float(record.value()))
        try:
            consumer.store_offsets(record)
        except Exception:
            pass
finally:
    consumer.close()
    time.sleep(2)
"""


def own_consumer(*properties):
    """Fields of a spec."""
    return {
        "groupId": unique("own"),
        "image": os.environ["KAFKALISTENER_IMAGE"],
        "handler": {"external": {}},
        "template": app_template(command=["python", "-c", OWN_CONSUMER, *properties]),
    }


def query(expression):
    parameters = urllib.parse.urlencode({"query": expression})
    with urllib.request.urlopen(f"{os.environ['PROMETHEUS_URL']}/api/v1/query?{parameters}") as response:
        return json.load(response)["data"]["result"]


def alerts_so_far(namespace, state="firing"):
    """The labels of every alert that there has been, by listener."""
    found = {}
    for each in query(f'max_over_time(ALERTS{{namespace="{namespace.name}",alertstate="{state}"}}[1h])'):
        found.setdefault(each["metric"]["listener"], []).append(each["metric"])
    return found


def await_alerts(namespace, expected, timeout=150):
    """Until each listener has had just that alert."""

    def fired():
        found = alerts_so_far(namespace)
        names = {name: [each["alertname"] for each in alerts] for name, alerts in found.items()}
        assert names == {name: [f"KafkaListener{alert}"] for name, alert in expected.items()}
        return found

    return eventually(fired, "the alerts fire", timeout, interval=1)


def plugin(listener, verb, *arguments, succeeds=True):
    """Its output, or its errors if it is to fail."""
    command = ["kubectl", "kafkalistener", verb, "-n", listener.namespace.name, listener.name, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout if succeeds else done.stderr


def diagnosis(listener):
    return json.loads(plugin(listener, "status", "-o", "json"))["diagnosis"]
