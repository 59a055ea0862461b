"""The command that runs the operator."""

import sys
from importlib.metadata import version
from typing import Annotated
lazy import asyncio

import typer

lazy from kafkalistener import logs
lazy from kafkalistener.controller import app
lazy from kafkalistener.controller.tenancy import Tenancy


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
    lease: Annotated[
        str | None,
        typer.Option(
            metavar="NAMESPACE/NAME", help="Act only while holding this Lease, so that replicas can stand by."
        ),
    ] = None,
    namespace: Annotated[
        list[str] | None, typer.Option(help="A namespace to watch.", show_default="every namespace")
    ] = None,
    namespaced_group_ids: Annotated[
        bool, typer.Option(help="Require each groupId to start with its listener's namespace and a dot.")
    ] = False,
    allow_broker: Annotated[
        list[str] | None,
        typer.Option(help="A host:port that listeners may name, with * for part of it.", show_default="any"),
    ] = None,
    allow_token_url: Annotated[
        list[str] | None, typer.Option(help="An OIDC token URL that listeners may name.", show_default="none")
    ] = None,
) -> None:
    """Run the operator against the current kubeconfig."""
    lease_namespace, _, lease_name = (lease or "").partition("/")
    if lease is not None and not (lease_namespace and lease_name):
        raise typer.BadParameter("write NAMESPACE/NAME", param_hint="--lease")

    logs.configure(as_json=not sys.stderr.isatty())
    tenancy = Tenancy(
        namespaces=tuple(namespace or ()),
        namespaced_groups=namespaced_group_ids,
        brokers=tuple(allow_broker or ()),
        token_urls=tuple(allow_token_url or ()),
    )
    try:
        asyncio.run(
            app.run(
                image or f"kafkalistener:{version('kafkalistener')}",
                port,
                tenancy,
                (lease_namespace, lease_name) if lease else None,
            )
        )
    except app.CannotRun as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
