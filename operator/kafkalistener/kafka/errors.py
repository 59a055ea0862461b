"""Names the cause of a failed read in our own words; a remote server's text never reaches a status."""

from collections.abc import Sequence

from confluent_kafka import KafkaError

from kafkalistener.snapshots.faults import Fault

UNREACHABLE = "BrokerUnreachable"
_DENIED = (
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
)
_NO_ANSWER = (KafkaError._TIMED_OUT, KafkaError._TRANSPORT, KafkaError._TIMED_OUT_QUEUE)


def classify(error: KafkaError, brokers: Sequence[str], connection_error: KafkaError | None) -> Fault:
    """A request to a dead broker only times out, so the cause comes from the last connection error."""
    if error.code() in _DENIED:
        return Fault("NotAuthorized", f"The broker denied the request ({error.name()}). Check the ACLs.")
    if error.code() not in _NO_ANSWER:
        return Fault("KafkaError", f"The broker answered {error.name()}.")
    if connection_error is None:
        cause = "there was no answer in time"
    elif connection_error.code() == KafkaError._RESOLVE:
        cause = "the name does not resolve"
    elif "refused" in connection_error.str():
        cause = "the connection was refused"
    else:
        cause = "the connection was closed or timed out"
    return Fault(
        UNREACHABLE,
        f"Cannot reach Kafka at {','.join(brokers)}: {cause}. "
        "Check bootstrapServers, and the addresses that the brokers advertise.",
    )
