"""`kubectl kafkalistener`. Its commands are also those of `kafkalistener`."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated, Any
lazy import json

import typer
from typer.core import TyperCommand, TyperGroup
lazy from rich.console import Console

lazy from kafkalistener.plugin import reset as resets
lazy from kafkalistener.plugin.kubectl import Kubectl, PluginError
lazy from kafkalistener.plugin.status import print_status
lazy from kafkalistener.plugin.view import reset_view, show

_FLAGS = "kubectl's flags"
_WITH_VALUES = (
    *("--namespace -n", "--context", "--kubeconfig", "--cluster", "--user", "--server -s", "--token"),
    *("--as", "--as-group", "--as-uid", "--username", "--password", "--request-timeout", "--cache-dir"),
    *("--certificate-authority", "--client-certificate", "--client-key", "--tls-server-name", "--v -v"),
)
_SWITCHES = ("--insecure-skip-tls-verify", "--disable-compression", "--match-server-version")
_EPILOG = "It also takes kubectl's own flags, such as -n, --context, --kubeconfig and --as."


def _take_kubectl_flags(context: Any, arguments: list[str]) -> list[str]:
    """Keeps them in the context, as `--name=value`, and returns the other arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for spellings in map(str.split, _WITH_VALUES):
        parser.add_argument(*spellings, dest=spellings[0], action="append", default=[])
    try:
        found, rest = parser.parse_known_args(arguments)
    except argparse.ArgumentError as error:
        raise typer.BadParameter(str(error)) from None
    switches = [each for each in rest if each.partition("=")[0] in _SWITCHES]
    flags = [f"{name}={value}" for name, values in vars(found).items() for value in values]
    context.meta.setdefault(_FLAGS, []).extend(flags + switches)
    return [each for each in rest if each not in switches]


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _take_kubectl_flags(ctx, args))


class _Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _take_kubectl_flags(ctx, args))


class Format(StrEnum):
    JSON = "json"


Name = Annotated[str, typer.Argument(help="The listener.")]
Output = Annotated[Format | None, typer.Option("--output", "-o", help="Print JSON.")]


@contextmanager
def _reaching(name: str, context: typer.Context) -> Iterator[Kubectl]:
    try:
        yield Kubectl(name, context.meta[_FLAGS])
    except PluginError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None


def status(
    context: typer.Context,
    name: Name,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Keep it up to date.")] = False,
    output: Output = None,
) -> None:
    """Say how a listener is doing, what is wrong, and what to do next."""
    with _reaching(name, context) as kubectl:
        print_status(kubectl, as_json=output is not None, watch=watch)


def reset(
    context: typer.Context,
    name: Name,
    to_earliest: Annotated[bool, typer.Option("--to-earliest", help="Read everything again.")] = False,
    to_latest: Annotated[bool, typer.Option("--to-latest", help="Skip everything that waits.")] = False,
    to_time: Annotated[
        str | None,
        typer.Option(help="The first record from this time on: 2027-01-05T14:30:00Z, or 90m ago as 90m."),
    ] = None,
    to_offset: Annotated[
        int | None, typer.Option(min=0, help="The next record to read in one partition.")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="Only this topic.")] = None,
    partition: Annotated[int | None, typer.Option(min=0, help="Only this partition.")] = None,
    execute: Annotated[bool, typer.Option("--execute", help="Do it. Without this it only previews.")] = False,
    output: Output = None,
) -> None:
    """Move a listener's offsets. The operator stops its pods meanwhile."""
    if [to_earliest, to_latest, to_time is not None, to_offset is not None].count(True) != 1:
        raise typer.BadParameter("give exactly one of --to-earliest, --to-latest, --to-time and --to-offset")
    with _reaching(name, context) as kubectl:
        named = "earliest" if to_earliest else "latest" if to_latest else to_offset
        target = {
            "to": named if to_time is None else resets.parse_time(to_time),
            "topic": topic,
            "partition": partition,
        }
        if execute:
            answer = resets.execute(kubectl, lambda news: typer.echo(news, err=True), **target)
        else:
            answer = resets.preview(kubectl, **target)
    if output:
        typer.echo(json.dumps(answer.written(), indent=2))
    else:
        show(Console(), reset_view(answer))


def add_commands(app: typer.Typer) -> None:
    for command in (status, reset):
        app.command(cls=_Command, epilog=_EPILOG)(command)


app = typer.Typer(
    cls=_Group,
    help="Diagnose a KafkaListener, or move its offsets.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
add_commands(app)
