"""Starting, hooks, probes, memory, logs and exiting."""

import json
import signal
from pathlib import Path

import pytest

from kafkalistener.snapshots.settings import POD_NAME_VARIABLE, SETTINGS_VARIABLE
from tests.support import eventually
from tests.support.consumers import POD_COMMAND, Process


@pytest.mark.parametrize("keyword", ["", "async "])
def test_hooks_run_in_order_where_the_handler_runs(listener, keyword):
    handler = f"""
    import threading

    def note(what):
        see([what, threading.get_ident() == IMPORTED_ON])

    IMPORTED_ON = threading.get_ident()

    class handle:
        {keyword}def on_start(self): note("start")
        {keyword}def on_assign(self, partitions): note(f"assign {{partitions[0].partition}}")
        {keyword}def __call__(self, record: Record[int]): self.held = record; note("record")
        {keyword}def on_revoke(self, partitions): self.held.ack(); note("revoke")
        {keyword}def on_stop(self): note("stop")
    """
    orders = listener(handler, ackMode="MANUAL")
    orders.send([1])
    consumer = orders.start()
    eventually(lambda: len(orders.seen()) == 3)
    consumer.popen.send_signal(signal.SIGINT)
    assert consumer.exit_code() == 0
    assert orders.seen() == [[what, True] for what in ("start", "assign 0", "record", "revoke", "stop")]
    assert orders.committed() == 1


@pytest.mark.parametrize("keyword", ["", "async "])
def test_max_in_flight_keys_of_one_partition_run_at_once_and_no_more(listener, keyword):
    handler = f"""
    {keyword}def handle(record: Record[int]):
        see(record.value)
        if record.value < 9:
            {"await wait_async" if keyword else "wait"}("go" if record.value else "first")
    """
    orders = listener(handler, ordering="Key", maxInFlight=4)
    keys = "aabcdefgh" + "z" * 3
    orders.kafka.produce_each(orders.topic, ({"value": str(n), "key": key} for n, key in enumerate(keys)))
    orders.start()
    eventually(lambda: len(orders.seen()) >= 4 and orders.note())
    assert sorted(orders.seen()) == [0, 2, 3, 4]
    orders.open("go")
    eventually(lambda: 11 in orders.seen())
    assert (orders.committed(), 1 in orders.seen()) == (0, False)
    orders.open("first")
    orders.has_committed(12)


@pytest.mark.parametrize(
    ("handler", "spec", "message"),
    [
        ("import nothing_here", {}, "HandlerNotImportable: app:handle does not import: ModuleNotFoundError"),
        ("def handle(:", {}, "SyntaxError"),
        ("def other(record): ...", {}, "has no attribute 'handle'"),
        ("def on_start(): raise OSError('hunter2')\ndef handle(r): ...", {}, "on_start raised OSError ("),
        ("async def work(r): ...\ndef handle(r): return work(r)", {}, "returned a coroutine"),
        ("async def handle(r): return asyncio.create_task(asyncio.sleep(9))", {}, "before its work was done"),
        ("def handle(r): ...", {"delivery": "ExactlyOnce"}, "stored_offsets"),
        (
            "def handle(r): ...\ndef stored_offsets(p): return {0: 1}",
            {"delivery": "ExactlyOnce"},
            "must return a dict",
        ),
        (
            "def handle(r): ...",
            {"config": {"fetch.min.byte": 1}},
            "InvalidConfig: The client refuses config: No such",
        ),
        ("def handle(r): ...", {"bootstrapServers": "127.0.0.1:1"}, "the connection was refused"),
    ],
)
def test_what_cannot_work_ends_with_its_cause_and_commits_nothing(listener, handler, spec, message):
    orders = listener(handler, **spec)
    orders.send([1])
    consumer = orders.start()
    assert consumer.exit_code() == 1
    assert message in consumer.log
    assert "hunter2" not in consumer.log
    assert orders.committed() == 0


def test_a_backlog_of_large_records_leaves_memory_bounded(listener):
    orders = listener("def handle(record): wait('go')", 4)
    orders.kafka.produce_each(
        orders.topic, ({"value": b"x" * 175_000, "partition": n % 4} for n in range(2400))
    )
    consumer = orders.start("--port", str(port := orders.free_port()))
    eventually(lambda: orders.metrics(port).get("paused_partitions") == 4)
    orders.open("go")
    eventually(lambda: sum(map(orders.committed, range(4))) == 2400)
    status = dict(line.split(":") for line in Path(f"/proc/{consumer.pid}/status").read_text().splitlines())
    assert int(status["VmHWM"].split()[0]) < 230 * 1024  # Of a backlog of 400 MiB.


def test_probes_and_metrics_follow_the_consumer(listener, protocol):
    handler = """
    def on_start():
        wait("start")

    def handle(record: Record[int]): ...
    """
    orders = listener(handler, groupProtocol=protocol, onError={"skip": True})
    orders.send([1, "{", 3])
    orders.start("--port", str(port := orders.free_port()))
    eventually(lambda: orders.probe(port, "/live") == 200)
    assert orders.probe(port, "/ready") == 503
    orders.open("start")
    orders.has_committed(3)
    assert orders.probe(port, "/ready") == 200
    metrics = orders.metrics(port)
    assert metrics[f"records_total handled {orders.topic}"] == 2
    assert metrics[f"records_total dropped {orders.topic}"] == metrics[f"failures_total {orders.topic}"] == 1

    orders.start("--port", str(spare := orders.free_port()))
    eventually(lambda: orders.probe(spare, "/ready") == 200, "a member with no partition is ready")


def test_it_exits_within_the_grace_period_whatever_hangs(listener):
    handler = """
    def handle(record): ...
    def on_stop(): wait("never")
    """
    orders = listener(handler, template={"spec": {"terminationGracePeriodSeconds": 4}})
    consumer = orders.start()
    consumer.says("Assigned")
    consumer.terminate()
    consumer.exit_code()
    assert "Out of time" in consumer.log


def test_a_handler_may_end_its_own_child_processes(listener):
    handler = """
    import multiprocessing

    def handle(record: Record[int]):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            see(pool.apply(abs, [record.value]))
    """
    orders = listener(handler)
    orders.send([-1, -2])
    consumer = orders.start()
    orders.has_committed(2)
    orders.send([-3])
    orders.sees([1, 2, 3])
    consumer.stop()


def in_a_pod(orders, **settings):
    base = {"version": 1, "brokers": [orders.kafka.bootstrap], "group_id": orders.group}
    settings = json.dumps(base | {"subscription": {"topics": [orders.topic]}} | settings)
    arguments = [POD_COMMAND, "--port", str(orders.free_port())]
    orders.processes.append(
        Process(arguments, orders.directory, {SETTINGS_VARIABLE: settings, POD_NAME_VARIABLE: "pod"})
    )
    return orders.processes[-1]


def test_in_a_pod_a_preview_logs_json_with_the_position_and_no_payload(listener):
    orders = listener(None)
    orders.send(["secret", None])
    consumer = in_a_pod(orders, ack_mode="MANUAL")
    orders.has_committed(2)
    consumer.stop()
    entries = [json.loads(line) for line in consumer.log.splitlines()]
    shown = [(e["topic"], e["partition"], e["offset"], e["message"]) for e in entries if "offset" in e]
    assert shown == [(orders.topic, 0, 0, "6 bytes"), (orders.topic, 0, 1, "A tombstone")]
    assert "secret" not in consumer.log


@pytest.mark.parametrize("newer", [{"retry_topic": "x"}, {"version": 2}, {"ack_mode": "SHARE"}], ids=str)
def test_a_setting_from_a_newer_operator_stops_it(listener, newer):
    consumer = in_a_pod(listener(None), **newer)
    assert consumer.exit_code() == 1
    assert "UnknownSetting" in consumer.log
