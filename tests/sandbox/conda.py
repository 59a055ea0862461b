"""Programs from conda-forge, installed into the cache with no conda on the machine."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

lazy import rattler

from tests.sandbox.cache import cached
from tests.sandbox.layout import CACHE
from tests.sandbox.processes import SandboxError, say

_PACKAGES = CACHE / "conda" / "packages"


def prefix(name: str, specs: Sequence[str]) -> Path:
    def fill(directory: Path) -> None:
        say(f"Downloading from conda-forge into {CACHE}: {', '.join(specs)}")
        try:
            asyncio.run(_install(specs, directory))
        except Exception as error:  # rattler's errors share no base class
            raise SandboxError(f"Installing the {name} tools from conda-forge failed: {error}") from error

    return cached(name, specs, fill)


def clone(source: Path, target: Path, *, runs_at: str | None = None) -> None:
    """Install a prefix's packages again elsewhere, with no network. A plain copy would keep the old paths."""
    records = [rattler.PrefixRecord.from_path(path) for path in source.glob("conda-meta/*.json")]
    asyncio.run(
        rattler.install(
            [*records], target, cache_dir=_PACKAGES, show_progress=False, alternative_target_prefix=runs_at
        )
    )


async def _install(specs: Sequence[str], directory: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=CACHE / "conda" / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, directory, cache_dir=_PACKAGES)
