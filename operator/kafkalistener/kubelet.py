"""How a container tells the kubelet, and through it the operator, why it ended."""

import logging
from pathlib import Path

from kafkalistener.snapshots.faults import Fault

_TERMINATION_LOG = Path("/dev/termination-log")
log = logging.getLogger("kafkalistener")


def report_to_kubelet(fault: Fault) -> None:
    log.error("%s", fault)
    if _TERMINATION_LOG.exists():
        _TERMINATION_LOG.write_text(str(fault))
