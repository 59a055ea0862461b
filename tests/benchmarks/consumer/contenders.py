"""How each kind of contender is started on a task."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kafkalistener.api import API_VERSION, KIND, manifests
from kafkalistener.kafka import clients
from kafkalistener.snapshots.settings import POD_NAME_VARIABLE, SETTINGS_VARIABLE
from tests.benchmarks.consumer import peers
from tests.sandbox.processes import free_port
from tests.support.consumers import COMMAND, POD_COMMAND

_FETCH_TUNING = ("fetch.", "queued.", "max.partition.", "socket.")


class Task(NamedTuple):
    bootstrap: str
    topic: str
    group: str
    output: str
    port: int
    """Of the app that HTTP contenders post to."""
    directory: str

    def manifest(self, spec):
        """In `spec`, OUTPUT and PORT stand for the task's."""
        text = json.dumps(spec).replace("OUTPUT", self.output).replace('"PORT"', str(self.port))
        spec = {"bootstrapServers": self.bootstrap, "topic": self.topic, "groupId": self.group}
        head = {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "bench"}}
        return head | {"spec": spec | json.loads(text)}

    def environment(self, style):
        """For meter.py, with the client tuning that our consumer has by default."""
        settings = manifests.parse(self.manifest({})).settings
        reading, writing = clients.consumer(settings, "bench"), clients.producer(settings, "bench")
        membership = {"bootstrap.servers": self.bootstrap, "group.id": self.group}
        task = self._asdict() | {
            "style": style,
            "membership": membership | {"auto.offset.reset": "earliest"},
            "tuning": {name: value for name, value in reading.items() if name.startswith(_FETCH_TUNING)},
            "producer": {name: value for name, value in writing.items() if name != "logger"},
        }
        task["producer"].pop("message.timeout.ms")  # A transaction refuses an endless one.
        return {"BENCH_TASK": json.dumps(task), "PYTHONPATH": str(peers.CONTENDERS)}


@dataclass(frozen=True)
class Ours:
    """As a pod runs it: with the settings that the operator makes of a manifest, and metrics served."""

    handler: str | None = "handlers:each"
    spec: dict = field(default_factory=dict)
    patience = 1

    def launch(self, task):
        http = {"handler": {"http": {"port": "PORT"}}, "image": "app"}
        spec = self.spec | ({"handler": {"python": self.handler}} if self.handler else http)
        settings = manifests.parse(task.manifest(spec)).settings
        pod = {SETTINGS_VARIABLE: settings.encode(), POD_NAME_VARIABLE: "bench"}
        return [POD_COMMAND, "--port", str(free_port("127.0.0.1"))], task.environment(None) | pod


class OnALaptop:
    """Ours through `kafkalistener run`, which first checks the manifest and the broker."""

    patience = 1

    def launch(self, task):
        manifest = Path(task.directory) / "listener.json"
        manifest.write_text(json.dumps(task.manifest({"handler": {"python": "handlers:each"}})))
        return [COMMAND, "run", manifest, "--join"], task.environment(None)


@dataclass(frozen=True)
class Raw:
    style: str = "each"
    patience = 1

    def launch(self, task):
        return [sys.executable, peers.CONTENDERS / "raw.py"], task.environment(self.style)


@dataclass(frozen=True)
class Framework:
    name: str
    style: str = "each"
    patience = 1

    def launch(self, task):
        return peers.python_peer(self.name), task.environment(self.style)


@dataclass(frozen=True)
class Spring:
    style: str = "each"
    properties: dict = field(default_factory=dict)
    patience: float = 1
    """How many times longer than the others it is watched, so that it has warmed up."""

    def launch(self, task):
        properties = self.properties | {
            "style": self.style,
            "topic": task.topic,
            "spring.kafka.bootstrap-servers": task.bootstrap,
            "spring.kafka.consumer.group-id": task.group,
        }
        return [*peers.spring(), *(f"--{name}={value}" for name, value in properties.items())], {}
