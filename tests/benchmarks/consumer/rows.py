"""What is timed. A row's contenders read the same topic in turn, and are compared with its first."""

from dataclasses import dataclass

from tests.benchmarks.consumer.contenders import Framework, OnALaptop, Ours, Raw, Spring
from tests.benchmarks.consumer.records import Backlog


@dataclass(frozen=True)
class Row:
    title: str
    backlog: Backlog | None
    """With none, records come one by one while the contender runs, and their delay is measured."""
    contenders: dict
    seconds: float = 1.0
    more_runs: int = 0
    """For a headline figure, whose median has to be steadier."""
    by_commits: bool = False
    """Counts what the broker holds as committed, where a record's work goes on after its handler."""


def _beside_raw(title, backlog):
    return Row(title, backlog, {"raw loop": Raw(), "ours": Ours()})


def _mode(ack_mode, handler="handlers:each", **spec):
    return Ours(handler, {"ackMode": ack_mode} | spec)


ORDERS = Backlog(4_000_000)
ONE_PARTITION = Backlog(3_000_000, partitions=1)
FRAMEWORKS = ("Quix Streams", "Arroyo", "FastStream")
_BY_KEY = {"ordering": "Key"}
_WIDE = _BY_KEY | {"maxInFlight": 256}
# With the default of 500, its first consumer would keep the others out of the group for 5 s.
_EIGHT_CONSUMERS = {"spring.kafka.listener.concurrency": 8, "spring.kafka.consumer.max-poll-records": 50}
_OUTPUTS = {"outputTopic": "OUTPUT"}

ROWS = {
    "peers": Row(
        "100-byte JSON, a handler call for each record",
        ORDERS,
        {
            "raw loop": Raw(),
            "ours": Ours(),
            "Quix Streams": Framework("quix"),
            "Arroyo": Framework("arroyo"),
            "FastStream": Framework("faststream"),
            "raw loop, no commits": Raw("uncommitted"),
            "Spring Kafka": Spring(patience=6),
        },
        seconds=1.2,
        more_runs=2,
    ),
    "batch": Row(
        "A batch handler",
        ORDERS,
        {
            "raw loop": Raw("batch"),
            "ours": Ours("handlers:batch"),
            "FastStream": Framework("faststream", "batch"),
        },
        seconds=1.2,
        more_runs=2,
    ),
    "record": Row(
        "A confirmed commit for each record",
        ORDERS,
        {
            "raw loop": Raw("committing"),
            "RECORD": _mode("RECORD"),
            "MANUAL_IMMEDIATE": _mode("MANUAL_IMMEDIATE", "handlers:acking"),
            "AtMostOnce": Ours(spec={"delivery": "AtMostOnce"}),
        },
    ),
    "record-1": Row(
        "The same on 1 partition", ONE_PARTITION, {"raw loop": Raw("committing"), "RECORD": _mode("RECORD")}
    ),
    "io": Row(
        "10 ms of I/O for each record, 10,000 keys in order",
        ORDERS,
        {
            "Spring Kafka, 8 consumers": Spring("waiting", _EIGHT_CONSUMERS, patience=3),
            "ours, threads": Ours("handlers:waiting", _WIDE),
            "ours, async": Ours("handlers:waiting_async", _WIDE),
            "ours, 8 calls in partition order": Ours("handlers:waiting", {"maxInFlight": 8}),
        },
        seconds=2,
    ),
    "latency": Row(
        "100 records/s",
        None,
        {
            "raw loop": Raw("timing"),
            "ours": Ours("handlers:timing"),
            "Quix Streams": Framework("quix", "timing"),
            "Arroyo": Framework("arroyo", "timing"),
            "FastStream": Framework("faststream", "timing"),
            "Spring Kafka": Spring("timing"),
        },
        seconds=4,
    ),
    "modes": Row(
        "Other ack modes and orderings",
        ORDERS,
        {
            "raw loop": Raw(),
            "BATCH, by `kafkalistener run`": OnALaptop(),
            "async handler": Ours("handlers:each_async"),
            "TIME": _mode("TIME"),
            "AUTO": _mode("AUTO"),
            "COUNT of 1": _mode("COUNT"),
            "COUNT_TIME of 1,000": _mode("COUNT_TIME", ackCount=1000),
            "MANUAL": _mode("MANUAL", "handlers:acking"),
            "Key, threads": Ours(spec=_BY_KEY),
            "Key, async": Ours("handlers:each_async", _BY_KEY),
            "Unordered, async": Ours("handlers:each_async", {"ordering": "Unordered"}),
        },
    ),
    "outputs": Row(
        "An output for each record",
        ORDERS,
        {"raw loop": Raw("forwarding"), "ours": Ours("handlers:forwarding", _OUTPUTS)},
        seconds=1.5,
        by_commits=True,
    ),
    "transactions": Row(
        "The same in transactions",
        ORDERS,
        {
            "raw loop": Raw("transacting"),
            "ours": Ours("handlers:forwarding", _OUTPUTS | {"delivery": "ExactlyOnce"}),
        },
        seconds=1.5,
        by_commits=True,
    ),
    "dead-letters": Row(
        "1 record in 100 becomes a dead letter",
        ORDERS,
        {
            "raw loop": Raw("rejecting"),
            "ours": Ours("handlers:rejecting", {"onError": {"deadLetterTopic": "OUTPUT"}}),
        },
        seconds=1.5,
        by_commits=True,
    ),
    "http": Row(
        "An HTTP request for each record",
        ORDERS,
        {"raw loop": Raw("posting"), "ours": Ours(None), "ours, 64 keys": Ours(None, _BY_KEY)},
        seconds=2,
        by_commits=True,
    ),
    "1-partition": _beside_raw("1 partition", ONE_PARTITION),
    "1000-partitions": _beside_raw("1,000 partitions", Backlog(1_500_000, partitions=1000)),
    "10B": _beside_raw("10-byte records", Backlog(2_500_000, size=10)),
    "10kB": _beside_raw("10 kB records", Backlog(120_000, size=10_000)),
    "1MB": _beside_raw("1 MB records", Backlog(1200, size=1_000_000)),
    "dressed": _beside_raw("Three headers, and zstd", Backlog(1_500_000, dressed=True)),
}
