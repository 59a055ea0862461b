"""A consumer process from start to exit."""

import contextlib
import gc
import logging
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from confluent_kafka import KafkaException

from kafkalistener import endpoints
from kafkalistener.consumer.failures import describe
from kafkalistener.consumer.handler import Handler, check_fit, import_handler, inspect_handler, summary
from kafkalistener.consumer.hooks import Hooks
from kafkalistener.consumer.lifecycle import Lifecycle
from kafkalistener.consumer.loop import Loop
from kafkalistener.consumer.metrics import ConsumerMetrics
from kafkalistener.consumer.preview import preview_handler
from kafkalistener.consumer.signals import stop_on_signals
from kafkalistener.consumer.workers import Workers
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.settings import ConsumerSettings
lazy from kafkalistener.consumer.http import HttpHandler

# A revoke may wait for the handler, and then for a coordinator that is away for a whole session.
_SILENCE_SECONDS = 120
# More than the loop reads ahead. At Python's default, every read sets off a needless collection.
_OBJECTS_PER_COLLECTION = 20_000
log = logging.getLogger(__name__)


def consume(
    settings: ConsumerSettings,
    client_id: str,
    *,
    port: int | None,
    report: Callable[[Fault], None],
    print_outputs: bool = False,
) -> NoReturn:
    """`report` is told why, if the process ends for any reason but a signal."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)  # Before the handler's import, which may choose its own.
    lifecycle = Lifecycle()
    metrics = ConsumerMetrics()
    stop_on_signals(lifecycle)
    threading.Thread(
        target=_exit_in_time, args=(lifecycle, settings, report), name="watchdog", daemon=True
    ).start()
    if port is not None:
        probes = {
            "/ready": lambda: lifecycle.ready and not lifecycle.stopping,
            "/live": lambda: time.monotonic() - lifecycle.last_beat < _SILENCE_SECONDS,
        }
        endpoints.serve(port, metrics, probes)
    try:
        _run(settings, client_id, lifecycle, metrics, print_outputs)
    except BaseException as error:
        lifecycle.fail(error)
    sys.exit(_exit_code(lifecycle, report))


def _run(
    settings: ConsumerSettings,
    client_id: str,
    lifecycle: Lifecycle,
    metrics: ConsumerMetrics,
    print_outputs: bool,
) -> None:
    def unless_stopped() -> float:
        return lifecycle.stop_asked_at

    workers = Workers()
    loading = workers.call(_handler, settings)
    loading.add_done_callback(lifecycle.wake)
    if not lifecycle.wait(loading.done, unless_stopped):
        return
    handler: Handler = loading.result()
    if handler.is_async:
        workers.become_event_loop()
    hooks = Hooks(handler, workers, lifecycle)
    started = hooks.call("on_start")
    if not lifecycle.wait(hooks.tick, unless_stopped):
        return
    if error := started.exception():
        raise FaultError(Fault("HandlerNotStarted", f"on_start raised {summary(error)}."))
    if not handler.is_async:
        workers.add_threads(settings.max_in_flight - 1)
    try:
        loop = metrics.loop = Loop(
            settings, client_id, handler, workers, hooks, lifecycle, print_outputs=print_outputs
        )
    except KafkaException as refusal:
        raise FaultError(
            Fault("InvalidConfig", f"The client refuses config: {refusal.args[0].str()}")
        ) from None
    gc.freeze()  # Or each full collection would walk everything that was imported.
    log.info("Reading %s as group %s", settings.subscription, settings.group_id)
    try:
        loop.run()
    except BaseException as error:
        lifecycle.fail(error)
        loop.dispatcher.drop(list(loop.dispatcher.partitions.values()))  # Its offsets cannot be trusted.
    loop.close()
    hooks.call("on_stop")
    lifecycle.wait(hooks.tick, lambda: math.inf)


def _handler(settings: ConsumerSettings) -> Handler:
    if settings.http:
        return inspect_handler(HttpHandler(settings.http))
    handler = import_handler(settings.handler) if settings.handler else preview_handler(settings)
    check_fit(handler, settings)
    return handler


def _exit_in_time(lifecycle: Lifecycle, settings: ConsumerSettings, report: Callable[[Fault], None]) -> None:
    """Whatever hangs: the client's close, a hook, or a thread of the handler's."""
    allowed = max(settings.grace_seconds - 2, settings.grace_seconds * 0.8)
    while (left := lifecycle.stop_asked_at + allowed - time.monotonic()) > 0:
        time.sleep(min(left, 0.5))
    log.warning("Out of time to stop; exiting")
    code = _exit_code(lifecycle, report)
    with contextlib.suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(code)


def _exit_code(lifecycle: Lifecycle, report: Callable[[Fault], None]) -> int:
    if isinstance(lifecycle.error, FaultError):
        report(lifecycle.error.fault)
    elif lifecycle.error:
        log.error("The consumer broke: %s", describe(lifecycle.error))
    return 1 if lifecycle.error else 0
