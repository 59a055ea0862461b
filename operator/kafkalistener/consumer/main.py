"""`kafkalistener-pod`, which a listener's pods run.

It is no subcommand of `kafkalistener`, whose parser takes as long to import as the whole consumer.
"""

import argparse
import os
import sys

import msgspec

from kafkalistener import logs
from kafkalistener.consumer import process
from kafkalistener.kafka.credentials import read_mounted
from kafkalistener.kubelet import report_to_kubelet
from kafkalistener.snapshots import mounts
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.snapshots.settings import (
    METRICS_PORT,
    POD_NAME_VARIABLE,
    SETTINGS_VARIABLE,
    ConsumerSettings,
)


def main() -> None:
    parser = argparse.ArgumentParser(description="What a listener's pods run.")
    parser.add_argument("--port", type=int, default=METRICS_PORT, help="serves metrics and probes")
    port = parser.parse_args().port
    if not os.environ.keys() >= {SETTINGS_VARIABLE, POD_NAME_VARIABLE}:
        parser.error("only the operator's pods can run this. Elsewhere, use: kafkalistener run FILE")
    logs.configure(as_json=True)
    try:
        settings = ConsumerSettings.decode(os.environ[SETTINGS_VARIABLE])
        credentials = read_mounted(mounts.SECRETS, settings.security.needs)
    except FaultError as error:
        report_to_kubelet(error.fault)
        sys.exit(1)
    settings = msgspec.structs.replace(settings, credentials=credentials)
    process.consume(settings, os.environ[POD_NAME_VARIABLE], port=port, report=report_to_kubelet)
