"""Starts the operator.

kopf only watches. Its timers, daemons and change handlers would put a finalizer or annotations on every
listener, and a listener has to be deletable while the operator is down.
"""

import asyncio
import logging
import os
import signal
import socket
import threading
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import Any, cast

import kopf
from aiohttp import ClientError
from kubernetes.aio.client import ApiClient
from kubernetes.aio.config import ConfigException
from prometheus_client import REGISTRY

from kafkalistener import endpoints
from kafkalistener.controller import kube
from kafkalistener.controller.cache import SELECTORS
from kafkalistener.controller.fleet import Fleet
from kafkalistener.controller.lease import Lease, LeaseLost
from kafkalistener.controller.metrics import ListenerMetrics
from kafkalistener.controller.sweeper import DeadWatch
from kafkalistener.controller.tenancy import Tenancy
from kafkalistener.controller.vitals import Vitals
from kafkalistener.memory import collect_less_often

_TIDY_SECONDS = 1
_EXIT_SECONDS = 7
log = logging.getLogger(__name__)


class CannotRun(Exception):
    pass


async def run(stock_image: str, port: int, tenancy: Tenancy, lease_name: tuple[str, str] | None) -> None:
    """Returns when it is told to stop. `lease_name` is a namespace and a name."""
    collect_less_often()
    stop = asyncio.Event()
    _stop_on_signals(stop)
    async with AsyncExitStack() as stack:
        lease = None
        if lease_name:  # With connections of its own, a renewal never queues behind the listeners' requests.
            lease = Lease(kube.Kube(await _connect(stack)), *lease_name, identity=socket.gethostname())
        api = kube.Kube(await _connect(stack), leads=lambda: not lease or lease.held)
        fleet = Fleet(api, stock_image, tenancy)
        REGISTRY.register(ListenerMetrics(fleet.reports))
        _serve(port, Vitals(fleet, lease))
        if lease:
            log.info("Waiting for the Lease")
            stack.push_async_callback(lease.release)
            await _until_first(stop.wait(), lease.acquire())
        if stop.is_set():
            return
        try:
            await _until_first(
                stop.wait(), _lead(api, fleet, tenancy, stop), *([lease.keep()] if lease else [])
            )
        except (LeaseLost, DeadWatch) as error:
            raise CannotRun(f"{error} Exiting, to start afresh.") from None
        finally:
            _exit_soon()


def _exit_soon() -> None:
    """kopf can hang while it is cancelled, and a replica that no longer acts has to make way."""
    timer = threading.Timer(_EXIT_SECONDS, os._exit, [1])
    timer.daemon = True
    timer.start()


async def _lead(api: kube.Kube, fleet: Fleet, tenancy: Tenancy, stop: asyncio.Event) -> None:
    namespaces = await _readable(api, tenancy)
    log.info("Watching %s", ", ".join(namespaces) or "every namespace")
    watches = await kopf.spawn_tasks(
        registry=_registry(fleet),
        settings=_settings(),
        clusterwide=not namespaces,
        namespaces=namespaces,
        standalone=True,
    )
    _stop_on_signals(stop)  # kopf has just taken them, and would spend 5 s on stopping.
    await _until_first(fleet.run(), *watches)


async def _until_first(*work: Coroutine[Any, Any, object] | asyncio.Future[Any]) -> None:
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=_TIDY_SECONDS)
    for task in done:
        task.result()


def _stop_on_signals(stop: asyncio.Event) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)


async def _connect(stack: AsyncExitStack) -> ApiClient:
    try:
        connection = await kube.connect()
    except ConfigException as error:
        raise CannotRun(f"There is no cluster to connect to; set KUBECONFIG. ({error})") from None
    stack.push_async_callback(connection.close)
    return connection


def _serve(port: int, vitals: Vitals) -> None:
    try:
        endpoints.serve(port, vitals, {"/live": vitals.live, "/ready": vitals.ready})
    except OSError as error:
        raise CannotRun(f"Cannot listen on port {port}; choose another with --port. ({error})") from None


async def _readable(api: kube.Kube, tenancy: Tenancy) -> list[str]:
    """Of the listed namespaces. A tenant's may have been deleted, and its Role with it."""
    if not tenancy.namespaces and (refusal := await _refusal(api, None)):
        raise CannotRun(refusal)
    refusals = {each: refusal for each in tenancy.namespaces if (refusal := await _refusal(api, each))}
    if refusals and len(refusals) == len(set(tenancy.namespaces)):
        raise CannotRun(next(iter(refusals.values())))
    for namespace, refusal in refusals.items():
        log.warning("Passing over the namespace %s. %s", namespace, refusal)
    return [each for each in tenancy.namespaces if each not in refusals]


async def _refusal(api: kube.Kube, namespace: str | None) -> str | None:
    """kopf would wait in silence for a resource that does not exist."""
    try:
        await api.versions(kube.LISTENER, namespace, selector="kafkalistener.dev/none")
    except kube.ApiError as error:
        if error.status == 404:
            return "The cluster has no KafkaListener CRD. Run: kafkalistener crds | kubectl apply -f -"
        if error.status == 403:
            return f"Cannot list KafkaListeners: {error.message}"
        raise CannotRun(f"Cannot list KafkaListeners: {error.message}") from None
    except (ClientError, TimeoutError) as error:
        raise CannotRun(f"Cannot reach the API server: {error or 'no answer in time'}") from None
    return None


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
