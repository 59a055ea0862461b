"""The two places where the demo can run its manifest: on the cluster, or as one local process."""

import contextlib
import json
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kafkalistener.api.resolve import Listener
from tests.support import eventually, unique
from tests.support.kafka import Kafka


class DemoFailed(Exception):
    pass


@dataclass(frozen=True)
class Size:
    wanted: int
    ready: int


def _announce(command: list[str]) -> None:
    print(f"\n$ {shlex.join(command)}", flush=True)


class OnCluster:
    unit = "pods"
    scales = True
    records = 9000

    def __init__(self, manifest: Path, listener: Listener) -> None:
        self._manifest = manifest
        self._name = listener.name
        self._namespace = unique("demo")
        self.group = f"{self._namespace}.{self._name}"

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._kubectl("create", "namespace", self._namespace)
        try:
            self._show("apply", "-f", str(self._manifest))
            self._show("wait", "--for=condition=Ready", f"kl/{self._name}", "--timeout=120s")
            self._show("get", "kl")
            yield
        except DemoFailed:
            self._show("describe", "kl", self._name)
            raise
        finally:
            self._kubectl("delete", "kl", "--all", "--cascade=foreground", "--timeout=60s")
            self._kubectl("delete", "namespace", self._namespace, "--wait=false")

    def size(self) -> Size:
        deployment = self._get("deployment")
        return Size(deployment["spec"]["replicas"], deployment["status"].get("readyReplicas", 0))

    def report(self) -> None:
        print("\nThe operator's reasons, from the listener's status:")
        for step in self._get("kl")["status"].get("scaleSteps", ()):
            print(f"  {step['fromReplicas']} -> {step['toReplicas']} pods: {step['reason']}")

    def _get(self, kind: str) -> Any:
        return json.loads(self._kubectl("get", kind, self._name, "--output=json"))

    def _show(self, *arguments: str) -> None:
        _announce(["kubectl", *arguments])
        print(self._kubectl(*arguments), end="", flush=True)

    def _kubectl(self, *arguments: str) -> str:
        command = ["kubectl", f"--namespace={self._namespace}", *arguments]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise DemoFailed(f"`{shlex.join(command)}` failed: {result.stderr.strip()}")
        return result.stdout


class OnThisMachine:
    unit = "processes"
    scales = False
    records = 1200

    def __init__(self, manifest: Path, listener: Listener, kafka: Kafka) -> None:
        self._kafka = kafka
        self._command = ["kafkalistener", "run", str(manifest), "--join"]
        self._command += ["--bootstrap-servers", kafka.bootstrap]
        self.group = f"{listener.namespace}.{listener.name}"

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        _announce(self._command)
        with subprocess.Popen(self._command) as self._process:
            try:
                eventually(lambda: self.size().ready, "the consumer joins its group")
                yield
            finally:
                self._process.terminate()

    def size(self) -> Size:
        if self._process.poll() is not None:
            raise DemoFailed(f"`kafkalistener run` exited with code {self._process.returncode}.")
        return Size(1, len(self._kafka.members(self.group)))

    def report(self) -> None:
        print("\nOn Kubernetes the operator would have added pods while the lag rose.")
