"""The examples that need a database or several listeners, as they are written."""

import json
import shutil

import pytest
import yaml

from tests.sandbox.layout import CHECKOUT
from tests.sandbox.postgres import Postgres
from tests.support import eventually
from tests.support.consumers import COMMAND, Process

EXAMPLES = CHECKOUT / "examples"


@pytest.fixture
def database():
    with Postgres() as server:
        server.query((EXAMPLES / "postgres/schema.sql").read_text())
        yield server


def payments(listener, name):
    spec = yaml.safe_load((EXAMPLES / f"postgres/{name}.yaml").read_text())["spec"]
    made = listener(None, **{key: spec[key] for key in spec.keys() - {"bootstrapServers", "topic"}})
    shutil.copytree(EXAMPLES / "postgres", made.directory, dirs_exist_ok=True)
    return made


def pay(orders, amounts):
    records = (
        {"key": "a", "value": json.dumps({"account": "a", "cents": n}), "headers": {"payment-id": f"p{n}"}}
        for n in amounts
    )
    orders.kafka.produce_each(orders.topic, records)


def booked(database):
    return [int(cents) for cents in database.query("SELECT cents FROM payments ORDER BY number").split()]


def test_deduplication_books_a_payment_once_however_often_it_is_sent_or_read(listener, database):
    orders = payments(listener, "deduplicate")
    pay(orders, [1, 2, 1, 3, 2])
    orders.start(environment={"DATABASE_URL": database.url})
    orders.start(environment={"DATABASE_URL": database.url}, groupId=f"{orders.group}-again")
    orders.has_committed(5)
    eventually(lambda: orders.kafka.committed(f"{orders.group}-again", orders.topic) == {0: 5})
    assert booked(database) == [1, 2, 3]


def test_the_database_says_where_to_start_and_kafka_mirrors_it(listener, database):
    orders = payments(listener, "exactly-once")
    environment = {"DATABASE_URL": database.url}
    database.query(f"INSERT INTO offsets VALUES ('{orders.topic}', 0, 2)")
    pay(orders, range(6))
    consumer = orders.start(
        "--port", str(port := orders.free_port()), environment=environment, autoOffsetReset="error"
    )
    orders.has_committed(6)
    assert booked(database) == [2, 3, 4, 5]
    assert orders.metrics(port)[f"records_total handled {orders.topic}"] == 4
    consumer.stop()

    # As after a restore from a backup: the database is behind Kafka's mirror, and away at first.
    database.query("DELETE FROM payments WHERE cents >= 4; UPDATE offsets SET next = 4")
    database.query("ALTER TABLE offsets RENAME TO away")
    orders.start(environment=environment).says("stored_offsets failed: UndefinedTable", times=2)
    pay(orders, [6])
    database.query("ALTER TABLE away RENAME TO offsets")
    orders.has_committed(7)
    assert booked(database) == [2, 3, 4, 5, 6]


def test_a_listener_on_the_dead_letter_topic_replays_it(listener, kafka):
    orders, letters = listener(None), kafka.topic()
    text = (EXAMPLES / "replay.yaml").read_text().replace("topic: refunds\n", f"topic: {orders.topic}\n")
    text = text.replace("refunds-dlt", letters)

    def run(name, manifest):
        (orders.directory / f"{name}.yaml").write_text(manifest)
        command = [
            COMMAND,
            "run",
            f"{name}.yaml",
            "--join",
            "--name",
            name,
            "--bootstrap-servers",
            kafka.bootstrap,
        ]
        orders.processes.append(Process(command, orders.directory, {"PYTHONUNBUFFERED": "1"}))
        return orders.processes[-1]

    orders.send(json.dumps({"id": n, "currency": each}) for n, each in enumerate(["EUR", "SEK", "EUR"]))
    first = run("refunds", text)
    first.says("refunded order 2")
    first.stop()
    assert "refunded order 1" not in first.log
    replay = run("refunds-replay", text.replace('{"EUR"}', '{"EUR", "SEK"}'))
    replay.says("refunded order 1")
    replay.stop()
