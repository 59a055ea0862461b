"""One cgroup per hierarchy that holds everything the cluster creates, so that all of it can be removed."""

import errno
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.sandbox.cache import digest
from tests.sandbox.layout import CHECKOUT, STATE
from tests.sandbox.processes import SandboxError

_TOP = Path("/sys/fs/cgroup")
_RECORD = STATE / "cgroups"


@dataclass(frozen=True)
class _Hierarchy:
    mount: Path
    kind: str
    options: str

    def parent(self) -> Path:
        """Where our cgroup goes: under the caller's, so that the caller's limits hold."""
        if self.mount == _TOP:
            return _TOP  # cgroup v2 gives no controllers to the children of a cgroup that has processes
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            names = set(controllers.split(","))
            if names <= set(self.options.split(",")) or (self.kind == "cgroup2" and not controllers):
                own = self.mount / path.lstrip("/")
                # A container's mount may already start at its own cgroup.
                return own if own.is_dir() else self.mount
        return self.mount


def _hierarchies() -> list[_Hierarchy]:
    mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
    return [
        _Hierarchy(Path(mount), kind, options)
        for _, mount, kind, options, *_ in mounts
        if kind in ("cgroup", "cgroup2") and Path(mount).is_relative_to(_TOP)
    ]


def writable() -> bool:
    hierarchies = _hierarchies()
    return bool(hierarchies) and all(os.access(each.parent(), os.W_OK) for each in hierarchies)


def _is_v2() -> bool:
    return (_TOP / "cgroup.controllers").exists()


def _delegate_controllers() -> None:
    wanted = {"cpu", "cpuset", "io", "memory", "pids"} & set(
        (_TOP / "cgroup.controllers").read_text().split()
    )
    try:
        (_TOP / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in wanted))
    except OSError as error:
        raise SandboxError(f"Cannot enable the cgroup controllers in {_TOP}: {error}") from error


def create() -> None:
    groups = [each.parent() / f"kafkalistener-{digest(CHECKOUT)}" for each in _hierarchies()]
    _RECORD.write_text("".join(f"{group}\n" for group in groups))
    if _is_v2():
        _delegate_controllers()
    for group in groups:
        group.mkdir(exist_ok=True)
        if (group / "cpuset.mem_exclusive").exists():  # a v1 cpuset starts with no CPUs and no memory
            for name in ("cpuset.cpus", "cpuset.mems"):
                (group / name).write_text((group.parent / name).read_text())


def _recorded() -> list[Path]:
    return [Path(line) for line in _RECORD.read_text().splitlines()] if _RECORD.exists() else []


def join() -> None:
    for group in _recorded():
        (group / "cgroup.procs").write_text("0")


def remount() -> None:
    """In a new cgroup namespace, make our cgroups the only ones in sight."""
    for each in _hierarchies():
        options = ",".join(o for o in each.options.split(",") if not o.startswith("release_agent="))
        subprocess.run(["umount", each.mount], check=True)
        subprocess.run(["mount", "-t", each.kind, "-o", options, each.kind, each.mount], check=True)
    # As on a real node, the services together weigh as much as the pods, however many threads they run.
    cpu = (each.mount for each in _hierarchies() if "cpu" in each.options.split(","))
    services = next(cpu, _TOP) / "node"
    services.mkdir()
    (services / "cgroup.procs").write_text("0")
    if _is_v2():
        _delegate_controllers()


def remove() -> None:
    """Remove our cgroups, waiting for the killed processes in them to be gone."""
    deadline = time.monotonic() + 30
    for group in _recorded():
        for directory, _, _ in os.walk(group, topdown=False):
            while not _removed(Path(directory)):
                if time.monotonic() > deadline:
                    raise SandboxError(f"The cgroup {directory} still holds processes.")
                time.sleep(0.05)


def _removed(directory: Path) -> bool:
    try:
        directory.rmdir()
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        return False
    return True
