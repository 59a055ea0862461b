"""Installs the peers into the cache, each apart from the project's own dependencies."""

import shutil
import sys
from pathlib import Path

from tests.sandbox import conda, java
from tests.sandbox.cache import cached
from tests.sandbox.processes import execute, say

CONTENDERS = Path(__file__).parents[1] / "contenders"
# Quix Streams needs a confluent-kafka that has no build for Python 3.15.
_OLDER_PYTHON = {"quix": "python ==3.14.8"}


def python_peer(name):
    """The command that runs it."""
    pins = CONTENDERS / "requirements" / f"{name}.txt"
    older = _OLDER_PYTHON.get(name)

    def install(directory):
        say(f"Installing {name}")
        python = conda.prefix("python", [older]) / "bin/python" if older else sys.executable
        execute(f"Making a venv for {name}", [python, "-m", "venv", directory])
        execute(f"Installing {name}", [directory / "bin/pip", "install", "--requirement", pins])

    directory = cached(name, (older or sys.version, pins.read_text()), install)
    return [directory / "bin/python", CONTENDERS / f"with_{name}.py"]


def spring():
    """The command that runs it."""
    source = CONTENDERS / "spring"

    def build(directory):
        say("Building the Spring Boot contender")
        shutil.copytree(source, directory, dirs_exist_ok=True)
        java.maven("Building the Spring Boot contender", directory, directory, "compile")

    directory = cached("spring", [each.read_text() for each in sorted(source.rglob("*.*"))], build)
    return [
        *java.command(),
        "-Xmx256m",
        "-cp",
        f"{directory}/target/classes:{directory}/*",
        "bench.Contender",
    ]


if __name__ == "__main__":
    # Before the benchmark, since nothing can be downloaded from inside a sandbox that has a cluster.
    for pins in CONTENDERS.glob("requirements/*.txt"):
        python_peer(pins.stem)
    spring()
