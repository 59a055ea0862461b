"""What the other tests take for granted about the sandbox."""

import json
import os
import socket
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

from tests.sandbox.broker import Broker
from tests.sandbox.layout import CHECKOUT
from tests.sandbox.postgres import Postgres
from tests.support import eventually
from tests.support.kafka import Kafka


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_no_route_leads_out():
    routes = json.loads(subprocess.check_output(["ip", "-json", "route"]))
    assert routes
    assert [route for route in routes if not route["dst"].startswith(("10.96.", "10.244."))] == []


def test_prometheus_scrapes_the_operator():
    query = urllib.parse.urlencode({"query": 'up{namespace="kafkalistener-system"} == 1'})

    def series():
        with urllib.request.urlopen(f"{os.environ['PROMETHEUS_URL']}/api/v1/query?{query}") as response:
            return json.load(response)["data"]["result"]

    assert eventually(series, "a scrape of the operator")[0]["metric"]["pod"].startswith("kafkalistener-")


def test_a_private_broker_keeps_its_records_through_a_kill():
    with Broker() as broker:
        port = int(broker.bootstrap.rpartition(":")[2])
        before = Kafka(broker.bootstrap)
        topic = before.topic()
        before.produce(topic, [b"kept"])
        del before
        broker.kill()
        assert not is_listening(port)
        broker.start()
        assert [message.value() for message in Kafka(broker.bootstrap).read(topic)] == [b"kept"]
    assert not is_listening(port)


def test_a_private_postgres_serves_and_is_gone_on_exit():
    with Postgres() as postgres:
        postgres.query("CREATE TABLE numbers AS SELECT generate_series(1, 4) AS n")
        assert postgres.query("SELECT sum(n) FROM numbers") == "10"
        data = Path(postgres.query("SHOW data_directory"))
        assert data.stat().st_uid != 0
    assert not is_listening(urllib.parse.urlsplit(postgres.url).port)
    assert not data.parent.exists()


def test_a_private_server_ends_with_a_test_that_is_killed():
    script = """
from tests.sandbox.postgres import Postgres
with Postgres() as postgres:
    print(postgres.query("SHOW port"), postgres.query("SHOW data_directory"), flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=CHECKOUT, text=True, **pipes) as owner:
        port, data = owner.stdout.readline().split()
        assert is_listening(int(port))
        owner.kill()
    eventually(lambda: not is_listening(int(port)) and not Path(data).exists(), "the server is gone")
