"""The `kafkalistener` command. Each subcommand imports what it runs only when it runs."""

import typer

from kafkalistener.cli import consumer, manifests, operator, plugin

app = typer.Typer(
    help="Run, scale and watch Kafka consumer groups on Kubernetes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(operator.operator)
app.command()(consumer.run)
app.command()(manifests.validate)
app.command()(manifests.crds)
plugin.add_commands(app)
