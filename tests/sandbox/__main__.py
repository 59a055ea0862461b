"""Real Kafka, Kubernetes and Prometheus for the tests, the benchmarks and the demo."""

import argparse
import os
import subprocess
import sys

from tests.sandbox import environment, lifecycle, tools
from tests.sandbox.layout import ENTER, STATE
from tests.sandbox.processes import SandboxError, ends_within, exit_on_signals, say

_ASKED_FOR_KAFKA = "The sandbox was started with --kafka-only."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tests.sandbox", description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True)
    up = verbs.add_parser("up", help="start the sandbox with the chart installed, and leave it running")
    run = verbs.add_parser(
        "run", help="run a command in the sandbox, starting and stopping one if none is up"
    )
    for verb in (up, run):
        verb.add_argument("--kafka-only", action="store_true", help="the broker alone, which needs no root")
    run.add_argument("--no-examples", action="store_true", help="do not build the examples' images")
    run.add_argument("command", nargs="+", metavar="COMMAND", help="the command, after --")
    verbs.add_parser("reload", help="rebuild the stock image and upgrade the chart, if their inputs changed")
    verbs.add_parser("down", help="stop the sandbox and remove its state")
    return parser


def _reuse(kafka_only: bool, *, examples: bool) -> None:
    say("Using the sandbox that is up")
    if not kafka_only:
        lifecycle.reload(examples=examples)
        if reason := environment.read().get(environment.NO_CLUSTER):
            say(f"{reason} For a cluster, stop it first with `make down`.")


def _up(kafka_only: bool) -> None:
    if lifecycle.is_up():
        _reuse(kafka_only, examples=True)
        return
    if not kafka_only and (reason := tools.why_no_cluster()):
        raise SandboxError(f"{reason} `python -m tests.sandbox up --kafka-only` starts the broker alone.")
    with lifecycle.started(_ASKED_FOR_KAFKA if kafka_only else None, stay=True, examples=True):
        say("Run commands in it with `.sandbox/enter COMMAND`, and stop it with `make down`")


def _run(command: list[str], kafka_only: bool, *, examples: bool) -> int:
    if lifecycle.is_up():
        _reuse(kafka_only, examples=examples)
        return _call(command)
    reason = _ASKED_FOR_KAFKA if kafka_only else tools.why_no_cluster()
    if reason and not kafka_only:
        say(f"{reason} Running with Kafka alone.")
    with lifecycle.started(reason, stay=False, examples=examples):
        return _call(command)


def _call(command: list[str]) -> int:
    if not ENTER.exists():
        raise SandboxError("The sandbox is still starting.")
    process = subprocess.Popen([ENTER, *command])
    try:
        code = process.wait()
    except KeyboardInterrupt:
        ends_within(process, 10)  # the terminal has interrupted it too: let it finish its report
        raise
    finally:
        process.terminate()
        if not ends_within(process, 10):
            process.kill()
    return code if code >= 0 else 128 - code


def main() -> int:
    arguments = _parser().parse_args()
    exit_on_signals()
    if os.environ.get(environment.INSIDE) == str(STATE):
        if arguments.verb == "run":
            return _call(arguments.command)
        raise SandboxError(f"Run `{arguments.verb}` outside the sandbox.")
    if arguments.verb == "run":
        return _run(arguments.command, arguments.kafka_only, examples=not arguments.no_examples)
    if arguments.verb == "up":
        _up(arguments.kafka_only)
    elif arguments.verb == "down":
        lifecycle.down()
    elif lifecycle.is_up():
        lifecycle.reload(examples=False)
        say("Up to date")
    else:
        raise SandboxError("No sandbox is up. Start one with `make up`.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SandboxError as error:
        say(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
