"""Reads many groups of one cluster in one round of requests. Every call blocks, for a bounded time."""

import time
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import re2
from confluent_kafka import (
    ConsumerGroupState,
    ConsumerGroupType,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import OffsetSpec

from kafkalistener.kafka.admin import TIMEOUT, Admin
from kafkalistener.kafka.commits import ask_for_commits, commits_in
from kafkalistener.kafka.errors import UNREACHABLE
from kafkalistener.kafka.retention import Retention
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Note
from kafkalistener.snapshots.subscription import MAX_PARTITIONS, PartitionId, Subscription

_PARTITIONS_PER_REQUEST = 240  # Larger requests cost librdkafka more CPU per partition.
_STATES = {
    ConsumerGroupState.STABLE: GroupState.STABLE,
    ConsumerGroupState.EMPTY: GroupState.EMPTY,
    ConsumerGroupState.DEAD: GroupState.EMPTY,  # What the broker calls a group that nobody has used.
    ConsumerGroupState.PREPARING_REBALANCING: GroupState.PREPARING,
    ConsumerGroupState.COMPLETING_REBALANCING: GroupState.COMPLETING,
    ConsumerGroupState.UNKNOWN: GroupState.RECONCILING,  # librdkafka has no names for KIP-848's states.
}

Reading = GroupSnapshot | Fault


class _Offsets(dict[PartitionId, int]):
    """Looks at each answer once, however many groups read the partition. A failed one raises each time."""

    def __init__(self, answers: Mapping[PartitionId, Future[Any]]) -> None:
        self._answers = answers

    def __missing__(self, partition: PartitionId) -> int:
        offset: int = self._answers[partition].result().offset
        self[partition] = offset
        return offset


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
    def __init__(self, admin: Admin) -> None:
        self.admin = admin
        self.cluster_id: str | None = None
        self._retention = Retention(admin)

    def read(self, queries: Collection[GroupQuery]) -> dict[GroupQuery, Reading]:
        """A group is read whole or not at all: a partial figure would pass for a small one."""
        readings = self._read(queries)
        groups = {query: each for query, each in readings.items() if isinstance(each, GroupSnapshot)}
        readings |= self._retention.added_to(groups)
        self.admin.forget_errors()
        if any(isinstance(each, Fault) and each.reason == UNREACHABLE for each in readings.values()):
            self.admin.reconnect()
        return readings

    def _read(self, queries: Collection[GroupQuery]) -> dict[GroupQuery, Reading]:
        try:
            self.cluster_id = self.cluster_id or self._ask_for_cluster_id()
            layouts = self._layouts(queries)
        except KafkaException as error:
            return dict.fromkeys(queries, self.admin.fault(error))
        readings: dict[GroupQuery, Reading] = {
            query: layout for query, layout in layouts.items() if isinstance(layout, Fault)
        }
        found = {query: layout for query, layout in layouts.items() if isinstance(layout, _Layout)}
        if found:
            readings |= self._read_groups(found)
        return readings

    def _ask_for_cluster_id(self) -> str | None:
        cluster_id: str | None = (
            self.admin.client.describe_cluster(request_timeout=TIMEOUT).result().cluster_id
        )
        return cluster_id

    def _layouts(self, queries: Collection[GroupQuery]) -> dict[GroupQuery, _Layout | Fault]:
        existing: Iterable[str] = ()
        if any(query.subscription.pattern for query in queries):
            existing = self.admin.client.list_topics(timeout=TIMEOUT).topics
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
            self.admin.client.describe_topics(TopicCollection(names), request_timeout=TIMEOUT)
            if names
            else {}
        )
        made: dict[tuple[Subscription, tuple[str, ...]], _Layout | Fault] = {}
        for query, topics in selected.items():
            if (key := (query.subscription, query.outputs)) not in made:
                try:
                    made[key] = _layout(query, topics, described)
                except KafkaException as error:
                    made[key] = self.admin.fault(error)
            layouts[query] = made[key]
        return layouts

    def _read_groups(self, layouts: dict[GroupQuery, _Layout]) -> dict[GroupQuery, Reading]:
        described = self.admin.client.describe_consumer_groups(
            list({query.group_id for query in layouts}), request_timeout=TIMEOUT
        )
        commits = {query: self._commits(query.group_id, described[query.group_id]) for query in layouts}
        for future in commits.values():
            future.exception()  # The ends are read after the commits, so that no commit is past its end.

        def partitions_of(*isolations: bool) -> list[PartitionId]:
            wanted = (each for query, each in layouts.items() if query.reads_uncommitted in isolations)
            return sorted({*layout.partitions for layout in wanted})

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
                readings[query] = self.admin.fault(error)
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
                kip_848=bool(description and description.type == ConsumerGroupType.CONSUMER),
            )
        return readings

    def _commits(self, group_id: str, described: Future[Any]) -> Future[Any]:
        """Only from a coordinator that has just answered: librdkafka crashes on NOT_COORDINATOR here."""
        try:
            _unless_missing(described)
        except KafkaException:
            return described
        return ask_for_commits(self.admin.client, group_id)

    def _offsets(self, partitions: list[PartitionId], which: OffsetSpec, uncommitted: bool) -> _Offsets:
        isolation = IsolationLevel.READ_UNCOMMITTED if uncommitted else IsolationLevel.READ_COMMITTED
        futures: dict[PartitionId, Future[Any]] = {}
        for first in range(0, len(partitions), _PARTITIONS_PER_REQUEST):
            some = partitions[first : first + _PARTITIONS_PER_REQUEST]
            request = {TopicPartition(*each): which for each in some}
            answers = self.admin.client.list_offsets(
                request, isolation_level=isolation, request_timeout=TIMEOUT
            )
            futures |= {PartitionId(each.topic, each.partition): future for each, future in answers.items()}
        return _Offsets(futures)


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
    if len(partitions) > MAX_PARTITIONS:
        message = f"That is {len(partitions):,} partitions, and the most is {MAX_PARTITIONS:,}."
        return Fault("LimitExceeded", f"{message} Use several listeners.")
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
    committed = commits_in(commits)
    owners = {partition: member.client_id for member in members for partition in member.partitions}
    snapshots = []
    for partition in layout.partitions:
        commit = committed.get(partition)
        snapshots.append(
            PartitionSnapshot(
                id=partition,
                start=starts[partition],
                end=ends[partition],
                committed=commit.offset if commit else None,
                note=Note.decode(commit.metadata, commit.offset) if commit else None,
                owner=owners.get(partition),
            )
        )
    return tuple(snapshots)
