"""The work that every contender does for a record, and its stopwatch. It prints one line of JSON."""

import json
import os
import resource
import statistics
import time

import msgspec

RECORDS = int(os.environ["BENCH_RECORDS"])
WARM_UP = RECORDS // 10
_seen = 0
_next_mark = 1
_marks = []
_delays = []


class Order(msgspec.Struct):
    id: int
    sent: float
    customer: str
    note: str


def count(records):
    global _seen
    _seen += records
    if _seen >= _next_mark:
        _mark()


def count_with_delay(order):
    _delays.append(time.time() - order.sent)
    count(1)


def _mark():
    global _next_mark
    _marks.append((_seen, time.time(), time.process_time()))
    _next_mark = (max(WARM_UP, _seen + 1), RECORDS, float("inf"))[len(_marks) - 1]
    if len(_marks) < 3:
        return
    (_, first, _), (before, began, cpu_before), (after, ended, cpu_after) = _marks
    figures = {
        "records_per_second": (after - before) / (ended - began),
        "cpu_us_per_record": (cpu_after - cpu_before) / (after - before) * 1e6,
        "start_seconds": first - float(os.environ["BENCH_STARTED"]),
        "memory_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    if _delays:
        figures["p99_ms"] = statistics.quantiles(_delays[WARM_UP:], n=100)[-1] * 1000
    print("\nRESULT", json.dumps(figures), flush=True)
