"""The handler of a listener that names none."""

import logging

from kafkalistener.consumer.handler import Handler
from kafkalistener.consumer.record import Record
from kafkalistener.snapshots.settings import ConsumerSettings

log = logging.getLogger(__name__)


def preview_handler(settings: ConsumerSettings) -> Handler:
    def show(record: Record[bytes | None]) -> None:
        position = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
        log.info("A tombstone" if record.value is None else f"{len(record.value)} bytes", extra=position)
        if settings.ack_mode.manual:
            record.ack()

    return Handler(show)
