"""A real, private PostgreSQL server."""

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from tests.sandbox import conda, pins
from tests.sandbox.processes import Service, ends_within, execute, free_port, succeeds

_HOST = "127.0.0.1"
_NOBODY = 65534
_SETTINGS = {"listen_addresses": _HOST, "unix_socket_directories": "", "fsync": "off"}


def prefix() -> Path:
    return conda.prefix("postgres", pins.CONDA_POSTGRES)


class Postgres:
    """Starts on entry and is gone, with its data, on exit or when this process dies."""

    def __init__(self) -> None:
        self._port = free_port(_HOST)
        self._user = _NOBODY if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self.url = f"postgresql://postgres@{_HOST}:{self._port}/postgres"

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="postgres-")))
            data = self._initialise()
            settings = [f"--{key}={value}" for key, value in (_SETTINGS | {"port": self._port}).items()]
            command = [self._program("postgres"), "-D", data, *settings]
            service = Service("PostgreSQL", command, self._directory / "postgres.log", user=self._user)
            stack.callback(_stop, service, service.watchdog("QUIT", self._directory))
            service.wait_until(lambda: succeeds([self._program("pg_isready"), f"--dbname={self.url}"]))
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def query(self, sql: str) -> str:
        """What psql prints: a line for each row, with `|` between the columns."""
        options = ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align"]
        return execute("psql", [self._program("psql"), *options, f"--command={sql}", self.url]).strip()

    def _program(self, name: str) -> str:
        return str(self._directory / "software/bin" / name)

    def _initialise(self) -> str:
        # A copy, because another user cannot reach a cache in root's home.
        conda.clone(prefix(), self._directory / "software")
        self._directory.chmod(0o755)
        data = self._directory / "data"
        data.mkdir()
        if self._user:
            os.chown(data, self._user, self._user)
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        execute("initdb", [self._program("initdb"), *options, data], cwd=data, user=self._user)
        return str(data)


def _stop(service: Service, watchdog: subprocess.Popen[bytes]) -> None:
    service.process.send_signal(signal.SIGQUIT)  # unlike SIGKILL, this takes the backends along
    if not ends_within(service.process, 30):
        service.process.kill()
    watchdog.kill()
    watchdog.communicate()
