"""What the operator reads of a group, against a real broker."""

from contextlib import closing

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from kafkalistener.kafka import changes
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.reader import GroupQuery, Reader
from kafkalistener.snapshots.connection import Connection
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot, GroupState
from kafkalistener.snapshots.note import Failure, Note
from kafkalistener.snapshots.subscription import PartitionId, Subscription
from tests.support import eventually, unique


@pytest.fixture(scope="module")
def admin(kafka):
    return Admin(Connection((kafka.bootstrap,)))


@pytest.fixture(scope="module")
def reader(admin):
    return Reader(admin)


def query_for(*topics, **options):
    return GroupQuery(unique("group"), Subscription(topics=topics), **options)


def read(reader, query):
    def snapshot():
        reading = reader.read([query])[query]
        assert isinstance(reading, GroupSnapshot), reading
        return reading

    return eventually(snapshot, "a reading")


def consumer_in(kafka, query, **properties):
    return closing(Consumer(kafka.properties | {"group.id": query.group_id} | properties))


def test_an_unused_group_is_empty_and_behind_by_the_whole_log(kafka, reader):
    topic = kafka.topic(2)
    kafka.produce(topic, [b"x"] * 3, partition=1)
    group = read(reader, query_for(topic))
    assert (group.state, group.members, group.offsets_retention) == (GroupState.EMPTY, (), 7 * 86400)
    assert [(each.committed, each.lag) for each in group.partitions] == [(None, 0), (None, 3)]


def test_lag_counts_from_the_log_start_once_retention_has_passed_the_commit(kafka, reader):
    topic = kafka.topic()
    kafka.produce(topic, [b"x"] * 10)
    overtaken, unused = query_for(topic), query_for(topic)
    with consumer_in(kafka, overtaken) as consumer:
        consumer.commit(offsets=[TopicPartition(topic, 0, 2)], asynchronous=False)
    for start, lag in ((7, 3), (10, 0)):
        for deletion in kafka.admin.delete_records([TopicPartition(topic, 0, start)]).values():
            deletion.result()
        assert read(reader, overtaken).lag == read(reader, unused).lag == lag


def test_the_note_in_a_commit_is_read_and_other_metadata_is_not(kafka, reader):
    topic = kafka.topic(2)
    kafka.produce(topic, [b"x"] * 10, partition=0)
    query = query_for(topic)
    note = Note(time=100.0, finished=4, handled=4, cost=0.01, failure=Failure(4, "KeyError"))
    with consumer_in(kafka, query) as consumer:
        offsets = [TopicPartition(topic, 0, 2, note.encode(2)), TopicPartition(topic, 1, 0, "someone else's")]
        consumer.commit(offsets=offsets, asynchronous=False)
    ours, theirs = read(reader, query).partitions
    assert (ours.note, ours.lag, ours.backlog) == (note, 8, 6)
    assert (theirs.committed, theirs.note) == (0, None)


@pytest.mark.parametrize(("protocol", "assignor"), [("classic", "range"), ("consumer", None)])
def test_members_and_their_partitions_are_named_by_client_id(kafka, reader, protocol, assignor):
    topic = kafka.topic(2)
    query = query_for(topic)
    with consumer_in(kafka, query, **{"client.id": "pod-1", "group.protocol": protocol}) as consumer:
        consumer.subscribe([topic])

        def stable():
            consumer.poll(0.1)
            group = read(reader, query)
            assert [each.owner for each in group.partitions] == ["pod-1", "pod-1"]
            return group.state is GroupState.STABLE and group

        assert eventually(stable).classic_assignor == assignor


def test_an_open_transaction_is_lag_only_for_those_who_would_read_it(kafka, reader):
    topic = kafka.topic()
    producer = Producer(kafka.properties | {"transactional.id": unique("open")})
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce(topic, b"x")
    producer.flush()
    assert read(reader, query_for(topic)).lag == 0
    assert read(reader, query_for(topic, reads_uncommitted=True)).lag == 1
    producer.abort_transaction()


def test_what_is_missing_is_named_and_never_created(kafka, reader):
    topic, absent, output = kafka.topic(2), unique("absent"), unique("output")
    group = read(reader, query_for(topic, absent, outputs=(output,)))
    assert (group.missing_topics, group.missing_outputs, len(group.partitions)) == ((absent,), (output,), 2)

    there, beyond = PartitionId(topic, 1), PartitionId(topic, 5)
    group = read(reader, GroupQuery(unique("group"), Subscription((topic,), partitions=(there, beyond))))
    assert ([each.id for each in group.partitions], group.missing_partitions) == ([there], (beyond,))
    kafka.topic()  # The broker creates topics in order, so one that a read had asked for would be there now.
    assert kafka.topics().isdisjoint({absent, output})


def test_a_pattern_matches_whole_names_and_no_internal_topic(kafka, reader):
    prefix = unique("events")
    wanted, _ = kafka.topic(name=f"{prefix}.eu"), kafka.topic(name=f"{prefix}.eu.old")
    group = read(reader, GroupQuery(unique("group"), Subscription(pattern=rf"{prefix}\.[a-z]+|__.*")))
    assert [each.id.topic for each in group.partitions] == [wanted]


@pytest.mark.parametrize("subscription", [Subscription(topics=("..",)), Subscription(pattern="(")], ids=str)
def test_one_bad_query_spoils_no_other(kafka, reader, subscription):
    good, bad = query_for(kafka.topic(300)), GroupQuery(unique("group"), subscription)
    read(reader, good)
    readings = reader.read([bad, good])
    assert isinstance(readings[bad], Fault)
    assert len(readings[good].partitions) == 300


def test_starting_at_the_end_applies_only_to_a_group_with_no_commit(kafka, admin, reader):
    topic = kafka.topic(2)
    query = query_for(topic)
    for skipped in (3, 0):
        kafka.produce(topic, [b"x"] * 3, partition=0)
        assert changes.start_at_end(admin, query.group_id, read(reader, query)) == skipped
        assert kafka.committed(query.group_id, topic) == {0: 3, 1: 0}


def test_repeating_commits_keeps_what_the_broker_holds_and_restores_what_it_has_lost(kafka, admin, reader):
    topic = kafka.topic(2)
    kafka.produce_each(topic, ({"value": b"x", "partition": n % 2} for n in range(10)))
    query = query_for(topic)
    read(reader, query)
    with consumer_in(kafka, query) as consumer:
        consumer.commit(offsets=[TopicPartition(topic, 0, 2, "theirs")], asynchronous=False)
    changes.repeat_commits(admin, query.group_id, {PartitionId(topic, 0): 5, PartitionId(topic, 1): 4})
    found = {each.partition: (each.offset, each.metadata or "") for each in kafka.commits(query.group_id)}
    assert found == {0: (2, "theirs"), 1: (4, "")}


def test_a_topic_only_ever_grows(kafka, admin, reader):
    topic = kafka.topic(2)
    assert [changes.add_partitions(admin, topic, count) for count in (4, 4, 3)] == [True, False, False]
    eventually(lambda: len(read(reader, query_for(topic)).partitions) == 4, "four partitions")
    with pytest.raises(FaultError, match="UNKNOWN_TOPIC"):
        changes.add_partitions(admin, unique("missing"), 2)
