"""The cluster as a user sees it: through kubectl, the API and Prometheus, with none of the product's code."""

import json
import os
import subprocess
import time
import urllib.parse
import urllib.request
from contextlib import contextmanager

import yaml

from tests.cluster.reading import read
from tests.sandbox.layout import CHECKOUT
from tests.support import eventually
from tests.support.background import in_the_background

OPERATOR = ("--namespace=kafkalistener-system", "deployment/kafkalistener")
READY = '{.status.conditions[?(@.type=="Ready")].status}'
IDLE_HANDLER = "def handle(record):\n    pass\n"


def kubectl(*arguments, stdin=None):
    done = subprocess.run(["kubectl", *arguments], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, f"kubectl {' '.join(arguments)}: {done.stderr}"
    return done.stdout


def manifest(name, spec):
    header = {"apiVersion": "kafkalistener.dev/v1alpha1", "kind": "KafkaListener"}
    return header | {"metadata": {"name": name}, "spec": spec}


def app_template(**container):
    return {"spec": {"containers": [{"name": "app", **container}]}}


class Namespace:
    def __init__(self, name):
        self.name = name

    def kubectl(self, *arguments, stdin=None):
        return kubectl(f"--namespace={self.name}", *arguments, stdin=stdin)

    def apply(self, body):
        self.kubectl("apply", "--filename=-", stdin=json.dumps(body))

    def get(self, kind, name):
        """None if there is no such object."""
        return read(self.name, kind, name)

    def items(self, *kinds, **query):
        return [*read(self.name, kind, **query)["items"] for kind in kinds]

    def handler(self, source=IDLE_HANDLER):
        """Writes the handler's ConfigMap, and returns the spec's `handler` for it."""
        header = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "code"}}
        self.apply(header | {"data": {"work.py": source}})
        return {"python": "work:handle", "configMap": "code"}

    def listener(self, name="orders", **spec):
        self.apply(manifest(name, {"bootstrapServers": os.environ["KAFKA_BOOTSTRAP"]} | spec))
        return Listener(self, name)


class Listener:
    def __init__(self, namespace, name):
        self.namespace = namespace
        self.name = name
        self.group = f"{namespace.name}.{name}"

    def edit(self, **spec):
        """A field set to None is removed."""
        self.namespace.kubectl("patch", "kl", self.name, "--type=merge", "-p", json.dumps({"spec": spec}))

    def get(self):
        return self.namespace.get("kl", self.name)

    def status(self):
        return self.get()["status"]

    def await_status(self, timeout=60, **fields):
        def matching():
            listener = self.get()
            status = listener["status"]
            assert status["observedGeneration"] == listener["metadata"]["generation"]
            assert {name: status.get(name) for name in fields} == fields
            return status

        return eventually(matching, f"status has {fields}", timeout, interval=0.5)

    def condition(self, kind):
        return next(each for each in self.await_status()["conditions"] if each["type"] == kind)

    def await_condition(self, kind, status, reason):
        """Returns its message."""

        def message():
            found = self.condition(kind)
            assert (found["status"], found["reason"]) == (status, reason), found
            return found["message"]

        return eventually(message, f"{kind} is {status} for {reason}", timeout=90, interval=0.5)

    def await_stall(self, reason):
        message = self.await_condition("Stalled", "True", reason)
        assert self.condition("Ready")["status"] == self.condition("Reconciling")["status"] == "False"
        return message

    def await_ready(self):
        try:
            self.namespace.kubectl("wait", f"kl/{self.name}", "--for=condition=Ready", "--timeout=90s")
        except AssertionError as error:
            raise AssertionError(f"{error}{self.condition('Ready')}") from None

    def deployment(self):
        return self.namespace.get("deployment", self.name)

    def pods(self):
        """Those that are being deleted too."""
        return self.namespace.items("pods", labelSelector=self.await_status()["selector"])

    def pod_names(self):
        return {pod["metadata"]["name"] for pod in self.pods() if "deletionTimestamp" not in pod["metadata"]}

    def logs(self, container="app"):
        return "".join(self.namespace.kubectl("logs", pod, "-c", container) for pod in self.pod_names())

    def events(self, reason):
        found = self.namespace.items(
            "events", fieldSelector=f"involvedObject.kind=KafkaListener,reason={reason}"
        )
        return [each["message"] for each in found if each["involvedObject"]["name"] == self.name]

    def await_event(self, reason, text):
        eventually(
            lambda: any(text in each for each in self.events(reason)), f"{reason}: {text}", interval=0.5
        )

    def metric(self, name, labels=""):
        """The sum of what Prometheus holds now, or None if it has no such series."""
        series = f'{name}{{namespace="{self.namespace.name}",listener="{self.name}",{labels}}}'
        query = urllib.parse.urlencode({"query": f"sum({series})"})
        with urllib.request.urlopen(f"{os.environ['PROMETHEUS_URL']}/api/v1/query?{query}") as response:
            result = json.load(response)["data"]["result"]
        return float(result[0]["value"][1]) if result else None

    def await_metric(self, name, value, labels=""):
        def matching():
            assert self.metric(name, labels) == value
            return True

        eventually(matching, f"{name} is {value}", interval=0.5)


def example(path, **spec):
    """An example's documents, with other values for fields that its listener has."""
    *others, listener = yaml.safe_load_all((CHECKOUT / "examples" / path).read_text())
    assert spec.keys() <= listener["spec"].keys()
    listener["spec"] |= spec
    return [*others, listener]


def arriving(kafka, topic, per_second, partitions):
    """Sends records to each partition in turn until the block ends."""

    def send(stop):
        started, sent = time.monotonic(), 0
        while sent < 300 * per_second and not stop.wait(1 / per_second):
            # By the clock, so that a slow broker does not lower the rate.
            due = range(sent, int((time.monotonic() - started) * per_second))
            kafka.produce_each(topic, ({"value": b"x", "partition": each % partitions} for each in due))
            sent += len(due)

    return in_the_background(send)


@contextmanager
def watching(namespace, kind, jsonpath):
    """Yields a list that, on exit, holds the expression's value for every version of the kind's objects."""
    command = ["kubectl", f"--namespace={namespace.name}", "get", kind, "--watch"]
    with subprocess.Popen(
        [*command, f'--output=jsonpath={jsonpath}{{"\\n"}}'], stdout=subprocess.PIPE, text=True
    ) as process:
        seen = [process.stdout.readline().rstrip("\n")]  # The watch has started once it lists an object.
        try:
            yield seen
        finally:
            process.terminate()
            seen += process.stdout.read().splitlines()
