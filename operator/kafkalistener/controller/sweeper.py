"""Checks the watches against a plain listing.

kopf reports neither the end of its first listing, nor what was deleted while a watch was broken, nor a watch
that has died.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence

from kafkalistener.controller.cache import SELECTORS, Cache
from kafkalistener.controller.kube import REQUEST_ERRORS, Kind, Kube

_SWEEP_SECONDS = 30
_RETRY_SECONDS = 5
_FIRST_LISTING_TRIES = 60
_Versions = dict[Kind, dict[str, int]]
log = logging.getLogger(__name__)


class DeadWatch(Exception):
    pass


class Sweeper:
    def __init__(
        self, kube: Kube, namespaces: Sequence[str], cache: Cache, forget: Callable[[Kind, str], None]
    ) -> None:
        self._kube = kube
        self._namespaces = namespaces
        self._cache = cache
        self._forget = forget

    async def await_first_listing(self) -> None:
        """Returns once the watches have shown all that existed at the start."""
        for _ in range(_FIRST_LISTING_TRIES):
            unseen = await self._sweep()
            # The wait is bounded because an object may be deleted before its watch starts.
            for _ in range(_RETRY_SECONDS * 10):
                if not (unseen := self._unseen(unseen)):
                    return
                await asyncio.sleep(0.1)
        raise _dead(unseen)

    async def keep_checking(self) -> None:
        """Raises DeadWatch if a change that one listing shows has not arrived by the next."""
        owed: _Versions = {}
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            unseen = await self._sweep()
            overdue = self._unseen(owed)
            if missed := {
                kind: each for kind, each in overdue.items() if each.keys() & unseen.get(kind, {}).keys()
            }:
                raise _dead(missed)
            owed = unseen

    async def _sweep(self) -> _Versions:
        """Forgets what is gone, and returns what the watches have yet to show."""
        while True:
            try:
                return self._unseen({kind: await self._list(kind) for kind in SELECTORS})
            except REQUEST_ERRORS as error:
                log.warning("Listing failed, and will be retried: %r", error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _list(self, kind: Kind) -> dict[str, int]:
        known = set(self._cache.versions[kind])
        listed: dict[str, int] = {}
        for namespace in self._namespaces or (None,):
            listed |= await self._kube.versions(kind, namespace, SELECTORS[kind])
        for uid in known - listed.keys():
            self._forget(kind, uid)
        return listed

    def _unseen(self, listed: _Versions) -> _Versions:
        seen = self._cache.versions
        behind = {
            kind: {uid: version for uid, version in versions.items() if seen[kind].get(uid, -1) < version}
            for kind, versions in listed.items()
        }
        return {kind: versions for kind, versions in behind.items() if versions}


def _dead(unseen: _Versions) -> DeadWatch:
    return DeadWatch(f"The watch on {', '.join(kind.plural for kind in unseen)} no longer delivers changes.")
