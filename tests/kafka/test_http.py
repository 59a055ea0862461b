"""`handler.http`, against a real server on loopback."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, unquote_to_bytes

import pytest

from tests.sandbox.processes import free_port
from tests.support import eventually


class App:
    """Answers each body with the next of the answers listed for it, and then with 204."""

    def __init__(self):
        self.port = free_port("127.0.0.1")
        self.calls = []
        self.answers = {}
        self._server = None

    def start(self):
        app = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                call = {"body": body, "headers": self.headers, "path": self.path, "peer": self.client_address}
                app.calls.append(SimpleNamespace(**call, time=time.monotonic()))
                status, headers, reply = (app.answers.get(body) or [(204, {}, b"")]).pop(0)
                if status is None:
                    self.rfile.read(1)  # Until the consumer gives up.
                    return
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(reply)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_): ...

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()

    def answer(self, body, *statuses, headers=None, reply=b""):
        self.answers[body] = [(status, headers or {}, reply) for status in statuses]

    def bodies(self):
        return [call.body for call in self.calls]


@pytest.fixture
def app():
    app = App()
    yield app
    app.stop()


@pytest.fixture
def posting(listener, app):
    def make(http=None, **spec):
        orders = listener(None, image="app", **spec)
        orders.spec["handler"] = {"http": {"port": app.port} | (http or {})}
        return orders

    return make


def test_records_arrive_as_cloud_events_that_decode_to_the_same_bytes(posting, app, kafka):
    orders = posting({"path": "/events?v=1", "contentType": "application/json"}, idHeader="id")
    trace = b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    attack = b"x\r\nInjected: 1"
    headers = [("a&b=", b"\xff&="), ("n", None), ("n", b""), ("traceparent", trace), ("id", attack)]
    headers += [("content-type", attack), ("x\r\nInjected", b"1")]
    event = [
        ("ce_specversion", b"1.0"),
        ("ce_type", "créé".encode()),
        ("ce_x\r\nInjected", b"1"),
        ("ce_id", b"7"),
    ]
    kafka.produce_each(
        orders.topic,
        [
            {"key": attack + b"\x00\xff", "value": b"\x00\xff", "headers": headers},
            {"key": b"", "value": b"", "timestamp": 1_700_000_000_123},
            {"value": None},
            {"value": b"<a/>", "headers": [*event, ("content-type", b"text/xml")]},
        ],
    )
    app.start()
    orders.start()
    orders.has_committed(4)
    assert app.bodies() == [b"\x00\xff", b"", b"", b"<a/>"]
    assert len({call.peer for call in app.calls}) == 1
    assert not any("Injected" in name for call in app.calls for name in call.headers)
    binary, empty, tombstone, passed = (call.headers for call in app.calls)
    assert unquote_to_bytes(binary["Kafka-Key"]) == attack + b"\x00\xff"
    pairs = (pair.partition("=") for pair in binary["Kafka-Headers"].split("&"))
    assert [
        (unquote(name), unquote_to_bytes(value) if has else None) for name, has, value in pairs
    ] == headers
    assert unquote_to_bytes(binary["Idempotency-Key"]) == attack
    assert (binary["traceparent"], binary["Content-Type"]) == (trace.decode(), "application/json")
    assert app.calls[0].path == "/events?v=1"
    assert empty["ce-id"] == empty["Idempotency-Key"] == f"{orders.topic}:0:1"
    assert (empty["ce-specversion"], empty["ce-time"]) == ("1.0", "2023-11-14T22:13:20.123+00:00")
    assert (empty["Kafka-Key"], empty["Kafka-Tombstone"]) == ("", None)
    assert (tombstone["Kafka-Key"], tombstone["Kafka-Tombstone"]) == (None, "true")
    assert (unquote(passed["ce-type"]), passed["ce-id"], passed["Content-Type"]) == ("créé", "7", "text/xml")


def test_the_status_code_decides_what_becomes_of_a_record(posting, app, kafka):
    letters = kafka.topic()
    policy = {"deadLetterTopic": letters, "attempts": 2, "backoff": "10ms"}
    orders = posting({"timeout": "2s"}, onError=policy)
    app.answer(b"busy", 401, 403, 429, 503)
    app.answer(b"flaky", 500)
    app.answer(b"broken", 404, 502)
    app.answer(b"slow", None, 409)
    app.answer(b"bad", 400)
    app.answer(b"moved", 307, headers={"Location": "/elsewhere"})
    app.answer(b"later", 429, headers={"Retry-After": "1"})
    orders.send(app.answers)
    app.start()
    orders.start()
    orders.has_committed(7)
    calls = {body.decode(): app.bodies().count(body) for body in app.answers}
    assert calls == {"busy": 5, "flaky": 2, "broken": 2, "slow": 2, "bad": 1, "moved": 1, "later": 2}
    assert app.calls[-1].time - app.calls[-2].time >= 1
    causes = {m.value(): dict(m.headers())["kafka_dlt-exception-fqcn"][-7:] for m in kafka.read(letters)}
    assert causes == {b"broken": b"Http502", b"slow": b"Http409", b"bad": b"Http400", b"moved": b"Http307"}


@pytest.mark.parametrize("delivery", ["AtLeastOnce", "AtMostOnce"])
def test_it_joins_once_the_app_listens_and_drops_nothing_while_the_app_is_away(posting, app, kafka, delivery):
    orders = posting(onError={"skip": True}, delivery=delivery)
    consumer = orders.start()
    consumer.says("Waiting for the app")
    assert kafka.members(orders.group) == []
    app.start()
    consumer.says("Assigned")
    app.stop()
    orders.send([1, 2])
    assert eventually(lambda: orders.note().get("e")) == "ConnectionRefused"
    consumer.stop()
    assert orders.committed() == 0
    app.start()
    orders.start()
    eventually(lambda: app.bodies() == [b"1", b"2"])


def test_the_answers_body_is_the_output(posting, app, kafka):
    results = kafka.topic()
    orders = posting(outputTopic=results, delivery="ExactlyOnce")
    app.answer(b"2", 200, reply=b"four")
    orders.send([1, 2], key="k")
    app.start()
    orders.start()
    orders.has_committed(2)
    assert [(m.key(), m.value()) for m in kafka.read(results)] == [(b"k", b"four")]


def test_a_dead_letters_diagnostics_do_not_overflow_the_apps_header_limit(posting, app):
    orders = posting()
    orders.send([1], headers={"own": "kept", "kafka_dlt-exception-stacktrace": "line\n" * 3000})
    app.start()
    orders.start()
    orders.has_committed(1)
    assert app.calls[0].headers["Kafka-Headers"] == "own=kept"
