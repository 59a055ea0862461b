"""Debian with a language from conda-forge, in place of its official image, so that no registry is needed."""

import shutil
import tempfile
from pathlib import Path

from tests.sandbox import buildah, conda, java, oci, pins, tools
from tests.sandbox.cache import digest
from tests.sandbox.layout import CACHE
from tests.sandbox.mounts import isolated
from tests.sandbox.processes import SandboxError, execute, say

# The official Python image has no bytecode either. The rest would only slow the loading of images.
_LEFT_OUT = (
    "lib/python*/**/__pycache__",
    "include",
    "share",
    "lib/jvm/lib/src.zip",
    "lib/jvm/lib/server/classes_*",
)


def image(official: str) -> str:
    match official:
        case "python:3.15-slim":
            return _with_prefix("python", conda.prefix("python", pins.CONDA_PYTHON))
        case "node:26-slim":
            return _with_prefix("node", conda.prefix("node", pins.CONDA_NODE))
        case "eclipse-temurin:25-jre":
            return _with_prefix("java", java.prefix())
        case "maven:3.10-eclipse-temurin-25":
            return _with_maven(_with_prefix("java", java.prefix()))
    raise SandboxError(f"Nothing stands in for the image {official}. Add it to {__file__}.")


def _with_prefix(name: str, prefix: Path) -> str:
    base = _debian()
    reference = f"localhost/{name}:{digest(base, prefix.name, _LEFT_OUT)}"
    if not oci.has(reference):
        with tempfile.TemporaryDirectory(dir=CACHE) as context:
            local = Path(context, "local")
            conda.clone(prefix, local, runs_at="/usr/local")
            execute("Trimming an image", ["rm", "-rf", *(*local.glob(each) for each in _LEFT_OUT)])
            Path(context, "Dockerfile").write_text(f"FROM {base}\nCOPY local /usr/local\n")
            buildah.build(reference, Path(context), {})
    return reference


def _with_maven(base: str) -> str:
    reference = f"localhost/maven:{digest(base, pins.MAVEN)}"
    if not oci.has(reference):
        with tempfile.TemporaryDirectory(dir=CACHE) as context:
            shutil.copytree(java.maven_home(), Path(context, "maven"))
            Path(context, "Dockerfile").write_text(
                f"FROM {base}\nCOPY maven /opt/maven\n"
                "ENV PATH=/opt/maven/bin:$PATH JAVA_HOME=/usr/local/lib/jvm\n"
            )
            buildah.build(reference, Path(context), {})
    return reference


def _debian() -> str:
    reference = f"localhost/debian:{digest(pins.BASE_SUITE, pins.BASE_PACKAGES)}"
    if oci.has(reference):
        return reference
    say(f"Making a Debian {pins.BASE_SUITE} base image with mmdebstrap")
    with tempfile.TemporaryDirectory(dir=CACHE) as context:
        command = [
            "mmdebstrap",
            "--variant=essential",
            f"--include={','.join(pins.BASE_PACKAGES)}",
            *(f"--dpkgopt=path-exclude=/usr/share/{each}/*" for each in ("doc", "info", "locale", "man")),
            pins.BASE_SUITE,
            f"{context}/root.tar",
        ]
        # In the private /run, so that an interrupted run leaves no half-made tree.
        execute(
            "Making the base image", isolated(command), env={"TMPDIR": "/run", "PATH": tools.search_path()}
        )
        Path(context, "Dockerfile").write_text(
            "FROM scratch\nADD root.tar /\n"
            "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8\n"
        )
        buildah.build(reference, Path(context), {})
    return reference
