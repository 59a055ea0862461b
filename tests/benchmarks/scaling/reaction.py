"""Times the operator's answer to a load step and to a waking record on the sandbox, among 100 listeners."""

import json
import os
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from tests.benchmarks.operator.gauges import Container
from tests.benchmarks.scaling.scenario import Scenario
from tests.benchmarks.scaling.shipped import Shipped
from tests.benchmarks.scaling.simulator import simulate
from tests.cluster import admin
from tests.cluster.user import Listener, Namespace, kubectl, manifest
from tests.support import eventually, unique
from tests.support.kafka import Kafka

LISTENERS, PARTITIONS = 100, 6
CAPACITY = 25
CALM_RATE, STEP_RATE = 0.4 * CAPACITY, 2.0 * CAPACITY
STEPS_AT = (15.0, 25.3, 35.6)  # One listener each, out of phase with the operator's reads.
SECONDS = 80
WAKING_RECORDS = (1, 20) * 3
HANDLER = f"""
import time

def handle(record):
    time.sleep({1 / CAPACITY})
    return str(time.time() - float(record.value)).encode()
"""

Changes = dict[str, list[tuple[float, int]]]
"""When each Deployment was given which size."""


class Fleet:
    """Listeners with a topic each. A few run a pod, a few sleep, and the others' pods are never scheduled."""

    def __init__(self) -> None:
        self.kafka = Kafka(os.environ["KAFKA_BOOTSTRAP"])
        self.namespace = Namespace(unique("reaction"))
        self.names = [f"{self.namespace.name}-{number}" for number in range(LISTENERS)]
        self.awake, self.asleep = self.names[: len(STEPS_AT)], self.names[-len(WAKING_RECORDS) :]

    def create(self) -> None:
        kubectl("create", "namespace", self.namespace.name)
        common = {"bootstrapServers": self.kafka.bootstrap, "handler": self.namespace.handler(HANDLER)}
        items = []
        for name in self.names:
            spec = common | {"topic": self.kafka.topic(PARTITIONS, name), "groupId": name}
            if name in self.awake:
                spec |= {"outputTopic": self.kafka.topic(1, f"{name}-delays")}
            elif name in self.asleep:
                spec |= {"concurrency": 0, "scaling": {"targetDelay": "2s"}}
            else:
                spec |= {"template": {"spec": {"schedulerName": "none"}}}
            items.append(manifest(name, spec))
        self.namespace.apply({"apiVersion": "v1", "kind": "List", "items": items})
        eventually(self._ready, "the first have joined and the last sleep", timeout=120, interval=2)

    def send(self, name: str, partition: int) -> None:
        self.kafka.producer.produce(name, str(time.time()), partition=partition)

    def _ready(self) -> bool:
        statuses = {each["metadata"]["name"]: each["status"] for each in self.namespace.items("kl")}
        return all(statuses[name].get("members") for name in self.awake) and all(
            "asleepSince" in statuses[name] for name in self.asleep
        )


@contextmanager
def watching_sizes(fleet: Fleet) -> Iterator[Changes]:
    changes: Changes = defaultdict(list)
    output = '--output=jsonpath={.metadata.name} {.spec.replicas}{"\\n"}'
    command = ["kubectl", f"--namespace={fleet.namespace.name}", "get", "deployments", "--watch", output]

    def follow() -> None:
        for name, size in map(str.split, process.stdout or ()):
            if not changes[name] or changes[name][-1][1] != int(size):
                changes[name].append((time.time(), int(size)))

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        follower = threading.Thread(target=follow)
        follower.start()
        try:
            eventually(lambda: len(changes) == LISTENERS, "the watch has listed every Deployment")
            yield changes
        finally:
            process.terminate()
            follower.join()


def send_times(step_at: float) -> list[float]:
    return [*np.arange(0, step_at, 1 / CALM_RATE), *np.arange(step_at, SECONDS, 1 / STEP_RATE)]


def measure_steps(fleet: Fleet, changes: Changes) -> list[dict[str, Any]]:
    steps = dict(zip(fleet.awake, STEPS_AT, strict=True))
    plan = [
        (at, name, n % PARTITIONS) for name, step in steps.items() for n, at in enumerate(send_times(step))
    ]
    start = time.time()
    for at, name, partition in sorted(plan):
        time.sleep(max(start + at - time.time(), 0))
        fleet.send(name, partition)
    fleet.kafka.producer.flush()
    rows = []
    for name, step_at in steps.items():
        sizes = [(at - start, size) for at, size in changes[name][1:] if at - start < SECONDS]
        happened = _figures(step_at, sizes, float(np.percentile(_delays(fleet, name, step_at), 99)))
        rows.append({"happened": happened, "predicted": predict(step_at)})
    return rows


def _delays(fleet: Fleet, name: str, step_at: float) -> list[float]:
    topic, sent = f"{name}-delays", len(send_times(step_at))
    eventually(lambda: fleet.kafka.ends(topic)[0] >= sent, f"{name} has caught up", interval=0.5)
    return [float(message.value()) for message in fleet.kafka.read(topic)]


def predict(step_at: float) -> dict[str, Any]:
    """The simulator is told the load and the handler's sleep, and nothing that was measured."""
    arrivals = np.zeros((SECONDS, PARTITIONS))
    for number, at in enumerate(send_times(step_at)):
        arrivals[min(int(at), SECONDS - 1), number % PARTITIONS] += 1
    scenario = Scenario(arrivals, capacity=CAPACITY, service_noise=0)
    (outcome,) = simulate(scenario, Shipped(scenario, notes=True))
    sizes = [(float(at), int(outcome.pods[at])) for at in np.flatnonzero(np.diff(outcome.pods)) + 1]
    return _figures(step_at, sizes, outcome.p99_delay)


def _figures(step_at: float, sizes: list[tuple[float, int]], p99_delay: float) -> dict[str, Any]:
    assert sizes, "the size never changed"
    return {"seconds": sizes[0][0] - step_at, "sizes": [size for _, size in sizes], "p99_delay": p99_delay}


def measure_wake(fleet: Fleet, changes: Changes, name: str, records: int) -> dict[str, Any]:
    start = time.time()
    for number in range(records):
        fleet.send(name, number % PARTITIONS)
    fleet.kafka.producer.flush()
    woke_at, size = eventually(lambda: changes[name][1:], f"{name} wakes")[0]
    eventually(lambda: sum(fleet.kafka.committed(name, name).values()) == records, "its records are handled")
    return {"records": records, "seconds": woke_at - start, "size": size, "handled": time.time() - start}


def show(steps: list[dict[str, Any]], wakes: list[dict[str, Any]]) -> None:
    stepped = Table("Load step", "Deployment changed after", "Sizes", "p99 delay", box=box.MARKDOWN)
    for number, row in enumerate(steps, 1):
        for kind, each in row.items():
            sizes = " → ".join(map(str, [1, *each["sizes"]]))
            stepped.add_row(
                f"{number}, {kind}", f"{each['seconds']:.1f} s", sizes, f"{each['p99_delay']:.1f} s"
            )
    woken = Table("Waking records", "Deployment changed after", "Handled after", box=box.MARKDOWN)
    for each in wakes:
        woken.add_row(str(each["records"]), f"{each['seconds']:.1f} s", f"{each['handled']:.1f} s")
    Console().print(stepped, woken)


def main() -> None:
    fleet = Fleet()
    try:
        fleet.create()
        with watching_sizes(fleet) as changes:
            operator = Container(admin.leader())
            before = operator.read_intervals()
            steps = measure_steps(fleet, changes)
            longest_gap, _ = operator.reads_since(before)
            for name in fleet.awake:
                print(*Listener(fleet.namespace, name).events("ScaledUp"), sep="\n")
            wakes = [
                measure_wake(fleet, changes, *each)
                for each in zip(fleet.asleep, WAKING_RECORDS, strict=False)
            ]
    finally:
        kubectl("delete", "namespace", fleet.namespace.name, "--wait=false", "--ignore-not-found")
        fleet.kafka.delete(
            *(topic for topic in fleet.kafka.topics() if topic.startswith(fleet.namespace.name))
        )
    show(steps, wakes)
    worst = {
        "step_seconds": max(row["happened"]["seconds"] for row in steps),
        "read_seconds": longest_gap,
        "wake_seconds": max(each["seconds"] for each in wakes),
    }
    print(f"The slowest among {LISTENERS} listeners:", ", ".join(f"{k} {v:.1f}" for k, v in worst.items()))
    if path := os.environ.get("OUT"):
        Path(path).write_text(
            json.dumps(worst | {"listeners": LISTENERS, "steps": steps, "wakes": wakes}, indent=2)
        )


if __name__ == "__main__":
    main()
