"""Reads many groups of one cluster in one round of requests. Every call blocks, for a bounded time."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import re2
from confluent_kafka import (
    ConsumerGroupState,
    ConsumerGroupTopicPartitions,
    ConsumerGroupType,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, ConfigResource, NewPartitions, OffsetSpec, ResourceType

from kafkalistener.kafka import clients
from kafkalistener.kafka.errors import UNREACHABLE, classify
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Note
from kafkalistener.snapshots.subscription import PartitionId, Subscription

TIMEOUT = 4.0
_PARTITIONS_PER_REQUEST = 240  # Larger requests cost librdkafka more CPU per partition.
_RETENTION_CHECK_SECONDS = 600
_STATES = {
    ConsumerGroupState.STABLE: GroupState.STABLE,
    ConsumerGroupState.EMPTY: GroupState.EMPTY,
    ConsumerGroupState.DEAD: GroupState.EMPTY,  # What the broker calls a group that nobody has used.
    ConsumerGroupState.PREPARING_REBALANCING: GroupState.PREPARING,
    ConsumerGroupState.COMPLETING_REBALANCING: GroupState.COMPLETING,
    ConsumerGroupState.UNKNOWN: GroupState.RECONCILING,  # librdkafka has no names for KIP-848's states.
}

Reading = GroupSnapshot | Fault
_Offsets = Mapping[PartitionId, Future[Any]]


@dataclass(frozen=True)
class GroupQuery:
    group_id: str
    subscription: Subscription
    reads_uncommitted: bool = False
    outputs: tuple[str, ...] = ()
    """Topics that the pods write to, which only have to exist."""


@dataclass(frozen=True)
class _Layout:
    partitions: list[PartitionId]
    missing_topics: tuple[str, ...]
    missing_partitions: tuple[PartitionId, ...]
    missing_outputs: tuple[str, ...]


class Reader:
    def __init__(self, brokers: tuple[str, ...]) -> None:
        self._brokers = brokers
        self._connection_errors: list[KafkaError] = []
        self._retention: float | None = None
        self._retention_checked = -float("inf")
        self._admin = self._connect()

    def read(self, queries: Collection[GroupQuery]) -> dict[GroupQuery, Reading]:
        """A group is read whole or not at all: a partial figure would pass for a small one."""
        readings = self._read(queries)
        self._admin.poll(0)
        self._connection_errors.clear()
        if any(isinstance(each, Fault) and each.reason == UNREACHABLE for each in readings.values()):
            # Once it has lost every broker, an admin client's requests go on timing out after they are back.
            self._admin = self._connect()
        return readings

    def start_at_end(self, group_id: str, group: GroupSnapshot) -> int:
        """Carries out `autoOffsetReset: latest` for an unused group, and returns the records passed over."""
        if group.members or not group.partitions or any(p.committed is not None for p in group.partitions):
            return 0
        with self._changing() as admin:
            _commit(admin, group_id, [TopicPartition(*each.id, each.end) for each in group.partitions])
        return group.lag

    def repeat_commits(self, group_id: str, last_seen: Mapping[PartitionId, int]) -> None:
        """Commits an empty group's offsets again, with their notes. `last_seen` replaces expired ones."""
        with self._changing() as admin:
            request = [ConsumerGroupTopicPartitions(group_id)]
            found = _commits(admin.list_consumer_group_offsets(request, request_timeout=TIMEOUT)[group_id])
            commits = [found.get(each) or TopicPartition(*each, offset) for each, offset in last_seen.items()]
            _commit(admin, group_id, commits)

    def add_partitions(self, topic: str, count: int) -> bool:
        """Grows the topic to `count`. False if it has that many already."""
        with self._changing() as admin:
            answer = admin.create_partitions([NewPartitions(topic, count)], request_timeout=TIMEOUT)[topic]
            try:
                answer.result()
            except KafkaException as error:
                if error.args[0].code() != KafkaError.INVALID_PARTITIONS:
                    raise
                return False
        return True

    @contextmanager
    def _changing(self) -> Iterator[AdminClient]:
        """Holds the client, which a read on another thread may replace, and raises FaultError."""
        admin = self._admin
        try:
            yield admin
        except KafkaException as error:
            raise FaultError(self._fault(error)) from None

    def _connect(self) -> AdminClient:
        properties = clients.connection(self._brokers, "kafkalistener-operator")
        # The callback has no reference to self, so that dropping the reader closes the client.
        properties["error_cb"] = self._connection_errors.append
        properties["log_level"] = 2  # It would log each attempt to connect. A fault is logged once.
        return AdminClient(properties)

    def _read(self, queries: Collection[GroupQuery]) -> dict[GroupQuery, Reading]:
        try:
            layouts = self._layouts(queries)
        except KafkaException as error:
            return dict.fromkeys(queries, self._fault(error))
        readings: dict[GroupQuery, Reading] = {
            query: layout for query, layout in layouts.items() if isinstance(layout, Fault)
        }
        found = {query: layout for query, layout in layouts.items() if isinstance(layout, _Layout)}
        if found:
            readings |= self._read_groups(found)
        return readings

    def _layouts(self, queries: Collection[GroupQuery]) -> dict[GroupQuery, _Layout | Fault]:
        existing: Iterable[str] = ()
        if any(query.subscription.pattern for query in queries):
            existing = self._admin.list_topics(timeout=TIMEOUT).topics
        layouts: dict[GroupQuery, _Layout | Fault] = {}
        selected = {}
        for query in queries:
            try:
                selected[query] = query.subscription.select(existing)
            except re2.error:  # The API server's check allows larger patterns than RE2 does.
                layouts[query] = Fault("InvalidPattern", "RE2 cannot compile topicPattern. Simplify it.")
        names = sorted(set().union(*selected.values(), *(query.outputs for query in queries)))
        # Unlike a metadata request for one topic, this never creates it.
        described = (
            self._admin.describe_topics(TopicCollection(names), request_timeout=TIMEOUT) if names else {}
        )
        for query, topics in selected.items():
            try:
                layouts[query] = _layout(query, topics, described)
            except KafkaException as error:
                layouts[query] = self._fault(error)
        return layouts

    def _read_groups(self, layouts: dict[GroupQuery, _Layout]) -> dict[GroupQuery, Reading]:
        admin = self._admin
        described = admin.describe_consumer_groups(
            list({query.group_id for query in layouts}), request_timeout=TIMEOUT
        )
        commits = {query: self._commits(query.group_id, described[query.group_id]) for query in layouts}
        for future in commits.values():
            future.exception()  # The ends are read after the commits, so that no commit is past its end.

        def partitions_of(*isolations: bool) -> list[PartitionId]:
            wanted = (each for query, each in layouts.items() if query.reads_uncommitted in isolations)
            return sorted({partition for layout in wanted for partition in layout.partitions})

        starts = self._offsets(partitions_of(False, True), OffsetSpec.earliest(), uncommitted=True)  # type: ignore[no-untyped-call]
        ends = {
            uncommitted: self._offsets(partitions_of(uncommitted), OffsetSpec.latest(), uncommitted)  # type: ignore[no-untyped-call]
            for uncommitted in (False, True)
        }
        readings: dict[GroupQuery, Reading] = {}
        for query, layout in layouts.items():
            try:
                description = _unless_missing(described[query.group_id])
                members = _members(query.subscription, description)
                partitions = _partitions(
                    layout, members, commits[query], starts, ends[query.reads_uncommitted]
                )
            except KafkaException as error:
                readings[query] = self._fault(error)
                continue
            classic = members and description.type != ConsumerGroupType.CONSUMER
            readings[query] = GroupSnapshot(
                time=time.time(),
                state=_STATES[description.state] if description else GroupState.EMPTY,
                partitions=partitions,
                members=members,
                classic_assignor=description.partition_assignor or None if classic else None,
                missing_topics=layout.missing_topics,
                missing_partitions=layout.missing_partitions,
                missing_outputs=layout.missing_outputs,
                offsets_retention=self._offsets_retention(),
                kip_848=bool(description and description.type == ConsumerGroupType.CONSUMER),
            )
        return readings

    def _commits(self, group_id: str, described: Future[Any]) -> Future[Any]:
        """Only from a coordinator that has just answered: librdkafka crashes on NOT_COORDINATOR here."""
        try:
            _unless_missing(described)
        except KafkaException:
            return described
        request = [ConsumerGroupTopicPartitions(group_id)]
        return self._admin.list_consumer_group_offsets(request, request_timeout=TIMEOUT)[group_id]

    def _offsets(self, partitions: list[PartitionId], which: OffsetSpec, uncommitted: bool) -> _Offsets:
        isolation = IsolationLevel.READ_UNCOMMITTED if uncommitted else IsolationLevel.READ_COMMITTED
        futures: dict[PartitionId, Future[Any]] = {}
        for first in range(0, len(partitions), _PARTITIONS_PER_REQUEST):
            request = {TopicPartition(*each): which for each in partitions[first:][:_PARTITIONS_PER_REQUEST]}
            answers = self._admin.list_offsets(request, isolation_level=isolation, request_timeout=TIMEOUT)
            futures |= {PartitionId(each.topic, each.partition): future for each, future in answers.items()}
        return futures

    def _offsets_retention(self) -> float | None:
        """None where the broker does not say, as many hosted ones do not."""
        if time.monotonic() - self._retention_checked > _RETENTION_CHECK_SECONDS:
            self._retention_checked = time.monotonic()
            try:
                node = self._admin.describe_cluster(request_timeout=TIMEOUT).result().nodes[0]
                broker = ConfigResource(ResourceType.BROKER, str(node.id))
                config = self._admin.describe_configs([broker], request_timeout=TIMEOUT)[broker].result()
                self._retention = 60 * float(config["offsets.retention.minutes"].value)
            except (KafkaException, LookupError):
                self._retention = None
        return self._retention

    def _fault(self, error: KafkaException) -> Fault:
        self._admin.poll(0)
        causes = [each for each in self._connection_errors if each.code() != KafkaError._ALL_BROKERS_DOWN]
        return classify(error.args[0], self._brokers, causes[-1] if causes else None)


def _layout(query: GroupQuery, topics: list[str], described: Mapping[str, Future[Any]]) -> _Layout | Fault:
    found = {
        name: description
        for name in (*topics, *query.outputs)
        if (description := _unless_missing(described[name]))
    }
    leaders = {
        PartitionId(name, each.id): each.leader
        for name in topics
        if name in found
        for each in found[name].partitions
    }
    wanted = query.subscription.partitions or sorted(leaders)
    partitions = [each for each in wanted if each in leaders]
    # Asking for such a partition's offsets would time out, and with it the request of every other listener.
    if offline := next((each for each in partitions if not leaders[each] or leaders[each].id < 0), None):
        return Fault("PartitionOffline", f"Partition {offline} has no leader.")
    return _Layout(
        partitions,
        missing_topics=tuple(name for name in topics if name not in found),
        missing_partitions=tuple(each for each in wanted if each not in leaders),
        missing_outputs=tuple(name for name in query.outputs if name not in found),
    )


def _unless_missing(description: Future[Any]) -> Any:
    """The description of a topic or a group, or None if there is no such thing."""
    try:
        return description.result()
    except KafkaException as error:
        if error.args[0].code() not in (KafkaError.UNKNOWN_TOPIC_OR_PART, KafkaError.GROUP_ID_NOT_FOUND):
            raise
        return None


def _members(subscription: Subscription, description: Any) -> tuple[Member, ...]:
    members = description.members if description else []

    def owned(member: Any) -> tuple[PartitionId, ...]:
        if subscription.partitions:
            stable = description.state == ConsumerGroupState.STABLE
            return (
                subscription.share(member.member_id, (each.member_id for each in members)) if stable else ()
            )
        return tuple(sorted(PartitionId(p.topic, p.partition) for p in member.assignment.topic_partitions))

    return tuple(Member(member.member_id, member.client_id, owned(member)) for member in members)


def _partitions(
    layout: _Layout, members: tuple[Member, ...], commits: Future[Any], starts: _Offsets, ends: _Offsets
) -> tuple[PartitionSnapshot, ...]:
    committed = _commits(commits)
    owners = {partition: member.client_id for member in members for partition in member.partitions}
    snapshots = []
    for partition in layout.partitions:
        commit = committed.get(partition)
        snapshots.append(
            PartitionSnapshot(
                id=partition,
                start=starts[partition].result().offset,
                end=ends[partition].result().offset,
                committed=commit.offset if commit else None,
                note=Note.decode(commit.metadata, commit.offset) if commit else None,
                owner=owners.get(partition),
            )
        )
    return tuple(snapshots)


def _commits(answer: Future[Any]) -> dict[PartitionId, TopicPartition]:
    listed = answer.result().topic_partitions or []
    _raise_partition_error(listed)
    return {PartitionId(each.topic, each.partition): each for each in listed if each.offset >= 0}


def _commit(admin: AdminClient, group_id: str, offsets: list[TopicPartition]) -> None:
    request = [ConsumerGroupTopicPartitions(group_id, offsets)]
    answer = admin.alter_consumer_group_offsets(request, request_timeout=TIMEOUT)[group_id].result()
    _raise_partition_error(answer.topic_partitions)


def _raise_partition_error(partitions: Iterable[TopicPartition]) -> None:
    """The admin client reports these errors per partition and raises nothing."""
    for partition in partitions:
        if partition.error:
            raise KafkaException(partition.error)
