"""Builds Dockerfiles with buildah. An image's tag is a hash of its inputs, so no build is ever repeated."""

import ast
import resource
import shutil
import ssl
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from tests.sandbox import apt, java, oci, pins, tools
from tests.sandbox.cache import digest, locked
from tests.sandbox.layout import CACHE, CHECKOUT
from tests.sandbox.mounts import isolated
from tests.sandbox.processes import execute, say

_PIP_SETTINGS = ("index-url", "extra-index-url", "trusted-host", "proxy", "cert")


def stock() -> str:
    """The checkout's Dockerfile. Its inputs are the paths that .dockerignore lets through."""
    rules = (CHECKOUT / ".dockerignore").read_text().splitlines()
    inputs = [CHECKOUT / rule[1:] for rule in rules if rule.startswith("!")]
    return _dockerfile("kafkalistener", [CHECKOUT / "Dockerfile", *inputs], _base())


def examples(stock: str) -> dict[str, str]:
    """Each examples/*/Dockerfile, by the variable that carries its reference."""
    references = {}
    for dockerfile in sorted(CHECKOUT.glob("examples/*/Dockerfile")):
        name = dockerfile.parent.name
        # One that does not need the stock image is not built again each time that changes.
        base = stock if "BASE=kafkalistener" in dockerfile.read_text() else _base()
        inputs = [path for path in dockerfile.parent.iterdir() if path.name != "__pycache__"]
        references[f"EXAMPLE_IMAGE_{name.upper().replace('-', '_')}"] = _dockerfile(name, inputs, base)
    return references


def pause() -> str:
    """The image that holds each pod's namespaces."""
    dockerfile = 'FROM scratch\nCOPY busybox /\nENTRYPOINT ["/busybox", "sleep", "2147483647"]\n'
    reference = f"localhost/pause:{digest(dockerfile)}"
    if not oci.has(reference):
        with tempfile.TemporaryDirectory(dir=CACHE) as context:
            shutil.copy(next(apt.unpacked().glob("**/bin/busybox")), context)
            Path(context, "Dockerfile").write_text(dockerfile)
            _build(reference, Path(context), {})
    return reference


def fingerprint(directory: Path) -> str:
    """A hash of the files under this directory."""
    files = sorted(file for file in directory.rglob("*") if file.is_file())
    return digest([(str(file.relative_to(directory)), file.read_bytes()) for file in files])


def _dockerfile(name: str, inputs: Iterable[Path], base: str) -> str:
    # Built from a copy, so that an edit during the build cannot end up under the wrong tag.
    with tempfile.TemporaryDirectory(dir=CACHE) as copy:
        context = Path(copy)
        for path in inputs:
            if path.is_dir():
                shutil.copytree(path, context / path.name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(path, context)
        reference = f"localhost/{name}:{digest(fingerprint(context), base)}"
        if not oci.has(reference):
            _build(reference, context, {"BASE": base})
    return reference


def _base() -> str:
    """Debian with Python, standing in for the official Python image so that no image registry is needed."""
    reference = f"localhost/python:{digest(pins.BASE_SUITE, pins.BASE_PACKAGES)}"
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
        _build(reference, Path(context), {})
    return reference


def _build(reference: str, context: Path, arguments: Mapping[str, str]) -> None:
    say(f"Building {reference}")
    with locked("images"), tempfile.TemporaryDirectory(dir=CACHE) as name:
        scratch = Path(name)
        policy = scratch / "policy.json"
        policy.write_text('{"default": [{"type": "insecureAcceptAnything"}]}')  # local images are unsigned
        # Builds use the machine's network, but buildah insists on finding netavark.
        config = scratch / "containers.conf"
        config.write_text(f'[engine]\nhelper_binaries_dir = ["{tools.prefix()}/lib/podman"]\n')
        env = {"PATH": tools.search_path(), "TMPDIR": name, "CONTAINERS_CONF": str(config)}

        def buildah(verb: str, *rest: str | Path) -> None:
            storage = [f"--root={CACHE / 'buildah'}", "--runroot=/run/buildah", "--storage-driver=overlay"]
            command = ["buildah", *storage, verb, f"--signature-policy={policy}", *rest]
            execute(f"Building {reference}", isolated(command), env=env)

        buildah(
            "build",
            "--isolation=chroot",
            "--layers",
            "--pull=never",
            f"--tag={reference}",
            # Its default is to raise these, which root in a container may not do.
            "--ulimit=nofile={}:{}".format(*resource.getrlimit(resource.RLIMIT_NOFILE)),
            "--ulimit=nproc={}:{}".format(*resource.getrlimit(resource.RLIMIT_NPROC)),
            *_pip_volumes(scratch),
            *(_maven_options(scratch) if (context / "pom.xml").exists() else ()),
            *(f"--build-arg={key}={value}" for key, value in arguments.items()),
            context,
        )
        buildah("push", "--disable-compression", reference, f"oci:{oci.STORE}:{reference}")


def _maven_options(scratch: Path) -> list[str]:
    """Lend the build this machine's trusted roots, in the form that Java reads."""
    store, lent = scratch / "trust.jks", "/run/trust.jks"
    store.write_bytes(java.trust_store())
    return [f"--volume={store}:{lent}:ro", f"--build-arg=MAVEN_OPTS={java.maven_options(lent)}"]


def _pip_volumes(scratch: Path) -> list[str]:
    """Lend the build this machine's package index and trusted roots. Neither ends up in the image."""
    listing = execute("Reading pip's settings", [sys.executable, "-m", "pip", "config", "list"])
    found = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    settings = {
        key: ast.literal_eval(found[f"{section}.{key}"]).strip().replace("\n", " ")
        for section in ("global", "install", ":env:")
        for key in _PIP_SETTINGS
        if f"{section}.{key}" in found
    }
    roots = (
        settings.get("cert") or ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt"
    )
    settings["cert"] = "/run/roots.pem"
    config = scratch / "pip.conf"
    config.write_text("[global]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))
    config.chmod(0o644)
    return [f"--volume={config}:/etc/pip.conf:ro", f"--volume={roots}:{settings['cert']}:ro"]
