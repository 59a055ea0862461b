"""Tunes the garbage collector for the operator's processes, which hold many objects for long."""

import gc
import threading
import time

_FULL_COLLECTION_SECONDS = 120


def collect_less_often() -> None:
    """Call it once the imports are done. At Python's defaults, each large round sets off full collections."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    threading.Thread(target=_collect_by_the_clock, name="collector", daemon=True).start()


def _collect_by_the_clock() -> None:
    """At that threshold a full collection may never come, and kopf keeps each event's body in a cycle."""
    while True:
        time.sleep(_FULL_COLLECTION_SECONDS)
        gc.collect()
