"""Builds one image with buildah, into the cache's store."""

import ast
import resource
import ssl
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tests.sandbox import java, oci, tools
from tests.sandbox.cache import locked
from tests.sandbox.layout import CACHE
from tests.sandbox.mounts import isolated
from tests.sandbox.processes import execute, say

_PIP_SETTINGS = ("index-url", "extra-index-url", "trusted-host", "proxy", "cert")


def build(reference: str, context: Path, arguments: Mapping[str, str]) -> None:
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
        quickly = ("--compression-format=zstd", "--compression-level=1")  # It will not store plain layers.
        buildah("push", *quickly, reference, f"oci:{oci.STORE}:{reference}")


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
