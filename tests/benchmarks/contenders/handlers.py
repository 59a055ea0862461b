"""Our contenders: handlers as users write them."""

import asyncio
import time

from meter import Order, count, count_with_delay

from kafkalistener import Record, Reject


def each(record: Record[Order]):
    count(1)


def batch(records: list[Record[Order]]):
    count(len(records))


async def each_async(record: Record[Order]):
    count(1)


def acking(record: Record[Order]):
    record.ack()
    count(1)


def forwarding(record: Record[Order]):
    return record.value


def rejecting(record: Record[Order]):
    if record.value.id % 100 == 0:
        raise Reject


def waiting(record: Record[Order]):
    time.sleep(0.01)
    count(1)


async def waiting_async(record: Record[Order]):
    await asyncio.sleep(0.01)
    count(1)


def timing(record: Record[Order]):
    count_with_delay(record.value)
