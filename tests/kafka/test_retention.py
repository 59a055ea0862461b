"""The age of a backlog, its retention, and resets, against a real broker."""

import time
from datetime import UTC, datetime

import pytest
from confluent_kafka import TopicPartition

from kafkalistener.kafka import changes, retention
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.ages import timestamps
from kafkalistener.kafka.reader import GroupQuery, Reader
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId, Subscription
from tests.kafka.test_security import admin_for
from tests.support import eventually, unique
from tests.support.logins import Secured

DAY = 86400


@pytest.fixture
def admin(kafka, monkeypatch):
    monkeypatch.setattr(retention, "_SURVEY_SECONDS", 0)
    monkeypatch.setattr(retention, "_SECONDS_BETWEEN_SURVEYS", 0)
    return Admin(Connection((kafka.bootstrap,)))


def aged(kafka, topic, ages, partition=0):
    """Sends a record of each age, and returns their timestamps."""
    times = [int(time.time() - age) for age in ages]
    kafka.produce_each(topic, ({"value": b"x", "timestamp": t * 1000, "partition": partition} for t in times))
    return times


def group_at(kafka, admin, topic, offset):
    query = GroupQuery(unique("group"), Subscription(topics=(topic,)))
    kafka.members(query.group_id)  # The coordinator is ready.
    changes.move_offsets(admin, query.group_id, {PartitionId(topic, 0): offset})
    return query


def ages_of(reader, *queries, until=bool):
    def found():
        readings = reader.read(queries)
        assert all(isinstance(each, GroupSnapshot) and until(each.ages) for each in readings.values())
        return [readings[query].ages[0] for query in queries]

    return eventually(found, "the backlogs are looked up")


def test_a_records_timestamp_is_found_without_reading_it(kafka, admin):
    topic = kafka.topic(3)
    dense = aged(kafka, topic, range(5 * DAY, 0, -100))
    shuffled = aged(kafka, topic, [900, 100, 800, 700, 5], partition=1)
    first, second, empty = (PartitionId(topic, number) for number in range(3))
    for offset in (0, 1, 2000, len(dense) - 1):
        found = timestamps(admin.client, {first: offset, second: 3, empty: 0})
        age = time.time() - dense[offset]
        assert found[first].first == dense[0]
        assert dense[offset] - age / 1000 <= found[first].wanted <= dense[offset]
        assert found[second].wanted == shuffled[1], "a newer record before it keeps its segment alive"
        assert empty not in found


def test_each_group_of_a_topic_gets_its_own_age_and_the_topics_retention(kafka, admin):
    topic = kafka.topic(config={"retention.ms": str(DAY * 1000)})
    times = aged(kafka, topic, [9000, 6000, 3000, 0])
    found = ages_of(Reader(admin), *(group_at(kafka, admin, topic, offset) for offset in (1, 2)))
    assert [each[1:] for each in found] == [(range(1, 4), times[1], DAY), (range(2, 4), times[2], DAY)]


def test_describe_is_enough_for_the_age_and_a_denied_retention_fails_no_read(admin, monkeypatch):
    monkeypatch.setattr(retention, "_TOPIC_SECONDS", 0)
    with Secured() as secured:
        kafka, login = secured.kafka, secured.login("strimzi-scram")
        topic = kafka.topic(config={"retention.ms": str(DAY * 1000)})
        times = aged(kafka, topic, [9000, 6000, 0])
        query = group_at(kafka, Admin(Connection((kafka.bootstrap,))), topic, 1)
        kafka.allow(login.user, "DESCRIBE", "TOPIC", topic)
        kafka.allow(login.user, "DESCRIBE", "GROUP", query.group_id)
        reader = Reader(admin_for(login))
        assert ages_of(reader, query)[0][2:] == (times[1], None)
        kafka.allow(login.user, "DESCRIBE_CONFIGS", "TOPIC", topic)
        ages_of(reader, query, until=lambda ages: ages[0].retention == DAY)


def test_a_compacted_topic_has_no_deadline(kafka, admin):
    topic = kafka.topic(config={"retention.ms": "1000", "cleanup.policy": "compact"})
    kafka.produce(topic, [b"x"] * 2, key=b"k")
    assert ages_of(Reader(admin), group_at(kafka, admin, topic, 1))[0].retention is None


def test_a_size_limit_counts_once_it_is_seen_to_cut_the_log(kafka, admin):
    topic = kafka.topic(config={"retention.ms": str(DAY * 1000), "retention.bytes": str(10**9)})
    aged(kafka, topic, [9000, 6000, 3000, 0])
    reader, query = Reader(admin), group_at(kafka, admin, topic, 2)
    assert ages_of(reader, query)[0].retention == DAY
    for deletion in kafka.admin.delete_records([TopicPartition(topic, 0, 1)]).values():
        deletion.result()
    [cut] = ages_of(reader, query, until=lambda ages: ages[0].retention < DAY)
    assert 6000 <= cut.retention < 6300


def test_a_reset_is_planned_for_each_kind_of_target(kafka, admin):
    topic = kafka.topic(2)
    times = aged(kafka, topic, [400, 300, 200, 100])
    aged(kafka, topic, [900], partition=1)
    group = group_at(kafka, admin, topic, 3).group_id
    both = [PartitionId(topic, 0), PartitionId(topic, 1)]

    def plan(to, partitions=both):
        return [each[1:] for each in changes.plan_reset(admin, group, partitions, to, uncommitted=False)]

    assert plan("earliest") == [(3, 0, -3), (None, 0, 0)]
    assert plan("latest") == [(3, 4, 1), (None, 1, 1)]
    assert plan(datetime.fromtimestamp(times[1], UTC)) == [(3, 1, -2), (None, 1, 1)]
    assert plan(4, both[:1]) == [(3, 4, 1)]
    with pytest.raises(FaultError, match="from 0 to 4"):
        plan(5, both[:1])
    assert kafka.committed(group, topic) == {0: 3}
