"""Reaches a listener through kubectl itself, so that every flag and way of logging in works as there."""

import json
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from kafkalistener.api import GROUP, PLURAL
from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.api.status import Status

_CHOOSE_THE_CLUSTER = ("--context", "--kubeconfig", "--cluster", "--server")


class PluginError(Exception):
    pass


class Seen(NamedTuple):
    listener: Listener
    status: Status
    metadata: dict[str, Any]


class Kubectl:
    def __init__(self, name: str, flags: Sequence[str]) -> None:
        """Each flag is `--name=value`."""
        self._name = name.rpartition("/")[2]
        self._flags = flags

    def get(self) -> Seen:
        body = json.loads(self._run("get", "--output=json"))
        metadata = body["metadata"]
        try:
            spec, status = Spec.model_validate(body["spec"]), Status.model_validate(body.get("status", {}))
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"]))
            raise PluginError(f"This plugin cannot read the listener's {field}. Upgrade it.") from None
        return Seen(Listener(metadata["namespace"], metadata["name"], spec), status, metadata)

    def annotate(self, annotations: Mapping[str, str | None]) -> None:
        self._run(
            "patch", "--type=merge", f"--patch={json.dumps({'metadata': {'annotations': annotations}})}"
        )

    def scope(self, namespace: str) -> str:
        """The flags that keep a suggested command on this cluster and namespace."""
        chosen = (flag for flag in self._flags if flag.partition("=")[0] in _CHOOSE_THE_CLUSTER)
        return shlex.join(["-n", namespace, *chosen])

    def _run(self, verb: str, *options: str) -> str:
        command = ["kubectl", verb, *self._flags, *options, "--", f"{PLURAL}.{GROUP}", self._name]
        try:
            # Its standard error is the user's, where a login plugin may ask something.
            done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
        except FileNotFoundError:
            raise PluginError("This command needs kubectl on the PATH.") from None
        if done.returncode:
            raise PluginError(f"kubectl could not {verb} the listener {self._name}.")
        return done.stdout
