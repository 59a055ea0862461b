"""The few things that the operator changes in Kafka. Each blocks for a bounded time, or raises FaultError."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

from confluent_kafka import IsolationLevel, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import NewPartitions, OffsetSpec

from kafkalistener.kafka.admin import TIMEOUT, Admin
from kafkalistener.kafka.commits import ask_for_commits, commit, commits_in
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.reset import Move
from kafkalistener.snapshots.subscription import PartitionId


def start_at_end(admin: Admin, group_id: str, group: GroupSnapshot) -> int:
    """Carries out `autoOffsetReset: latest` for an unused group, and returns the records passed over."""
    if group.members or not group.partitions or any(p.committed is not None for p in group.partitions):
        return 0
    with admin.requests() as client:
        commit(client, group_id, [TopicPartition(*each.id, each.end) for each in group.partitions])
    return group.lag


def repeat_commits(admin: Admin, group_id: str, last_seen: Mapping[PartitionId, int]) -> None:
    """Commits an empty group's offsets again, with their notes. `last_seen` replaces expired ones."""
    with admin.requests() as client:
        found = commits_in(ask_for_commits(client, group_id))
        commits = [found.get(each) or TopicPartition(*each, offset) for each, offset in last_seen.items()]
        commit(client, group_id, commits)


def plan_reset(
    admin: Admin,
    group_id: str,
    partitions: Sequence[PartitionId],
    to: Literal["earliest", "latest"] | int | datetime,
    *,
    uncommitted: bool,
) -> list[Move]:
    """Changes nothing. An int is an offset."""
    isolation = IsolationLevel.READ_UNCOMMITTED if uncommitted else IsolationLevel.READ_COMMITTED
    with admin.requests() as client:

        def offsets(which: OffsetSpec) -> dict[PartitionId, int]:
            request = {TopicPartition(*each): which for each in partitions}
            answers = client.list_offsets(request, isolation_level=isolation, request_timeout=TIMEOUT)
            return {PartitionId(p.topic, p.partition): each.result().offset for p, each in answers.items()}

        commits = commits_in(ask_for_commits(client, group_id))
        starts, ends = offsets(OffsetSpec.earliest()), offsets(OffsetSpec.latest())  # type: ignore[no-untyped-call]
        if isinstance(to, datetime):
            # A partition with nothing that recent answers -1. Its end was read first, so no record slips by.
            found = offsets(OffsetSpec.for_timestamp(max(int(to.timestamp() * 1000), 0)))
            targets = {id: min(offset, ends[id]) if offset >= 0 else ends[id] for id, offset in found.items()}
        else:
            targets = (
                dict.fromkeys(partitions, to) if isinstance(to, int) else starts if to == "earliest" else ends
            )
    moves = []
    for id in partitions:
        if not starts[id] <= targets[id] <= ends[id]:
            message = f"{id} has no offset {targets[id]}. Choose one from {starts[id]} to {ends[id]}."
            raise FaultError(Fault("OffsetOutOfRange", message))
        old = commits[id].offset if id in commits else None
        moves.append(Move(id, old, targets[id], targets[id] - min(max(old or 0, starts[id]), ends[id])))
    return moves


def move_offsets(admin: Admin, group_id: str, offsets: Mapping[PartitionId, int]) -> None:
    """The broker refuses while the group has a member."""
    with admin.requests() as client:
        commit(client, group_id, [TopicPartition(*id, offset) for id, offset in offsets.items()])


def add_partitions(admin: Admin, topic: str, count: int) -> bool:
    """Grows the topic to `count`. False if it has that many already."""
    with admin.requests() as client:
        answer = client.create_partitions([NewPartitions(topic, count)], request_timeout=TIMEOUT)[topic]
        try:
            answer.result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.INVALID_PARTITIONS:
                raise
            return False
    return True
