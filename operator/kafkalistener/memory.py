"""Tunes the garbage collector for the operator's processes, which hold many objects for long."""

import gc


def collect_less_often() -> None:
    """Call it once the imports are done. At Python's defaults, each large round sets off full collections."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
