"""The command that runs the operator."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer


def operator(
    image: Annotated[
        str | None,
        typer.Option(
            envvar="KAFKALISTENER_IMAGE",
            help="The stock image, for listeners that name none.",
            show_default="kafkalistener:<version>",
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Serves metrics, /ready and /live.")] = 9464,
) -> None:
    """Run the operator against the current kubeconfig."""
    import asyncio

    from kafkalistener import logs
    from kafkalistener.controller import app

    logs.configure(as_json=not sys.stderr.isatty())
    try:
        asyncio.run(app.run(image or f"kafkalistener:{version('kafkalistener')}", port))
    except app.CannotStart as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
