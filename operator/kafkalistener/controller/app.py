"""Starts the operator.

kopf only watches. Its timers, daemons and change handlers would put a finalizer or annotations on every
listener, and a listener has to be deletable while the operator is down.
"""

import asyncio
import logging
import time
from typing import Any, cast

import kopf
from aiohttp import ClientError
from kubernetes.aio.config import ConfigException

from kafkalistener import endpoints
from kafkalistener.controller import kube
from kafkalistener.controller.cache import SELECTORS
from kafkalistener.controller.fleet import Fleet
from kafkalistener.controller.metrics import ListenerMetrics
from kafkalistener.controller.tenancy import Tenancy

_LONGEST_SILENCE = 30
log = logging.getLogger(__name__)


class CannotStart(Exception):
    pass


class _Heartbeat:
    """Shows the probes' thread that the event loop turns."""

    def __init__(self) -> None:
        self._beat()

    def _beat(self) -> None:
        self._last = time.monotonic()
        asyncio.get_running_loop().call_later(1, self._beat)

    def is_recent(self) -> bool:
        return time.monotonic() - self._last < _LONGEST_SILENCE


async def run(stock_image: str, port: int, tenancy: Tenancy) -> None:
    try:
        connection = await kube.connect()
    except ConfigException as error:
        raise CannotStart(f"There is no cluster to connect to; set KUBECONFIG. ({error})") from None
    async with connection:
        api = kube.Kube(connection)
        await _check_access(api)
        fleet = Fleet(api, stock_image, tenancy)
        probes = {"/live": _Heartbeat().is_recent, "/ready": fleet.synced.is_set}
        try:
            endpoints.serve(port, ListenerMetrics(fleet.reports), probes)
        except OSError as error:
            raise CannotStart(
                f"Cannot listen on port {port}; choose another with --port. ({error})"
            ) from None
        log.info("Watching every namespace. The stock image is %s", stock_image)
        async with asyncio.TaskGroup() as tasks:
            syncing = tasks.create_task(fleet.keep_in_sync())
            await kopf.operator(
                registry=_registry(fleet), settings=_settings(), clusterwide=True, standalone=True
            )
            syncing.cancel()


async def _check_access(api: kube.Kube) -> None:
    """kopf would wait in silence for a resource that does not exist."""
    try:
        await api.uids(kube.LISTENER, selector="")
    except kube.ApiError as error:
        if error.status == 404:
            raise CannotStart(
                "The cluster has no KafkaListener CRD. Run: kafkalistener crds | kubectl apply -f -"
            ) from None
        raise CannotStart(f"Cannot list KafkaListeners: {error.message}") from None
    except (ClientError, TimeoutError) as error:
        raise CannotStart(f"Cannot reach the API server: {error or 'no answer in time'}") from None


def _registry(fleet: Fleet) -> kopf.OperatorRegistry:
    registry = kopf.OperatorRegistry()

    def watch(kind: kube.Kind) -> None:
        @kopf.on.event(kind.api_version, kind.plural, id=kind.plural, registry=registry)
        async def on_event(event: kopf.RawEvent, **_: Any) -> None:
            fleet.on_event(kind, cast(kube.Body, event["object"]), deleted=event["type"] == "DELETED")

    for kind in SELECTORS:
        watch(kind)
    kopf.on.login(registry=registry)(kopf.login_via_client)
    return registry


def _settings() -> kopf.OperatorSettings:
    logging.getLogger("kopf").setLevel(logging.WARNING)  # It logs a line for every event.
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True  # Which spares the right to watch CRDs and namespaces.
    settings.watching.chunk_size = 100
    settings.queueing.idle_timeout = 0.1  # Each object's worker holds its last body for this long.
    for kind, selector in SELECTORS.items():
        if selector:
            settings.watching.label_selectors[kind.api_version, kind.plural] = selector
    return settings
