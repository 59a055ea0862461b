"""Runs `kafkalistener run` as a user does, on a manifest and a handler in a directory of their own."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from http.client import HTTPConnection
from pathlib import Path

import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.sandbox.processes import free_port
from tests.support import eventually, unique

COMMAND = Path(sys.executable).with_name("kafkalistener")
POD_COMMAND = COMMAND.with_name("kafkalistener-pod")
PRELUDE = "from kafkalistener import *\nfrom probe import *\n"


def _get(port, path):
    with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
        try:
            connection.request("GET", path)
        except ConnectionRefusedError:
            return None, ""
        response = connection.getresponse()
        return response.status, response.read().decode()


class Process:
    def __init__(self, arguments, directory, environment=None):
        self._log = directory / f"{unique('consumer')}.log"
        with self._log.open("w") as log:
            self.popen = subprocess.Popen(
                arguments, cwd=directory, stdout=log, stderr=log, env=os.environ | (environment or {})
            )
        self.pid = self.popen.pid

    @property
    def log(self):
        return self._log.read_text()

    def says(self, text, times=1, timeout=60, interval=0.05):
        def said():
            running = self.popen.poll() is None
            log = self.log
            if log.count(text) < times and not running:
                raise RuntimeError(f"It exited without saying {text!r}:\n{log}")
            return log.count(text) >= times

        eventually(said, f"the log says {text!r}", timeout, interval)

    def exit_code(self, timeout=60):
        return self.popen.wait(timeout)

    def terminate(self):
        self.popen.send_signal(signal.SIGTERM)

    def stop(self):
        self.terminate()
        assert self.exit_code() == 0
        assert "Out of time" not in self.log

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Listener:
    """A manifest with its own topic and group. The handler reports through `probe.py`."""

    def __init__(self, kafka, directory, source, partition_count=1, **spec):
        self.kafka = kafka
        self.directory = directory
        self.processes = []
        directory.mkdir()
        shutil.copy(Path(__file__).with_name("probe.py"), directory)
        self.spec = {"bootstrapServers": kafka.bootstrap, "groupId": unique("group")}
        if source is not None:
            (directory / "app.py").write_text(PRELUDE + textwrap.dedent(source))
            self.spec["handler"] = {"python": "app:handle"}
        if not spec.keys() & {"topic", "topics", "topicPattern", "topicPartitions"}:
            self.spec["topic"] = kafka.topic(partition_count)
        self.spec |= spec
        if self.spec.get("groupProtocol") != "consumer":
            quick = {"session.timeout.ms": 6000, "heartbeat.interval.ms": 200}
            self.spec["config"] = quick | spec.get("config", {})
        self.topic, self.group = self.spec.get("topic"), self.spec["groupId"]

    def start(self, *flags, join=True, environment=None, **changes):
        manifest = self.directory / f"{unique('listener')}.yaml"
        head = {
            "apiVersion": "kafkalistener.dev/v1alpha1",
            "kind": "KafkaListener",
            "metadata": {"name": "test"},
        }
        manifest.write_text(yaml.safe_dump(head | {"spec": self.spec | changes}))
        arguments = [COMMAND, "run", manifest.name, *flags, *["--join"] * join]
        self.processes.append(Process(arguments, self.directory, environment))
        return self.processes[-1]

    def send(self, values, **fields):
        self.kafka.produce(
            self.topic, (v if v is None or type(v) is bytes else str(v) for v in values), **fields
        )

    def seen(self):
        path = self.directory / "seen"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def sees(self, expected):
        def matches():
            assert self.seen() == expected
            return True

        eventually(matches, "what the handler saw")

    def open(self, *gates):
        for gate in gates:
            (self.directory / f"gate-{gate}").touch()

    def commits(self):
        return {each.partition: each for each in self.kafka.commits(self.group) if each.topic == self.topic}

    def committed(self, partition=0):
        commit = self.commits().get(partition)
        return commit.offset if commit else 0

    def has_committed(self, offset, partition=0):
        def matches():
            assert self.committed(partition) == offset
            return True

        eventually(matches, f"a commit of {offset}")

    def note(self, partition=0):
        commit = self.commits().get(partition)
        return dict(pair.split("=") for pair in commit.metadata.split()[1:]) if commit else {}

    def committed_when_finished(self, finished, partition=0):
        """The commit whose note shows this much finished: proof that the consumer chose to commit no more."""

        def noted():
            commit = self.commits().get(partition)
            assert commit
            fields = dict(pair.split("=") for pair in commit.metadata.split()[1:])
            assert commit.offset + int(fields.get("h", fields.get("f", 0))) == finished
            return commit

        return eventually(noted, f"a note of {finished} handled").offset

    @staticmethod
    def free_port():
        return free_port("127.0.0.1")

    @staticmethod
    def probe(port, path):
        return _get(port, path)[0]

    @staticmethod
    def metrics(port):
        """By the name without its prefix, followed by the label values."""
        samples = (
            s for family in text_string_to_metric_families(_get(port, "/metrics")[1]) for s in family.samples
        )
        return {
            " ".join([s.name.removeprefix("kafkalistener_consumer_"), *s.labels.values()]): s.value
            for s in samples
        }

    def close(self):
        for process in self.processes:
            process.kill()
            print(f"--- consumer {process.pid}\n{process.log[-6000:]}")
