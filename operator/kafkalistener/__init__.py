"""What handler authors import. It loads on first use, since most commands need none of it."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["Decoder", "Output", "PartitionId", "Record", "RecordFailed", "Reject"]

if TYPE_CHECKING:
    from kafkalistener.consumer.decoding import Decoder
    from kafkalistener.consumer.errors import RecordFailed, Reject
    from kafkalistener.consumer.outputs import Output
    from kafkalistener.consumer.record import Record
    from kafkalistener.snapshots.subscription import PartitionId
else:
    _MODULES = {
        "Decoder": "consumer.decoding",
        "Output": "consumer.outputs",
        "PartitionId": "snapshots.subscription",
        "Record": "consumer.record",
        "RecordFailed": "consumer.errors",
        "Reject": "consumer.errors",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
