"""The cache's store of built images, and loading them into the cluster."""

import io
import json
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from tests.sandbox.cache import locked
from tests.sandbox.layout import CACHE, ENTER, STATE
from tests.sandbox.processes import execute

STORE = CACHE / "images"


def has(reference: str) -> bool:
    return reference in _index()


def load(reference: str, name: str | None = None) -> None:
    """Give the cluster the image, sending only the layers that it lacks."""
    name = name or reference
    if name in _ctr("images", "list", "--quiet").split():
        return
    descriptor = _index()[reference] | {"annotations": {"io.containerd.image.name": name}}
    manifest = json.loads((STORE / _blob(descriptor)).read_text())
    present = _ctr("content", "list", "--quiet").split()
    with tempfile.NamedTemporaryFile(dir=STATE) as file:
        with tarfile.open(file.name, "w") as archive:
            archive.add(STORE / "oci-layout", "oci-layout")
            index = json.dumps({"schemaVersion": 2, "manifests": [descriptor]}).encode()
            entry = tarfile.TarInfo("index.json")
            entry.size = len(index)
            archive.addfile(entry, io.BytesIO(index))
            for part in (descriptor, manifest["config"], *manifest["layers"]):
                if part["digest"] not in present:
                    archive.add(STORE / _blob(part), _blob(part))
        _ctr("images", "import", file.name)


def _index() -> dict[str, dict[str, Any]]:
    with locked("images"):
        if not (STORE / "index.json").exists():
            return {}
        manifests = json.loads((STORE / "index.json").read_text())["manifests"]
    return {each.get("annotations", {}).get("org.opencontainers.image.ref.name"): each for each in manifests}


def _blob(descriptor: dict[str, Any]) -> Path:
    return Path("blobs", *descriptor["digest"].split(":"))


def _ctr(*arguments: str) -> str:
    return execute("Loading an image", [ENTER, "ctr", "--namespace=k8s.io", *arguments])
