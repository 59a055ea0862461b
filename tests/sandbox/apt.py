"""Programs from the distribution. Those that come with a service are only unpacked, into the cache."""

import platform
import subprocess
from pathlib import Path

from tests.sandbox import pins
from tests.sandbox.cache import cached
from tests.sandbox.processes import execute, say


def install() -> None:
    missing = [package for package in pins.APT_INSTALLED if not _is_installed(package)]
    if not missing:
        return
    say(f"Installing system packages with apt-get, and what they depend on: {', '.join(missing)}")
    execute("apt-get update", ["apt-get", "update"])
    execute(
        "apt-get install",
        ["apt-get", "install", "--yes", "--no-install-recommends", "-oDPkg::Lock::Timeout=120", *missing],
        env={"DEBIAN_FRONTEND": "noninteractive"},
        interruptible=False,  # a killed dpkg leaves the machine half configured
    )


def unpacked() -> Path:
    release = platform.freedesktop_os_release().get("VERSION_CODENAME")
    return cached("debs", (pins.APT_UNPACKED, release), _unpack)


def _is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, text=True).stdout == "installed"


def _unpack(directory: Path) -> None:
    say(f"Unpacking system packages into the cache, without installing them: {', '.join(pins.APT_UNPACKED)}")
    execute("apt-get update", ["apt-get", "update"])
    _download(directory, *pins.APT_UNPACKED)
    if not (directory / "usr/bin/promtool").exists():
        _download(directory, "promtool")  # newer releases package it apart from prometheus


def _download(directory: Path, *packages: str) -> None:
    execute("apt-get download", ["apt-get", "download", *packages], cwd=directory)
    for archive in directory.glob("*.deb"):
        execute(f"Unpacking {archive.name}", ["dpkg", "--extract", archive, directory])
        archive.unlink()
