"""The download cache, shared by every checkout of one user."""

import contextlib
import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.sandbox.layout import CACHE
from tests.sandbox.processes import say


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


@contextlib.contextmanager
def locked(name: str, *, waiting_for: str | None = None) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if waiting_for:
                say(f"Waiting for {waiting_for}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, key: object, fill: Callable[[Path], None]) -> Path:
    """The directory that `fill` made for this key. It is filled in place: conda prefixes cannot be moved."""
    directory = CACHE / f"{name}-{digest(key)}"
    complete = directory / ".complete"
    with locked(name):
        if not complete.exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            try:
                fill(directory)
            except BaseException:
                shutil.rmtree(directory, ignore_errors=True)
                raise
            complete.touch()
    return directory
