"""A record as the headers of a binary-mode CloudEvent. Whatever came from the record is percent-encoded."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from kafkalistener.consumer.record import Headers, Record

_EPOCH = datetime.fromtimestamp(0, UTC)
_LAST_MILLISECOND = 253_402_300_799_999
_ROOMY_HEADER = 4000  # Most servers refuse a request with more than 8 kB of headers.
_DIAGNOSTICS = ("kafka_dlt-exception-message", "kafka_dlt-exception-stacktrace")
_ATTRIBUTE = re.compile(r"ce_([a-z0-9]{1,64})")
_PRINTABLE = re.compile(rb"[!-~]([ -~]{0,1022}[!-~])?")
# The CloudEvents HTTP binding encodes spaces, quotes, percent signs and all that is not visible ASCII.
_UNENCODED = "".join(chr(code) for code in range(0x21, 0x7F) if chr(code) not in '"%')


def http_headers(record: Record[bytes | None], default_content_type: str) -> dict[str, str]:
    pairs = record.headers
    latest = {name.lower(): value for name, value in pairs if value is not None}
    headers = {
        "Content-Type": default_content_type,
        "Idempotency-Key": record.id,
        "Kafka-Topic": record.topic,
        "Kafka-Partition": str(record.partition),
        "Kafka-Offset": str(record.offset),
        "Kafka-Timestamp": str(record.timestamp),
    }
    for name in ("Content-Type", "traceparent", "tracestate"):
        if _PRINTABLE.fullmatch(value := latest.get(name.lower(), b"")):
            headers[name] = value.decode()
    if record.key is not None:
        headers["Kafka-Key"] = quote(record.key, "")
    if pairs:
        headers["Kafka-Headers"] = _as_query(pairs)
        if len(headers["Kafka-Headers"]) > _ROOMY_HEADER:  # Or no dead letter could be replayed.
            headers["Kafka-Headers"] = _as_query([pair for pair in pairs if pair[0] not in _DIAGNOSTICS])
    if record.value is None:
        headers["Kafka-Tombstone"] = "true"
    if headers["Content-Type"].lower().startswith("application/cloudevents"):
        return headers  # The body is a whole event already.
    return headers | _attributes(record, latest)


def _as_query(pairs: Headers) -> str:
    return "&".join(
        quote(name, "") + ("" if value is None else f"={quote(value, '')}") for name, value in pairs
    )


def _attributes(record: Record[bytes | None], latest: dict[str, bytes]) -> dict[str, str]:
    if "ce_specversion" in latest:
        found = ((_ATTRIBUTE.fullmatch(name), value) for name, value in latest.items())
        return {f"ce-{name[1]}": quote(value, _UNENCODED) for name, value in found if name}
    attributes = {
        "ce-specversion": "1.0",
        "ce-type": "dev.kafkalistener.record",
        "ce-source": f"/topics/{record.topic}",
        "ce-id": quote(record.id, _UNENCODED),
    }
    if 0 <= record.timestamp <= _LAST_MILLISECOND:
        time = _EPOCH + timedelta(milliseconds=record.timestamp)
        attributes["ce-time"] = time.isoformat(timespec="milliseconds")
    return attributes
