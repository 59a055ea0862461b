"""Beyond a stated limit there is a message, and nothing is passed over."""

from kafkalistener.kafka import reader
from kafkalistener.kafka.admin import Admin
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.subscription import Subscription


def test_a_record_that_is_too_large_stops_the_consumer_until_the_limit_is_raised(listener):
    small = {"message.max.bytes": 100_000, "fetch.max.bytes": 100_000, "receive.message.max.bytes": 200_000}
    orders = listener("def handle(record):\n    see(len(record.value))\n", config=small)
    orders.send([bytes(500_000)])
    orders.send([b"after"])
    consumer = orders.start()
    assert consumer.exit_code() == 1
    assert "RecordTooLarge" in consumer.log
    assert (orders.seen(), orders.committed()) == ([], 0)

    orders.start(config=orders.spec["config"] | {"receive.message.max.bytes": 1_000_000})
    orders.sees([500_000, 5])


def test_a_listener_with_too_many_partitions_is_refused_and_its_neighbour_is_read(kafka, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PARTITIONS", 2)
    kafka.commits("makes the offsets topic")
    within, beyond = (reader.GroupQuery("group", Subscription((kafka.topic(count),))) for count in (2, 3))
    readings = reader.Reader(Admin(Connection((kafka.bootstrap,)))).read([within, beyond])
    assert (len(readings[within].partitions), readings[beyond].reason) == (2, "LimitExceeded")
