"""The few things that the operator changes in Kafka. Each blocks for a bounded time, or raises FaultError."""

from collections.abc import Mapping

from confluent_kafka import KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import NewPartitions

from kafkalistener.kafka.admin import TIMEOUT, Admin
from kafkalistener.kafka.commits import ask_for_commits, commit, commits_in
from kafkalistener.snapshots.group import GroupSnapshot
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
