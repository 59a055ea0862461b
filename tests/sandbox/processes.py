"""Running programs so that a failure names the part and shows its last words, and an interrupt ends them."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tests.sandbox.layout import CHECKOUT

Command = Sequence[str | Path]

_STARTED = time.monotonic()


class SandboxError(Exception):
    """A failure whose message is all that the user needs."""


def say(message: str) -> None:
    print(f"[sandbox {time.monotonic() - _STARTED:3.0f}s] {message}", file=sys.stderr, flush=True)


def tail(text: str, lines: int = 25) -> str:
    return "\n".join(f"    {line[:400]}" for line in text.splitlines()[-lines:])


def module(name: str) -> list[str]:
    """The command that runs one of this package's modules, given the checkout as working directory."""
    return [sys.executable, "-m", f"tests.sandbox.{name}"]


def _as(user: int | None) -> dict[str, Any]:
    return {} if user is None else {"user": user, "group": user, "extra_groups": []}


def execute(
    part: str,
    command: Command,
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path = CHECKOUT,
    user: int | None = None,
    interruptible: bool = True,
) -> str:
    """Run a program to its end and return its output."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env={**os.environ, **(env or {})},
            cwd=cwd,
            start_new_session=True,
            **_as(user),
        )
        try:
            while not ends_within(process, 15):
                say(f"  still busy: {part}")
        finally:
            if interruptible and process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        text = output.read()
    if process.returncode:
        raise SandboxError(f"{part} failed with exit code {process.returncode}:\n{tail(text)}")
    return text


def succeeds(command: Command) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def free_port(host: str, besides: int | None = None) -> int:
    """A port below the ephemeral range, so that no client socket takes it while its server is down."""
    for port in random.SystemRandom().sample(range(20000, 32000), 100):
        with socket.socket() as probe:
            try:
                probe.bind((host, port))
            except OSError as error:
                refusal = error
                continue
        if port != besides:
            return port
    raise refusal


class Service:
    """A long-running program and its log."""

    def __init__(self, name: str, command: Command, log: Path, *, user: int | None = None) -> None:
        self.name = name
        self._log = log
        with log.open("ab") as output:
            self._log_start = output.tell()
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **_as(user),
            )

    def output(self) -> str:
        return self._log.read_bytes()[self._log_start :].decode(errors="replace")

    def failure(self, what: str) -> SandboxError:
        return SandboxError(f"{self.name} {what}. Its log ends:\n{tail(self.output())}")

    def watchdog(self, signal_name: str, directory: Path) -> subprocess.Popen[bytes]:
        """A process that signals the service and removes its directory if this process dies first."""
        # Its input closes when this process dies, however that happens and on any system.
        script = 'read _; kill -s "$0" "$1"; rm -rf "$2"'
        return subprocess.Popen(
            ["sh", "-c", script, signal_name, str(self.process.pid), directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait_until(self, ready: Callable[[], bool], needs: Sequence[Service] = ()) -> None:
        """Wait for `ready`, giving up as soon as this service or one that it needs has exited."""
        patience = 120
        deadline = time.monotonic() + patience
        while not ready():
            for service in (*needs, self):
                if service.process.poll() is not None:
                    raise service.failure(f"exited with code {service.process.returncode}")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {patience} s")
            time.sleep(0.2)


def exit_on_signals() -> None:
    """Turn SIGTERM and SIGHUP into SystemExit, so that `finally` blocks run."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
