"""FastStream: at least once, with no log line for each record and no second validation of the value."""

import asyncio

from faststream import AckPolicy, FastStream
from faststream.confluent import KafkaBroker
from meter import TASK, count, count_with_delay, decode


async def decode_one(message):
    return decode(message.body)


async def decode_all(message):
    return list(map(decode, message.body))


async def each(order):
    count(1)


async def batch(orders):
    count(len(orders))


async def timing(order):
    count_with_delay(order)


broker = KafkaBroker(TASK.membership["bootstrap.servers"], config=TASK.tuning, logger=None, apply_types=False)
batches = TASK.style == "batch"
broker.subscriber(
    TASK.topic,
    group_id=TASK.membership["group.id"],
    auto_offset_reset="earliest",
    ack_policy=AckPolicy.NACK_ON_ERROR,  # Its default commits before the handler has run.
    check_crcs=False,  # As the other clients on librdkafka.
    **({"batch": True, "max_records": 500, "decoder": decode_all} if batches else {"decoder": decode_one}),
)(globals()[TASK.style])
asyncio.run(FastStream(broker).run())
