"""Handlers as users write them, through `kafkalistener.testing`."""

import functools
import json
import socket
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

import msgspec
import pydantic
import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf.duration_pb2 import Duration
lazy from absent import Absent

from kafkalistener import Decoder, Output, Record, RecordFailed, Reject
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.testing import Harness, Undecodable

VALUE = SerializationContext("test", MessageField.VALUE)
AVRO = json.dumps({"type": "record", "name": "Order", "fields": [{"name": "id", "type": "int"}]})


@dataclass
class Plain:
    id: int


class Struct(msgspec.Struct):
    id: int


class Model(pydantic.BaseModel):
    id: int


@dataclass
class Mixed:
    inner: Model


@dataclass
class Opaque:
    inner: list[socket.socket]


type Text = str
type Number = Annotated[int, Decoder(int.from_bytes)]
type Hex[T] = Annotated[T, Decoder(bytes.hex)]
type Models = list[Model]
type Order = Record[Plain]
type Broken = Record[Missing]  # noqa: F821


def received(annotation, *values, **fields):
    records = []

    def handle(record):
        records.append(record)

    handle.__annotations__ = {"record": annotation}
    Harness(handle).send(*values, **fields)
    return records


@pytest.mark.parametrize(
    ("kind", "data", "expected"),
    [
        (bytes, b"\xff", b"\xff"),
        (bytes | None, b"\xff", b"\xff"),
        (str, "é".encode(), "é"),
        (str | None, b"plain", "plain"),
        (dict, b'{"id": 1}', {"id": 1}),
        (Plain, b'{"id": 1, "extra": 2}', Plain(1)),
        (Plain | None, b"null", None),
        (Struct, b'{"id": 1}', Struct(1)),
        (Model, b'{"id": 1}', Model(id=1)),
        (Mixed, b'{"inner": {"id": 1}}', Mixed(Model(id=1))),
        (list[Model], b'[{"id": 1}]', [Model(id=1)]),
        (Annotated[int, Decoder(int.from_bytes)], b"\1\0", 256),
        (Annotated[int, Decoder(int.from_bytes)] | None, b"\1\0", 256),
        (Text, b'"quoted"', '"quoted"'),
        (Number, b"12", 0x3132),
        (Number | None, b"12", 0x3132),
        (Hex[str], b"12", "3132"),
        (Models, b'[{"id": 1}]', [Model(id=1)]),
    ],
)
def test_the_annotation_decodes_values_and_keys_and_leaves_tombstones(kind, data, expected):
    assert [record.value for record in received(Record[kind], data, None)] == [expected, None]
    assert [record.key for record in received(Record[bytes, kind], b"", key=data)] == [expected]
    assert received(Record[kind], data, key=b"\xff")[0].key == b"\xff"


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        (str, b"\xff"),
        (dict, b""),
        (dict, b"[]"),
        (Plain, b'{"id": "1"}'),
        (Model, b"{}"),
        (list, b"[" * 100_000),
    ],
    ids=lambda each: repr(each)[:20],
)
def test_bytes_that_do_not_fit_are_undecodable(kind, data):
    with pytest.raises(Undecodable):
        received(Record[kind], data)


def test_confluents_deserializers_are_decoders():
    registry = SchemaRegistryClient.new_client({"url": "mock://"})
    avro = Annotated[dict, Decoder(AvroDeserializer(registry))]
    assert received(Record[avro], AvroSerializer(registry, AVRO)({"id": 7}, VALUE))[0].value == {"id": 7}
    with pytest.raises(Undecodable):
        received(Record[avro], b'{"id": 7}')

    registry = SchemaRegistryClient.new_client({"url": "mock://"})
    protobuf = Annotated[Duration, Decoder(ProtobufDeserializer(Duration))]
    data = ProtobufSerializer(Duration, registry)(Duration(seconds=7), VALUE)
    assert received(Record[protobuf], data)[0].value.seconds == 7


def test_a_registry_that_is_away_is_not_the_records_fault():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        registry = SchemaRegistryClient(
            {"url": f"http://127.0.0.1:{silent.getsockname()[1]}", "max.retries": 0}
        )
        with pytest.raises(Exception, match="refused") as failure:
            received(Record[Annotated[dict, Decoder(AvroDeserializer(registry))]], b"\0\0\0\0\1\2")
    assert not isinstance(failure.value, Undecodable)


def test_a_record_has_its_position_and_shows_no_payload():
    [record] = received(Record, b"secret", headers=[("a", "1"), ("a", None)])
    assert (record.topic, record.partition, record.offset, record.id) == ("test", 0, 0, "test:0:0")
    assert record.headers == [("a", b"1"), ("a", None)]
    assert repr(record) == "Record(test:0:0)"


def test_ids_from_a_header_differ_whenever_the_bytes_do():
    harness = Harness(lambda record: record.id, id_header="id")
    given = [b"order-7", b"\xff", b"%FF", b"a b", b"", None]
    ids = [harness.send(b"", headers={"id": each}).outputs[0].value for each in given]
    assert ids == [b"order-7", b"%FF", b"%25FF", b"a%20b", b"test:0:4", b"test:0:5"]


@pytest.mark.parametrize("result", [Plain(1), Struct(1), Model(id=1), {"id": 1}])
def test_results_are_encoded_as_they_would_be_decoded(result):
    assert Harness(lambda _: result).send(b"", key="k").outputs == [Output(b'{"id":1}', b"k", [])]


def test_the_harness_runs_hooks_async_batches_acks_and_nacks():
    class Handler:
        def __init__(self):
            self.calls = []

        async def on_start(self):
            self.calls.append("start")

        def stored_offsets(self, partitions):
            return {partitions[0]: 10}

        async def __call__(self, records: list[Record[int]]):
            await records[0].ack()
            records[1].nack(timedelta(minutes=1))

        def on_stop(self):
            self.calls.append("stop")

    with Harness(Handler) as harness:
        result = harness.send(1, 2, 3)
    assert (result.acked, result.nacked, result.delay) == ([10], 11, 60)
    assert harness.handler.calls == ["start", "stop"]


def test_the_harness_raises_what_the_handler_raises():
    def handle(records: list[Record[int]]):
        if records[0].value:
            raise Reject("negative", record=records[0])
        raise RecordFailed(records[0]) from ZeroDivisionError()

    with pytest.raises(Reject, match="negative"):
        Harness(handle).send(-1)
    with pytest.raises(ZeroDivisionError):
        Harness(handle).send(0)


def test_partials_methods_and_quoted_annotations_are_handlers():
    class Shop:
        def handle(self, record: "Record[Plain]", factor=1):  # noqa: UP037
            return record.value.id * factor

    for handler, expected in ((Shop().handle, b"2"), (functools.partial(Shop().handle, factor=3), b"6")):
        assert Harness(handler).send({"id": 2}).outputs[0].value == expected


def test_an_alias_may_name_the_record():
    assert received(Order, {"id": 1})[0].value == Plain(1)
    assert received(list[Order], {"id": 1})[0][0].value == Plain(1)


def test_a_hooks_annotations_need_not_be_importable():
    class Handler:
        def __call__(self, record):
            return self.assigned

        def on_assign(self, partitions: list[Missing]):  # noqa: F821
            self.assigned = len(partitions)

    with Harness(Handler) as harness:
        assert harness.send(b"").outputs[0].value == b"1"


def generator(record):
    yield record


def two_arguments(key, value): ...
def bare_value(order: Plain): ...
def unknown_class(record: Record[Opaque]): ...
def unknown_name(record: Record[Missing]): ...  # noqa: F821
def unknown_in_alias(record: Broken): ...
def unknown_module(record: Record[Absent]): ...


@pytest.mark.parametrize(
    ("handler", "message"),
    [
        (generator, "Return a list"),
        (two_arguments, "must take one record"),
        (bare_value, r"Annotate it with Record\["),
        (unknown_class, "add a Decoder"),
        (unknown_name, "'Missing' is not defined"),
        (unknown_in_alias, "'Missing' is not defined"),
        (unknown_module, "No module named 'absent'"),
        ("text", "cannot be called"),
    ],
)
def test_a_handler_that_could_not_work_is_refused_with_the_fix(handler, message):
    with pytest.raises(FaultError, match=message):
        Harness(handler)
