"""Arroyo: a task and then a commit, once a second, as in its guide."""

from arroyo import Topic
from arroyo.backends.kafka import KafkaConsumer
from arroyo.backends.kafka.configuration import build_kafka_consumer_configuration
from arroyo.commit import ONCE_PER_SECOND
from arroyo.processing import StreamProcessor
from arroyo.processing.strategies import CommitOffsets, ProcessingStrategyFactory, RunTask
from meter import TASK, count, count_with_delay, decode


def each(message):
    decode(message.payload.value)
    count(1)


def timing(message):
    count_with_delay(decode(message.payload.value))


class Factory(ProcessingStrategyFactory):
    def create_with_partitions(self, commit, partitions):
        return RunTask(globals()[TASK.style], CommitOffsets(commit))


configuration = build_kafka_consumer_configuration(
    {},
    group_id=TASK.membership["group.id"],
    bootstrap_servers=[TASK.membership["bootstrap.servers"]],
    auto_offset_reset="earliest",
)
consumer = KafkaConsumer(configuration | TASK.tuning)
StreamProcessor(consumer, Topic(TASK.topic), Factory(), ONCE_PER_SECOND).run()
