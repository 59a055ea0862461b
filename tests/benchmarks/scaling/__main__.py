"""Simulates the shipped policy beside KEDA tuned for each trace."""

import argparse
import json
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from tests.benchmarks.scaling import picture, traces
from tests.benchmarks.scaling.cases import COMMIT_SECONDS, Case, run
from tests.benchmarks.scaling.comparison import FIGURES, Comparison, ratios
from tests.benchmarks.scaling.simulator import Outcome

_POLICIES = ("ours", "tuned_keda", "default_keda", "fixed")


def table_of(mode: str, results: dict[Case, Comparison]) -> Table:
    def cell(outcome: Outcome) -> str:
        return f"{outcome.p99_delay:,.1f} / {outcome.rebalances:,} / {outcome.pod_seconds / 3600:,.0f}"

    title = f"{mode}: p99 delay in seconds / rebalances / pod-hours"
    headings = ("Trace", "Spread", "Ours", "Tuned KEDA", "Its tuning", "Default KEDA", "Fixed", "Foresight")
    table = Table(*headings, title=title, box=box.MARKDOWN)
    for case, each in results.items():
        threshold, window, even = each.tuning
        table.add_row(
            case.trace,
            case.spread,
            cell(each.ours),
            cell(each.tuned_keda),
            f"{threshold}, {window} s{', even' if even else ''}",
            cell(each.default_keda),
            cell(each.fixed),
            f"{each.foresight_pod_seconds / 3600:,.0f}",
        )
    return table


def figures_of(results: dict[Case, Comparison]) -> dict[str, Any]:
    rows = [
        {"trace": case.trace, "spread": case.spread, "tuning": each.tuning._asdict()}
        | {policy: {name: getattr(getattr(each, policy), name) for name in FIGURES} for policy in _POLICIES}
        | {"foresight": {"pod_seconds": each.foresight_pod_seconds}}
        for case, each in results.items()
    ]
    met = all(each.keeps_up_with_keda for each in results.values())
    return {**ratios(results.values()), "meets_target_wherever_keda_does": met, "rows": rows}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-scaling", description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path, help="default: built-in synthetic shapes")
    parser.add_argument("--out", type=Path, help="write the figures as JSON")
    parser.add_argument("--picture", type=Path, help="draw the first trace; default: beside --out")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    drawing = arguments.picture or (arguments.out and arguments.out.with_suffix(".svg"))
    for path in filter(None, (arguments.out, drawing)):
        if not path.parent.is_dir():
            parser.error(f"{path.parent} is not a directory")
    loaded = {}
    for path in arguments.traces:
        try:
            loaded[str(path) if path.stem in loaded else path.stem] = traces.read(path)
        except (OSError, ValueError) as error:
            parser.error(f"{path}: {error}")
    loaded = loaded or traces.synthetic()

    cases = [
        Case(m, name, spread) for m in COMMIT_SECONDS for name in loaded for spread in ("even", "skewed")
    ]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results = dict(zip(cases, pool.map(run, cases, (loaded[case.trace] for case in cases)), strict=True))
    report = {}
    for mode in COMMIT_SECONDS:
        of_mode = {case: each for case, each in results.items() if case.mode == mode}
        found = report[mode] = figures_of(of_mode)
        Console(width=160).print(table_of(mode, of_mode))
        print("Ours over tuned KEDA's:", ", ".join(f"{name} {found[name]:.3f}" for name in FIGURES))
        print("Meets the target wherever tuned KEDA does:", found["meets_target_wherever_keda_does"], "\n")
    if arguments.out:
        arguments.out.write_text(json.dumps(report, indent=2))
    if drawing:
        drawing.write_text(picture.draw(cases[0].trace, loaded[cases[0].trace], results[cases[0]]))


if __name__ == "__main__":
    main()
