import argparse
import json
import os
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from rich.console import Console

from tests.benchmarks import consumer
from tests.benchmarks.consumer import commands, report
from tests.benchmarks.consumer.rows import ROWS
from tests.benchmarks.consumer.runs import Bench
from tests.sandbox.processes import SandboxError, say
from tests.support.kafka import Kafka

_NAMES = [*ROWS, "commands"]


def _time(bench, name, runs):
    """In turn, so that whatever else the machine does falls on all alike."""
    say(f"Timing {name}")
    if row := ROWS.get(name):
        entries = {label: partial(bench.measure, row, each) for label, each in row.contenders.items()}
        runs += row.more_runs
    else:
        entries = {each: partial(commands.measure, each) for each in commands.COMMANDS}
    rounds = [{label: measure() for label, measure in entries.items()} for _ in range(runs)]
    return {label: report.summary([each[label] for each in rounds]) for label in entries}


def _arguments():
    parser = argparse.ArgumentParser(prog=f"python -m {consumer.__name__}", description=consumer.__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these, of: {', '.join(_NAMES)}")
    parser.add_argument("--runs", type=int, default=3, help="of each contender; 2 more in peers and batch")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows).difference(_NAMES):
        parser.error(f"no such row: {', '.join(sorted(unknown))}. There are: {', '.join(_NAMES)}")
    if arguments.runs < 1:
        parser.error("--runs must be 1 or more")
    return arguments


def main():
    arguments, results, failures = _arguments(), {}, []
    with tempfile.TemporaryDirectory() as directory, ExitStack() as cleanup:
        bench = Bench(Kafka(os.environ["KAFKA_BOOTSTRAP"]), Path(directory), cleanup)
        for name in arguments.rows or _NAMES:
            try:
                results[name] = _time(bench, name, arguments.runs)
            except SandboxError as error:  # The other rows have taken minutes, and still stand.
                failures.append(f"{name} was not timed. {error}")
    for table in report.tables(results):
        Console(width=160).print(table)
    headlines = report.headlines(results)
    for key, value in headlines.items():
        print(f"{key}: {value:.2f}")
    if path := os.environ.get("OUT"):
        Path(path).write_text(json.dumps(headlines | {"rows": results}, indent=2))
    sys.exit("\n".join(failures) or None)


main()
