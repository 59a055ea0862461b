"""Starting, finding and stopping the checkout's sandbox.

The supervisor holds a lock on this package's directory for as long as it lives. That lock, not a file that
could be stale, says whether a sandbox is up.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from tests.sandbox import apt, environment, java, postgres, release, supervisor, tools
from tests.sandbox.layout import CHECKOUT, ENVIRONMENT, LOGS, STATE, SUPERVISOR_PID
from tests.sandbox.processes import SandboxError, ends_within, module, say


@contextlib.contextmanager
def _lock() -> Iterator[int | None]:
    """The locked descriptor, or None while a sandbox is starting or up."""
    descriptor = os.open(Path(__file__).parent, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            acquired = True
        except BlockingIOError:
            acquired = False
        if STATE.exists() and not os.access(STATE, os.W_OK):
            raise SandboxError("This checkout's sandbox belongs to another user. Try sudo.")
        yield descriptor if acquired else None
    finally:
        os.close(descriptor)


def is_up() -> bool:
    with _lock() as lock:
        return lock is None


def reload(*, examples: bool) -> None:
    if not ENVIRONMENT.exists():
        raise SandboxError("The sandbox is still starting.")
    if environment.NO_CLUSTER not in environment.read():
        release.refresh(examples=examples)


@contextlib.contextmanager
def started(no_cluster: str | None, *, stay: bool, examples: bool) -> Iterator[None]:
    """Start a sandbox, of Kafka alone if given a reason. Unless it is to stay, it ends with the block."""
    with contextlib.ExitStack() as stack:
        with _lock() as lock:
            if lock is None:
                raise SandboxError("Another command has just started this checkout's sandbox.")
            if not no_cluster:
                apt.install()
                tools.search_path()
            java.kafka_command()
            postgres.prefix()  # nothing can be downloaded from inside
            say("Starting Kafka" if no_cluster else "Starting Kafka, Kubernetes and Prometheus")
            supervisor.clean_up()
            LOGS.mkdir(parents=True)
            log = stack.enter_context((LOGS / "sandbox.log").open("a"))
            progress = stack.enter_context((LOGS / "sandbox.log").open())
            process = subprocess.Popen(
                [*module("supervisor"), no_cluster or ""],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                cwd=CHECKOUT,
                pass_fds=[lock],
                start_new_session=True,
            )
        try:
            references = None if no_cluster else release.build(examples=examples)
            _wait_until_ready(process, progress)
            if references:
                release.deploy(references)
            say("Ready")
            yield
        except BaseException:
            _stop(process, progress)
            raise
        if stay:
            assert process.stdin
            process.stdin.write(b".")
            process.stdin.close()
        else:
            _stop(process, progress)


def _wait_until_ready(process: subprocess.Popen[bytes], progress: TextIO) -> None:
    while True:
        ready = ENVIRONMENT.exists()
        ended = ends_within(process, 0.1)
        for line in progress.read().splitlines():
            say(line)
        if ended:
            raise SandboxError("The sandbox did not start.")
        if ready:
            return


def _stop(process: subprocess.Popen[bytes], progress: TextIO) -> None:
    assert process.stdin
    process.stdin.close()
    process.wait()
    if complaints := progress.read().rstrip():
        say(complaints)
    say("Stopped")


def down() -> None:
    deadline = time.monotonic() + 60
    signalled = False
    while True:
        with _lock() as lock:
            if lock is not None:
                supervisor.clean_up()  # after a supervisor that was killed outright
                say("Stopped" if signalled else "No sandbox is up")
                return
        if not signalled:
            with contextlib.suppress(FileNotFoundError, ValueError, ProcessLookupError):
                os.kill(int(SUPERVISOR_PID.read_text()), signal.SIGTERM)
                signalled = True
        if time.monotonic() > deadline:
            raise SandboxError("The sandbox did not stop within 60 s.")
        time.sleep(0.1)
