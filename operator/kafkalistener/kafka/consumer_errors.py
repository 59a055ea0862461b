"""The errors after which a consumer must not go on."""

from confluent_kafka import KafkaError

from kafkalistener.snapshots.faults import Fault

_UNREADABLE = (KafkaError._BAD_MSG, KafkaError._BAD_COMPRESSION, KafkaError._NOT_IMPLEMENTED)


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
        return Fault("KafkaError", f"The Kafka client cannot go on: {error.str()}")
    return None


def no_valid_offset(partition: str) -> Fault:
    return Fault(
        "NoValidOffset",
        f"{partition} has no valid commit, and autoOffsetReset is error. Commit one, or use earliest.",
    )
