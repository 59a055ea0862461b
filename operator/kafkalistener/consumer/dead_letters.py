"""A failed record with the headers of Spring's DeadLetterPublishingRecoverer."""

import struct
import traceback

from confluent_kafka import TIMESTAMP_CREATE_TIME, TIMESTAMP_LOG_APPEND_TIME, Message

from kafkalistener.consumer.outputs import Outgoing
from kafkalistener.consumer.record import Headers, headers_of

_EXCEPTION = "kafka_dlt-exception-"
_TIMESTAMP_TYPES = {TIMESTAMP_CREATE_TIME: b"CreateTime", TIMESTAMP_LOG_APPEND_TIME: b"LogAppendTime"}
_DIAGNOSTIC_BYTES = (16_384, 200, 0)


def dead_letter(message: Message, error: BaseException, topic: str, group_id: str, cause: int) -> Outgoing:
    timestamp_type, timestamp = message.timestamp()
    # On a second trip the origin is appended and the exception replaced.
    headers: Headers = [each for each in headers_of(message) if not each[0].startswith(_EXCEPTION)]
    headers += [
        ("kafka_dlt-original-topic", str(message.topic()).encode()),
        ("kafka_dlt-original-partition", struct.pack(">i", message.partition())),
        ("kafka_dlt-original-offset", struct.pack(">q", message.offset())),
        ("kafka_dlt-original-timestamp", struct.pack(">q", timestamp)),
        ("kafka_dlt-original-timestamp-type", _TIMESTAMP_TYPES.get(timestamp_type, b"NoTimestampType")),
        ("kafka_dlt-original-consumer-group", group_id.encode()),
        (_EXCEPTION + "fqcn", f"{type(error).__module__}.{type(error).__qualname__}".encode()),
    ]
    report = traceback.TracebackException.from_exception(error)  # It copes with a __str__ that raises.
    texts = {"message": str(report), "stacktrace": "".join(report.format())}
    full, *shorter = (
        headers + [(_EXCEPTION + name, _cut(text, limit)) for name, text in texts.items() if limit]
        for limit in _DIAGNOSTIC_BYTES
    )
    return Outgoing(cause, topic, message.value(), message.key(), full, shorter)


def _cut(text: str, limit: int) -> bytes:
    return text.encode(errors="backslashreplace")[:limit].decode(errors="ignore").encode()
