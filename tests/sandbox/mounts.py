"""Private copies of the system directories that container tools write to, whatever they are told.

Run as a program, in a mount namespace of its own, it sets these up and then becomes the given command.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.sandbox.processes import Command, module
from tests.sandbox.tools import UNSHARE

_RESOLV_CONF = Path("/etc/resolv.conf")
_TOOL_DIRECTORIES = {"cni", "containerd", "containers", "kubelet"}


def isolated(command: Command) -> Command:
    """`command`, such that its mounts and children end with it, and it ends with this process."""
    return ["setpriv", "--pdeathsig=KILL", *UNSHARE, *module("mounts"), *command]


def mount(*arguments: str | Path) -> None:
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)


def cover_with_memory(directory: Path) -> None:
    mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", directory)


def cover_file(path: Path, text: str) -> None:
    if not path.exists():  # a link into the /run that is now hidden
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        path.resolve().touch()
    descriptor, copy = tempfile.mkstemp(dir="/run")
    with os.fdopen(descriptor, "w") as file:
        file.write(text)
    Path(copy).chmod(0o644)
    mount("--bind", copy, path)


def cover_system_directories() -> None:
    resolvers = _RESOLV_CONF.read_text()
    cover_with_memory(Path("/run"))
    cover_file(_RESOLV_CONF, resolvers)
    cover_with_memory(Path("/var/log"))
    # The rest of /var/lib stays in reach: a home directory may be there.
    real, lib = Path("/run/var-lib"), Path("/var/lib")
    real.mkdir()
    mount("--rbind", lib, real)
    cover_with_memory(lib)
    for entry in real.iterdir():
        if entry.name not in _TOOL_DIRECTORIES:
            (lib / entry.name).symlink_to(entry)


if __name__ == "__main__":
    cover_system_directories()
    os.execvp(sys.argv[1], sys.argv[1:])
