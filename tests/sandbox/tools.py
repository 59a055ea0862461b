"""The programs that the cluster needs, and whether this machine can run them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.sandbox import apt, cgroups, conda, pins

UNSHARE = ("unshare", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child")


def why_no_cluster() -> str | None:
    if sys.platform != "linux":
        return f"Containers need Linux, and this is {sys.platform}."
    if os.geteuid() != 0:
        return "Containers need root, and this is a plain user (try sudo)."
    if not shutil.which("apt-get"):
        return "The container runtime comes from Debian's or Ubuntu's packages, and there is no apt-get here."
    probe = subprocess.run([*UNSHARE, "--net", "--uts", "--cgroup", "true"], capture_output=True, text=True)
    if probe.returncode:
        return f"Containers need namespaces, which this machine refuses ({probe.stderr.strip()})."
    if not cgroups.writable():
        return "Containers need cgroups, which are missing or read-only here."
    return None


def prefix() -> Path:
    return conda.prefix("cluster", pins.CONDA_CLUSTER)


def _helm_3() -> Path:
    return conda.prefix("helm3", pins.CONDA_HELM_3) / "bin/helm"


def search_path() -> str:
    """A PATH for the sandbox's own processes, downloading what the cache lacks."""
    debs = apt.unpacked()
    _helm_3()
    return f"{prefix()}/bin:{debs}/usr/bin:{debs}/usr/sbin:/usr/sbin:/usr/bin:/sbin:/bin"


def link_clients(directory: Path) -> None:
    """Offer just these to commands, since the rest would shadow the machine's own programs."""
    directory.mkdir()
    (directory / "helm3").symlink_to(_helm_3())
    for name in ("kubectl", "helm", "promtool", "ctr"):
        (directory / name).symlink_to(shutil.which(name, path=search_path()) or name)
