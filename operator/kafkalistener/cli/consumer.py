"""The command that runs a consumer from a manifest, with no Kubernetes."""

import logging
import os
import socket
import sys
from typing import Annotated, Any

import typer

from kafkalistener import logs
from kafkalistener.snapshots.connection import Credential
from kafkalistener.snapshots.faults import FaultError
lazy from kafkalistener.api.manifests import InvalidManifest
lazy from kafkalistener.cli import local
lazy from kafkalistener.consumer import process

log = logging.getLogger("kafkalistener")


def _file_for(credential: Credential) -> Any:
    return typer.Option(help=f"Holds the value of {credential}.", rich_help_panel="In place of Secrets")


def run(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A manifest, or - for standard input.")],
    name: Annotated[str | None, typer.Option(help="Which listener, if the file has several.")] = None,
    join: Annotated[
        bool, typer.Option("--join", help="Join the real group and produce the outputs.")
    ] = False,
    bootstrap_servers: Annotated[
        str | None,
        typer.Option(
            help="Use these brokers instead. A prefix, such as PLAINTEXT://, overrides tls and sasl."
        ),
    ] = None,
    port: Annotated[int | None, typer.Option(help="Serve metrics and probes on this port.")] = None,
    ca_file: Annotated[typer.FileBinaryRead | None, _file_for(Credential.CA)] = None,
    certificate_file: Annotated[typer.FileBinaryRead | None, _file_for(Credential.CERTIFICATE)] = None,
    key_file: Annotated[typer.FileBinaryRead | None, _file_for(Credential.KEY)] = None,
    username_file: Annotated[typer.FileBinaryRead | None, _file_for(Credential.USERNAME)] = None,
    password_file: Annotated[typer.FileBinaryRead | None, _file_for(Credential.PASSWORD)] = None,
    client_secret_file: Annotated[typer.FileBinaryRead | None, _file_for(Credential.CLIENT_SECRET)] = None,
    oauth_ca_file: Annotated[typer.FileBinaryRead | None, _file_for(Credential.OAUTH_CA)] = None,
) -> None:
    """Run a manifest's consumer here, as a preview: with its own group, and outputs printed."""
    logs.configure(as_json=False)
    files = (
        ca_file,
        certificate_file,
        key_file,
        username_file,
        password_file,
        client_secret_file,
        oauth_ca_file,
    )
    given = {credential: each.read() for credential, each in zip(Credential, files, strict=True) if each}
    try:
        content = file.read()
        listener = local.choose(content, name, bootstrap_servers)
        settings = local.settings(listener, local.credentials(content, listener, given), join=join)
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
