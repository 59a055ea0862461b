"""librdkafka properties for each of a pod's clients."""

from kafkalistener.kafka.connection import Properties, common_properties, connection_of
from kafkalistener.snapshots.settings import ConsumerSettings


def admin(settings: ConsumerSettings, client_id: str) -> Properties:
    return common_properties(connection_of(settings), client_id)


def consumer(settings: ConsumerSettings, client_id: str) -> Properties:
    tuning: Properties = {
        # 0 lets the kernel grow the buffer to several MB. A fixed size would turn that off, and be cut down
        # to net.core.rmem_max, which is 208 KB on most nodes.
        "socket.receive.buffer.bytes": 0,
        # At the default of 1 s the fetcher sleeps long after a fast handler has emptied its queue.
        "fetch.queue.backoff.ms": 5,
        # A small record takes several times its size in the client. The first of these also bounds a fetch.
        "queued.max.messages.kbytes": 4096,
        "queued.min.messages": 20_000,
        # New partitions and topics would otherwise wait five minutes.
        "topic.metadata.refresh.interval.ms": 10_000,
    }
    owned: Properties = {
        "group.id": settings.group_id,
        "group.protocol": settings.group_protocol,
        "auto.offset.reset": settings.offset_reset,
        "enable.auto.commit": False,
        "enable.auto.offset.store": False,
        "enable.partition.eof": True,
    }
    if settings.group_protocol == "classic":
        tuning["heartbeat.interval.ms"] = 1000  # A member learns of a rebalance from its next heartbeat.
        owned["partition.assignment.strategy"] = settings.assignor
    return admin(settings, client_id) | tuning | settings.config | owned


def producer(settings: ConsumerSettings, client_id: str) -> Properties:
    tuning: Properties = {
        "partitioner": "murmur2_random",  # Java's, so that a key lands where other producers put it.
        "message.max.bytes": 100_000_000,  # The topic's own limit decides.
        "topic.metadata.propagation.max.ms": 1000,  # A missing topic fails soon, and holds up nothing else.
    }
    owned: Properties = {"enable.idempotence": True}
    if settings.transactional:
        # After a crash, the open transaction holds up the next owner and every reader for this long.
        tuning["transaction.timeout.ms"] = 10_000
        # Starting over from the bootstrap list can hang a transaction. A failed producer is replaced anyway.
        tuning["metadata.recovery.strategy"] = "none"
        owned["transactional.id"] = f"{settings.group_id}.{client_id}"
    else:
        tuning["message.timeout.ms"] = 0  # Giving up and sending again could repeat or reorder outputs.
    return admin(settings, client_id) | tuning | settings.config | owned
