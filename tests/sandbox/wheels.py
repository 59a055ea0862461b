"""The pinned dependencies as wheels, so that pip can install the project where there is no network."""

import sys
from pathlib import Path

from tests.sandbox.cache import cached
from tests.sandbox.layout import CHECKOUT
from tests.sandbox.processes import execute, say

_RUNTIME = CHECKOUT / "requirements/runtime.txt"
_DEVELOPMENT = CHECKOUT / "requirements/dev.txt"


def directory() -> Path:
    return cached("wheels", (_RUNTIME.read_text(), sys.version_info[:2]), _download)


def _download(target: Path) -> None:
    say("Downloading the project's dependencies as wheels")
    wanted = [f"--requirement={_RUNTIME}", f"--constraint={_DEVELOPMENT}", "hatchling"]
    execute("Downloading wheels", [sys.executable, "-m", "pip", "wheel", f"--wheel-dir={target}", *wanted])
