"""Finds the timestamp of a partition's oldest unfinished record, with no right to read it.

Kafka answers "which is the first record from this time on?" to anyone who may describe the topic, so the time
is found by halving. What comes out is the newest timestamp up to that record, which retention goes by.
"""

import time
from collections.abc import Mapping
from math import sqrt
from typing import NamedTuple

from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from kafkalistener.kafka.admin import TIMEOUT
from kafkalistener.snapshots.subscription import PartitionId

_HALVINGS = 16  # Of the age's logarithm, which leaves it within a thousandth.


class Timestamps(NamedTuple):
    first: float
    """Of the first record in the log."""
    wanted: float


def timestamps(client: AdminClient, offsets: Mapping[PartitionId, int]) -> dict[PartitionId, Timestamps]:
    """Leaves out what it cannot find in time. Raises KafkaException."""
    now, deadline = time.time(), time.monotonic() + TIMEOUT
    firsts = _first_from(client, dict.fromkeys(offsets, 0))
    found = {id: Timestamps(stamp, stamp) for id, (_, stamp) in firsts.items()}
    # Ages, between which the record's lies.
    spans = {id: (0.1, now - stamp) for id, (offset, stamp) in firsts.items() if offset < offsets[id]}
    for _ in range(_HALVINGS):
        tries = {id: sqrt(young * old) for id, (young, old) in spans.items() if young < old}
        if not tries:
            break
        if time.monotonic() > deadline:
            return {id: each for id, each in found.items() if id not in tries}
        answers = _first_from(client, {id: now - age for id, age in tries.items()})
        for id, age in tries.items():
            offset, stamp = answers.get(id, (None, 0.0))
            if offset is None or offset > offsets[id]:
                spans[id] = (age, spans[id][1])
            else:
                found[id] = found[id]._replace(wanted=stamp)
                spans[id] = (spans[id][0], 0 if offset == offsets[id] else now - stamp)
    return found


def _first_from(
    client: AdminClient, times: Mapping[PartitionId, float]
) -> dict[PartitionId, tuple[int, float]]:
    request = {TopicPartition(*id): OffsetSpec.for_timestamp(int(each * 1000)) for id, each in times.items()}
    answers = client.list_offsets(request, request_timeout=TIMEOUT)
    results = {PartitionId(p.topic, p.partition): each.result() for p, each in answers.items()}
    return {id: (each.offset, each.timestamp / 1000) for id, each in results.items() if each.offset >= 0}
