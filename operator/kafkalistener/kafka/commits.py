"""Reads and writes a group's commits from outside the group."""

from collections.abc import Iterable
from concurrent.futures import Future
from typing import Any

from confluent_kafka import ConsumerGroupTopicPartitions, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient

from kafkalistener.kafka.admin import TIMEOUT
from kafkalistener.snapshots.subscription import PartitionId


def ask_for_commits(client: AdminClient, group_id: str) -> Future[Any]:
    request = [ConsumerGroupTopicPartitions(group_id)]
    return client.list_consumer_group_offsets(request, request_timeout=TIMEOUT)[group_id]


def commits_in(answer: Future[Any]) -> dict[PartitionId, TopicPartition]:
    listed = answer.result().topic_partitions or []
    _raise_partition_error(listed)
    return {PartitionId(each.topic, each.partition): each for each in listed if each.offset >= 0}


def commit(client: AdminClient, group_id: str, offsets: list[TopicPartition]) -> None:
    request = [ConsumerGroupTopicPartitions(group_id, offsets)]
    answer = client.alter_consumer_group_offsets(request, request_timeout=TIMEOUT)[group_id].result()
    _raise_partition_error(answer.topic_partitions)


def _raise_partition_error(partitions: Iterable[TopicPartition]) -> None:
    """The admin client reports these errors per partition and raises nothing."""
    for partition in partitions:
        if partition.error:
            raise KafkaException(partition.error)
