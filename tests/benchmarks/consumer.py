"""Times the consumer beside a raw confluent-kafka loop, in turn, on the real broker."""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from kafkalistener.api import API_VERSION, KIND, manifests
from kafkalistener.kafka import clients
from kafkalistener.snapshots.settings import POD_NAME_VARIABLE, SETTINGS_VARIABLE
from tests.sandbox.processes import free_port
from tests.support import unique
from tests.support.consumers import COMMAND, Process
from tests.support.kafka import Kafka

CONTENDERS = Path(__file__).with_name("contenders")
PREFIX = unique("bench")
KEYS = 10_000
LIVE_RATE = 100


@dataclass(frozen=True)
class Case:
    name: str
    handler: str
    raw: str
    records: int
    spec: dict = field(default_factory=dict)
    partitions: int = 8
    size: int = 100
    raw_records: int | None = None


MANY, SOME, FEW = 2_000_000, 300_000, 5000
KEYED_IO = {"ordering": "Key", "maxInFlight": 256}
CASES = [
    Case("BATCH", "each", "each", MANY),
    Case("batch handler", "batch", "batch", MANY),
    Case("async handler", "each_async", "each", MANY),
    Case("TIME", "each", "each", MANY, {"ackMode": "TIME"}),
    Case("COUNT of 1", "each", "each", SOME, {"ackMode": "COUNT"}),
    Case("MANUAL", "acking", "each", SOME, {"ackMode": "MANUAL"}),
    Case("RECORD", "each", "committing", FEW, {"ackMode": "RECORD"}),
    Case("RECORD, 1 partition", "each", "committing", FEW, {"ackMode": "RECORD"}, partitions=1),
    Case("MANUAL_IMMEDIATE", "acking", "committing", FEW, {"ackMode": "MANUAL_IMMEDIATE"}),
    Case("AtMostOnce", "each", "committing", FEW, {"delivery": "AtMostOnce"}),
    Case("ordering: Key", "each_async", "each", 100_000, {"ordering": "Key"}),
    Case("10 ms of I/O, 256 threads", "waiting", "waiting", 100_000, KEYED_IO, raw_records=300),
    Case("10 ms of I/O, 256 tasks", "waiting_async", "waiting", 100_000, KEYED_IO, raw_records=300),
    Case("outputTopic", "forwarding", "forwarding", SOME, {"outputTopic": "out"}),
    Case(
        "transactions",
        "forwarding",
        "transacting",
        100_000,
        {"outputTopic": "out", "delivery": "ExactlyOnce"},
    ),
    Case("dead letters", "rejecting", "rejecting", FEW, {"onError": {"deadLetterTopic": "out"}}),
    Case("HTTP", "http", "posting", 20_000),
    Case("HTTP, 64 keys", "http", "posting", 20_000, {"ordering": "Key"}),
    Case("1 partition", "each", "each", MANY, partitions=1),
    Case("1,000 partitions", "each", "each", MANY, partitions=1000),
    Case("10 kB records", "each", "each", 50_000, size=10_000),
    Case("1 MB records", "each", "each", 600, size=1_000_000),
    Case(f"{LIVE_RATE} records/s", "timing", "timing", 1000),
]


def order(number, size):
    key = f"customer-{number % KEYS:05}"
    head = f'{{"id":{number},"sent":{time.time():.6f},"customer":"{key}","note":"'
    return {"key": key, "value": head + "x" * (size - len(head) - 2) + '"}'}


@cache
def filled_topic(kafka, partitions, size):
    topic = kafka.topic(partitions, unique(PREFIX))
    most = max(case.records for case in CASES if (case.partitions, case.size) == (partitions, size))
    kafka.produce_each(topic, (order(number, size) for number in range(most)))
    return topic


def measure(kafka, case, ours, directory):
    live, over_http = case.handler == "timing", case.handler == "http"
    topic = (
        kafka.topic(case.partitions, unique(PREFIX))
        if live
        else filled_topic(kafka, case.partitions, case.size)
    )
    records = case.records if ours else case.raw_records or case.records
    port = free_port("127.0.0.1")
    handler = {"handler": {"python": f"handlers:{case.handler}"}}
    if over_http:
        handler = {"handler": {"http": {"port": port}}, "image": "app"}
    output = kafka.topic(8)
    spec = {"bootstrapServers": kafka.bootstrap, "topic": topic, "groupId": unique("bench")} | handler
    spec |= json.loads(json.dumps(case.spec).replace('"out"', json.dumps(output)))
    manifest = {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "bench"}, "spec": spec}
    settings = manifests.parse(manifest).settings
    command = [COMMAND, "consume", "--port", str(free_port("127.0.0.1"))]
    if not ours:
        # The same tuning as ours; but it has no use for end-of-partition events, and commits its position.
        reading = clients.consumer(settings, "raw") | {
            "enable.partition.eof": False,
            "enable.auto.offset.store": True,
        }
        properties = (
            json.dumps({k: v for k, v in each.items() if k != "logger"})
            for each in (reading, clients.producer(settings, "raw"))
        )
        command = [
            sys.executable,
            CONTENDERS / "raw.py",
            case.raw,
            topic,
            *properties,
            str(port) if over_http else output,
        ]
    environment = {
        "BENCH_RECORDS": str(records),
        "BENCH_STARTED": str(time.time()),
        "PYTHONPATH": str(CONTENDERS),
        SETTINGS_VARIABLE: settings.encode(),
        POD_NAME_VARIABLE: "bench",
    }
    with ExitStack() as running:
        running.callback(kafka.delete, output)
        if over_http:
            counter = Process(
                [sys.executable, "-u", CONTENDERS / "app.py", str(port)], directory, environment
            )
            running.callback(counter.kill)
            counter.says("Running on")
        consumer = Process(command, directory, environment)
        running.callback(consumer.kill)
        counter = counter if over_http else consumer
        if live:
            trickle(kafka, topic, records)
        figures = result_of(counter)
    return {"records_per_second": figures["records_per_second"]} if over_http else figures


def trickle(kafka, topic, records):
    began = time.monotonic()
    for number in range(records):
        time.sleep(max(began + number / LIVE_RATE - time.monotonic(), 0))
        kafka.producer.produce(topic, **order(number, 100))
        kafka.producer.flush()


def result_of(process):
    process.says("RESULT", timeout=300, interval=0.5)
    return json.loads(process.log.partition("RESULT")[2].partition("\n")[0])


def summary(runs):
    rates = [run["records_per_second"] for run in runs]
    medians = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    return medians | {"spread": (max(rates) - min(rates)) / medians["records_per_second"]}


def table_of(results):
    headings = ("Records/s", "Spread", "Raw loop", "Ratio", "CPU µs", "Raw CPU µs", "MiB")
    table = Table("Work", box=box.MARKDOWN)
    for heading in headings:
        table.add_column(heading, justify="right")
    for name, sides in results.items():
        ours, raw = sides["ours"], sides["raw"]
        rate, limit = ours["records_per_second"], raw["records_per_second"]
        cells = [f"{rate:,.0f}", f"{ours['spread']:.0%}", f"{limit:,.0f}", f"{rate / limit:.2f}"]
        if "memory_mib" in ours:
            cells += [f"{side['cpu_us_per_record']:,.1f}" for side in (ours, raw)] + [
                f"{ours['memory_mib']:.0f}"
            ]
        table.add_row(name, *cells)
    return table


def headlines(results):
    found = {}
    for key, name in (("vs_raw", "BATCH"), ("batch_vs_raw", "batch handler"), ("record_vs_raw", "RECORD")):
        if sides := results.get(name):
            found[key] = sides["ours"]["records_per_second"] / sides["raw"]["records_per_second"]
    if sides := results.get("BATCH"):
        found |= {
            "start_seconds": sides["ours"]["start_seconds"],
            "raw_start_seconds": sides["raw"]["start_seconds"],
        }
    if sides := results.get(CASES[-1].name):
        found |= {
            "p99_ms": sides["ours"]["p99_ms"],
            "p99_extra_ms": sides["ours"]["p99_ms"] - sides["raw"]["p99_ms"],
        }
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these rows")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    kafka, results = Kafka(os.environ["KAFKA_BOOTSTRAP"]), {}
    try:
        with tempfile.TemporaryDirectory() as directory:
            for case in (case for case in CASES if case.name in arguments.names or not arguments.names):
                print(f"Timing {case.name}", file=sys.stderr)
                runs = [
                    measure(kafka, case, ours, Path(directory)) for ours in (True, False) * arguments.runs
                ]
                results[case.name] = {"ours": summary(runs[::2]), "raw": summary(runs[1::2])}
    finally:
        kafka.delete(*(topic for topic in kafka.topics() if topic.startswith(PREFIX)))
    Console(width=140).print(table_of(results))
    for key, value in headlines(results).items():
        print(f"{key}: {value:.2f}")
    if path := os.environ.get("OUT"):
        Path(path).write_text(json.dumps(headlines(results) | {"rows": results}, indent=2))


if __name__ == "__main__":
    main()
