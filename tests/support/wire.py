"""Produces by hand what no Python client will: a record whose header names are arbitrary bytes."""

import socket
import struct
import time

_PRODUCE, _VERSION = 0, 3


def produce_with_headers(bootstrap, topic, values, headers):
    """To partition 0, on a cluster of one broker. `headers` are pairs of bytes, and a value may be None."""
    batch = _batch(values, headers)
    request = struct.pack(">hhih", _PRODUCE, _VERSION, 1, -1)  # With a correlation id and no client id.
    request += struct.pack(">hhii", -1, -1, 10_000, 1)  # No transaction, acks=all, a timeout, one topic.
    request += struct.pack(">h", len(topic)) + topic.encode() + struct.pack(">iii", 1, 0, len(batch)) + batch
    host, port = bootstrap.rsplit(":", 1)
    with socket.create_connection((host, int(port)), timeout=30) as broker, broker.makefile("rb") as answers:
        broker.sendall(struct.pack(">i", len(request)) + request)
        answer = answers.read(*struct.unpack(">i", answers.read(4)))
    [error] = struct.unpack_from(">h", answer, 18 + len(topic))
    assert error == 0, f"The broker answered with error {error}"


def _batch(values, headers):
    now = int(time.time() * 1000)
    # No compression, the last offset, two timestamps, no producer id, epoch or sequence, and the count.
    checked = struct.pack(">hiqqqhii", 0, len(values) - 1, now, now, -1, -1, -1, len(values))
    for offset, value in enumerate(values):
        record = b"\0\0" + _varint(offset) + _sized(None) + _sized(value) + _varint(len(headers))
        checked += _sized(record + b"".join(_sized(name) + _sized(data) for name, data in headers))
    return struct.pack(">qiibI", 0, len(checked) + 9, -1, 2, _crc32c(checked)) + checked


def _sized(data):
    return _varint(-1) if data is None else _varint(len(data)) + data


def _varint(number):
    rest, encoded = (number << 1) ^ (number >> 63), b""
    while rest > 0x7F:
        rest, encoded = rest >> 7, encoded + bytes([rest & 0x7F | 0x80])
    return encoded + bytes([rest])


def _crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF
