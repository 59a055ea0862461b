"""The errors after which a consumer must not go on."""

import logging

from confluent_kafka import KafkaError

from kafkalistener.kafka.errors import denial
from kafkalistener.snapshots.faults import Fault

_UNREADABLE = (KafkaError._BAD_MSG, KafkaError._BAD_COMPRESSION, KafkaError._NOT_IMPLEMENTED)
log = logging.getLogger(__name__)


def fatal_fault(error: KafkaError, partition: str) -> Fault | None:
    if error.code() == KafkaError._AUTO_OFFSET_RESET:
        return no_valid_offset(partition)
    if error.code() in _UNREADABLE:
        return Fault("UnreadableRecords", f"{partition} holds records that cannot be read ({error.name()}).")
    if error.code() == KafkaError.INCONSISTENT_GROUP_PROTOCOL:
        return Fault(
            "AssignorClash",
            "The group's members use another assignor or protocol. Set assignor to theirs, or stop them.",
        )
    if error.code() == KafkaError._FATAL or error.fatal():
        log.error("Kafka: %s", error.str())  # It may hold the broker's text, which is not for a status.
        return Fault("KafkaError", f"The Kafka client cannot go on ({error.name()}). See the pod's log.")
    # The operator needs only Describe, so it may not see this one.
    return denial(error)


def oversized_fetch(error: KafkaError) -> Fault | None:
    """For what the consumer reports in its error callback. It would fetch the same records for ever."""
    if (
        error.code() == KafkaError._BAD_MSG
        and "Invalid response size" in error.str()
        and "state UP" in error.str()
    ):
        return Fault(
            "RecordTooLarge",
            "A batch of records is larger than the consumer takes: 100 MB, or receive.message.max.bytes."
            " Raise that in config, and the pod's memory with it.",
        )
    return None


def no_valid_offset(partition: str) -> Fault:
    return Fault(
        "NoValidOffset",
        f"{partition} has no valid commit, and autoOffsetReset is error. Commit one, or use earliest.",
    )
