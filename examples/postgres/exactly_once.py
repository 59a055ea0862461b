"""Keeps the offsets in the same transaction as the results."""

from database import Payment, book, connection

from kafkalistener import PartitionId, Record

# A compare-and-set. If two pods believe that they own a partition, only one of them wins each record.
ADVANCE = """
    INSERT INTO offsets VALUES (%(topic)s, %(partition)s, %(offset)s::bigint + 1)
    ON CONFLICT (topic, partition) DO UPDATE SET next = excluded.next WHERE offsets.next <= %(offset)s
"""


def stored_offsets(partitions: list[PartitionId]) -> dict[PartitionId, int]:
    rows = connection().execute("SELECT topic, partition, next FROM offsets")
    return {PartitionId(topic, partition): offset for topic, partition, offset in rows}


def handle(record: Record[Payment]) -> None:
    db = connection()
    position = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
    with db.transaction():
        if db.execute(ADVANCE, position).rowcount:
            book(db, record.value)
