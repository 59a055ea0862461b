"""The commands that run a consumer: in a pod, or from a manifest with no Kubernetes."""

import logging
import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from kafkalistener import logs
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.settings import (
    METRICS_PORT,
    POD_NAME_VARIABLE,
    SETTINGS_VARIABLE,
    ConsumerSettings,
)

_TERMINATION_LOG = Path("/dev/termination-log")
log = logging.getLogger("kafkalistener")


def consume(port: Annotated[int, typer.Option()] = METRICS_PORT) -> None:
    """What a listener's pods run."""
    from kafkalistener.consumer import process

    def report(fault: Fault) -> None:
        log.error("%s", fault)
        if _TERMINATION_LOG.exists():
            _TERMINATION_LOG.write_text(str(fault))

    logs.configure(as_json=True)
    try:
        settings = ConsumerSettings.decode(os.environ[SETTINGS_VARIABLE])
    except FaultError as error:
        report(error.fault)
        raise typer.Exit(1) from None
    process.consume(settings, os.environ[POD_NAME_VARIABLE], port=port, report=report)


def run(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A manifest, or - for standard input.")],
    name: Annotated[str | None, typer.Option(help="Which listener, if the file has several.")] = None,
    join: Annotated[
        bool, typer.Option("--join", help="Join the real group and produce the outputs.")
    ] = False,
    bootstrap_servers: Annotated[str | None, typer.Option(help="Use these brokers instead.")] = None,
    port: Annotated[int | None, typer.Option(help="Serve metrics and probes on this port.")] = None,
) -> None:
    """Run a manifest's consumer here, as a preview: with its own group, and outputs printed."""
    from kafkalistener.api.manifests import InvalidManifest
    from kafkalistener.cli import local
    from kafkalistener.consumer import process

    logs.configure(as_json=False)
    try:
        content = file.read()
        listener = local.choose(content, name, bootstrap_servers)
        settings = local.settings(listener, join=join)
        local.prepare_offsets(listener, settings)
    except (InvalidManifest, FaultError) as error:
        typer.echo(f"{file.name}: {error}", err=True)
        raise typer.Exit(1) from None
    with local.config_map_files(content, listener) as directory:
        sys.path.insert(0, directory)
        process.consume(
            settings,
            f"{socket.gethostname()}-{os.getpid()}",
            port=port,
            report=lambda fault: log.error("%s", fault),
            print_outputs=not join,
        )
