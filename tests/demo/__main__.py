"""Send a burst through a listener, show the lag and the pods, and count what became of each record."""

import argparse
import os
import sys
import time
from pathlib import Path

from kafkalistener.api import manifests
from tests.demo.ledger import Ledger
from tests.demo.stages import DemoFailed, OnCluster, OnThisMachine, Size
from tests.sandbox.environment import INSIDE, NO_CLUSTER
from tests.support.kafka import Kafka

Stage = OnCluster | OnThisMachine

_RECORDS_PER_SECOND = 500
_SECONDS_PER_ROW = 2
_PATIENCE = 90
_BAR = 30


def _row(elapsed: float, ledger: Ledger, lag: int, size: Size, records: int) -> str:
    bar = "#" * -(-lag * _BAR // records)
    pods = ("o" * size.ready).ljust(size.wanted, ".")
    figures = f"{elapsed:4.0f}s {ledger.sent:6} {ledger.receipts():8} {lag:6}"
    return f"{figures} {bar:{_BAR}} {size.ready}/{size.wanted} {pods}"


def _burst(stage: Stage, ledger: Ledger, records: int) -> list[Size]:
    """Sends the records and shows the lag until it is gone, or has stopped moving."""
    print(f"\nSending {records} records, {_RECORDS_PER_SECOND} a second.\n")
    print(f" time   sent  handled    lag {'':{_BAR}} {stage.unit} (ready/wanted)")
    sizes = [stage.size()]
    start = moved = time.monotonic()
    lag = 0
    while (ledger.sent < records or lag) and time.monotonic() - moved < _PATIENCE:
        next_row = time.monotonic() + _SECONDS_PER_ROW
        while (now := time.monotonic()) < next_row:
            ledger.send_up_to(min(records, int((now - start) * _RECORDS_PER_SECOND)))
            time.sleep(0.1)
        before, lag = lag, ledger.lag(stage.group)
        if lag != before:
            moved = now
        sizes.append(stage.size())
        print(_row(now - start, ledger, lag, sizes[-1], records), flush=True)
    return sizes


def _demonstrate(manifest: Path, records: int | None) -> None:
    (listener,) = manifests.listeners(manifest.read_bytes())
    topic, partitions = listener.spec.topic, listener.spec.partitions
    if not (topic and partitions):
        raise DemoFailed(f"{manifest} has to set topic and partitions.")
    kafka = Kafka(os.environ["KAFKA_BOOTSTRAP"])
    stage: Stage = OnCluster(manifest, listener)
    if reason := os.environ.get(NO_CLUSTER):
        print(f"\n{reason}\nSo the manifest runs without Kubernetes, against the real broker.")
        stage = OnThisMachine(manifest, listener, kafka)

    print(f"\nCreating the topic {topic} with {partitions} partitions.")
    ledger = Ledger(kafka, topic, partitions)
    with ledger.topics():
        with stage.running():
            sizes = _burst(stage, ledger, records or stage.records)
            stage.report()
        # Counted once the consumers have stopped, so that a late repeat counts too.
        tally, lag = ledger.tally(), ledger.lag(stage.group)

    most_wanted, most_ready = max(size.wanted for size in sizes), max(size.ready for size in sizes)
    if stage.scales:
        print(f"\nPods grew from {sizes[0].wanted} to {most_ready}, for {partitions} partitions.")
    print(f"\nsent {tally.sent}, handled {tally.handled}, lost {tally.lost}, repeated {tally.repeated}")
    if lag:
        raise DemoFailed(f"the lag stayed at {lag} for {_PATIENCE} s.")
    if tally.lost:
        raise DemoFailed(f"{tally.lost} records were committed and have no receipt.")
    if stage.scales and not most_wanted == most_ready == partitions:
        raise DemoFailed(f"the pods should have grown to {partitions} and no further.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.demo", description=__doc__)
    parser.add_argument("manifest", nargs="?", type=Path, default=Path("examples/demo.yaml"))
    parser.add_argument("--records", type=int, help="the size of the burst")
    arguments = parser.parse_args()
    if INSIDE not in os.environ:
        sys.exit("The demo creates and deletes topics, so it runs only in the sandbox: use `make demo`.")
    try:
        _demonstrate(arguments.manifest, arguments.records)
    except DemoFailed as failure:
        sys.stdout.flush()
        sys.exit(f"The demo failed: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
