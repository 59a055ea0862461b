"""The checkout's images. A tag is a hash of the image's inputs, so no build is ever repeated."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tests.sandbox import apt, buildah, oci, stand_ins
from tests.sandbox.cache import digest
from tests.sandbox.layout import CACHE, CHECKOUT


def stock() -> str:
    """The checkout's Dockerfile. Its inputs are the paths that .dockerignore lets through."""
    rules = (CHECKOUT / ".dockerignore").read_text().splitlines()
    inputs = [CHECKOUT / rule[1:] for rule in rules if rule.startswith("!")]
    return _dockerfile("kafkalistener", [CHECKOUT / "Dockerfile", *inputs])


def examples(stock: str) -> dict[str, str]:
    """Each examples/*/Dockerfile, by the variable that carries its reference."""
    references = {}
    for dockerfile in sorted(CHECKOUT.glob("examples/*/Dockerfile")):
        name = dockerfile.parent.name
        inputs = [path for path in dockerfile.parent.iterdir() if path.name != "__pycache__"]
        references[f"EXAMPLE_IMAGE_{name.upper().replace('-', '_')}"] = _dockerfile(name, inputs, stock)
    return references


def pause() -> str:
    """The image that holds each pod's namespaces."""
    dockerfile = 'FROM scratch\nCOPY busybox /\nENTRYPOINT ["/busybox", "sleep", "2147483647"]\n'
    reference = f"localhost/pause:{digest(dockerfile)}"
    if not oci.has(reference):
        with tempfile.TemporaryDirectory(dir=CACHE) as context:
            shutil.copy(next(apt.unpacked().glob("**/bin/busybox")), context)
            Path(context, "Dockerfile").write_text(dockerfile)
            buildah.build(reference, Path(context), {})
    return reference


def fingerprint(directory: Path) -> str:
    """A hash of the files under this directory."""
    files = sorted(file for file in directory.rglob("*") if file.is_file())
    return digest([(str(file.relative_to(directory)), file.read_bytes()) for file in files])


def _dockerfile(name: str, inputs: Iterable[Path], stock: str = "") -> str:
    # Built from a copy, so that an edit during the build cannot end up under the wrong tag.
    with tempfile.TemporaryDirectory(dir=CACHE) as copy:
        context = Path(copy)
        for path in inputs:
            if path.is_dir():
                shutil.copytree(path, context / path.name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(path, context)
        bases = _bases((context / "Dockerfile").read_text(), stock)
        reference = f"localhost/{name}:{digest(fingerprint(context), bases)}"
        if not oci.has(reference):
            buildah.build(reference, context, bases)
    return reference


def _bases(dockerfile: str, stock: str) -> dict[str, str]:
    """A local image for each argument whose name ends in BASE."""
    return {
        argument: stock if default.startswith("kafkalistener:") else stand_ins.image(default)
        for argument, default in re.findall(r"^ARG (\w*BASE)=(\S+)", dockerfile, re.MULTILINE)
    }
