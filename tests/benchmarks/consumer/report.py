"""Medians and spreads, as tables and as the headline figures."""

import statistics

from rich import box
from rich.table import Column, Table

from tests.benchmarks.consumer.rows import FRAMEWORKS, ROWS

_RATE = "records_per_second"
_COSTS = ("CPU µs", "MiB")


def summary(runs):
    """Each figure's median, and its spread: the range over the median."""
    figures = {}
    for name in runs[0]:
        values = [run[name] for run in runs]
        median = figures[name] = statistics.median(values)
        figures[f"{name}_spread"] = (max(values) - min(values)) / median
    return figures


def headlines(results):
    def ratio(row, ours, theirs, figure=_RATE):
        return results[row][ours][figure] / results[row][theirs][figure]

    found = {}
    if "peers" in results:
        found["vs_best_python"] = min(ratio("peers", "ours", name) for name in FRAMEWORKS)
        found["vs_raw"] = ratio("peers", "ours", "raw loop")
        found["memory_vs_spring"] = ratio("peers", "ours", "Spring Kafka", "memory_mib")
        found["start_vs_spring"] = ratio("peers", "ours", "Spring Kafka", "start_seconds")
    if "batch" in results:
        found["batch_vs_raw"] = ratio("batch", "ours", "raw loop")
    if "record" in results:
        found["record_vs_raw"] = ratio("record", "RECORD", "raw loop")
    if "io" in results:
        found["io_vs_spring"] = min(
            ratio("io", ours, "Spring Kafka, 8 consumers") for ours in ("ours, threads", "ours, async")
        )
    if latency := results.get("latency"):
        found["p99_extra_ms"] = latency["ours"]["p99_ms"] - latency["raw loop"]["p99_ms"]
    return found


def tables(results):
    rates = _table(["Work", "Contender"], ["Records/s", "Spread", "Ratio", *_COSTS, "Start s"])
    delays = _table(["Work", "Contender"], ["p50 ms", "p99 ms", "Spread", *_COSTS])
    commands = _table(["Command"], ["Seconds", "Spread"])
    for name, contenders in results.items():
        title, reference = name in ROWS and ROWS[name].title, next(iter(contenders.values()))
        for label, each in contenders.items():
            if "seconds" in each:
                commands.add_row(f"`kafkalistener {label}`", *_with_spread(each, "seconds", ".2f"))
            elif "p99_ms" in each:
                p99 = _with_spread(each, "p99_ms", ".1f")
                delays.add_row(title, label, f"{each['p50_ms']:.1f}", *p99, *_costs(each))
            else:
                rate, ratio = _with_spread(each, _RATE, ",.0f"), f"{each[_RATE] / reference[_RATE]:.3f}"
                start = f"{each['start_seconds']:.2f}" if "start_seconds" in each else ""
                rates.add_row(title, label, *rate, ratio, *_costs(each), start)
            title = ""
    return [table for table in (rates, delays, commands) if table.row_count]


def _with_spread(figures, name, form):
    return format(figures[name], form), f"{figures[f'{name}_spread']:.0%}"


def _costs(figures):
    return f"{figures['cpu_us_per_record']:,.1f}", f"{figures['memory_mib']:.0f}"


def _table(labels, figures):
    return Table(*labels, *(Column(each, justify="right") for each in figures), box=box.MARKDOWN)
