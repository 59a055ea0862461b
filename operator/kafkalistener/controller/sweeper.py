"""Checks the watches against a plain listing.

kopf reports neither the end of its first listing, nor what was deleted while a watch was broken, nor a watch
that has died.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence

from kafkalistener.controller.cache import SELECTORS, Cache
from kafkalistener.controller.kube import REQUEST_ERRORS, ApiError, Kind, Kube

_SWEEP_SECONDS = 30
_RETRY_SECONDS = 5
_FIRST_LISTING_TRIES = 60
_Watch = tuple[Kind, str | None]
_Versions = dict[_Watch, dict[str, int]]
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
        raise _dead(next(iter(unseen)))

    async def keep_checking(self) -> None:
        """Raises DeadWatch if a watch owes a change at two listings, and has shown nothing in between."""
        owed: _Versions = {}
        while True:
            self._cache.heard.clear()
            await asyncio.sleep(_SWEEP_SECONDS)
            unseen = await self._sweep()
            heard = self._cache.heard | {(kind, None) for kind, _ in self._cache.heard}
            for watch in (owed.keys() & unseen.keys()) - heard:
                if owed[watch].keys() & unseen[watch].keys():
                    raise _dead(watch)
            owed = unseen

    async def _sweep(self) -> _Versions:
        """Forgets what is gone, and returns what the watches have yet to show."""
        while True:
            listed: _Versions = {}
            try:
                for kind in SELECTORS:
                    known = set(self._cache.versions[kind])
                    for namespace in self._namespaces or (None,):
                        listed[kind, namespace] = await self._list(kind, namespace)
                        known -= listed[kind, namespace].keys()
                    for uid in known:
                        self._forget(kind, uid)
            except REQUEST_ERRORS as error:
                log.warning("Listing failed, and will be retried: %r", error)
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                return self._unseen(listed)

    async def _list(self, kind: Kind, namespace: str | None) -> dict[str, int]:
        try:
            return await self._kube.versions(kind, namespace, SELECTORS[kind])
        except ApiError as error:
            if not (namespace and error.status == 403):
                raise
            return {}  # The namespace has been deleted, and its Role with it.

    def _unseen(self, listed: _Versions) -> _Versions:
        seen = self._cache.versions
        behind = {
            watch: {
                uid: version for uid, version in versions.items() if seen[watch[0]].get(uid, -1) < version
            }
            for watch, versions in listed.items()
        }
        return {watch: versions for watch, versions in behind.items() if versions}


def _dead(watch: _Watch) -> DeadWatch:
    return DeadWatch(f"The watch on {watch[0].plural} no longer delivers changes.")
