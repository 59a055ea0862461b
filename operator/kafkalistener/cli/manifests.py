"""The commands that need neither Kafka nor Kubernetes."""

from typing import Annotated

import typer

lazy from kafkalistener.api import manifests
lazy from kafkalistener.api.crd import definition_yaml
lazy from kafkalistener.api.documents import LARGEST_FILE
lazy from kafkalistener.api.resolve import Listener


def listeners_in(file: typer.FileBinaryRead) -> list[Listener]:
    """Empty, after saying why, if the file is not valid."""
    try:
        return manifests.listeners(file.read(LARGEST_FILE + 1))
    except manifests.InvalidManifest as error:
        typer.echo(f"{file.name}: {error}", err=True)
        return []


def validate(
    files: Annotated[list[typer.FileBinaryRead], typer.Argument(help="Manifests, or - for standard input.")],
) -> None:
    """Check manifests offline, by the API server's rules."""
    all_valid = True
    for file in files:
        listeners = listeners_in(file)
        all_valid &= bool(listeners)
        for listener in listeners:
            typer.echo(f"{file.name}: {listener.name} is valid")
    raise typer.Exit(0 if all_valid else 1)


def crds() -> None:
    """Print the CustomResourceDefinition."""
    typer.echo(definition_yaml(), nl=False)
