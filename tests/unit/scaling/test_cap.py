import pytest

from kafkalistener.scaling.cap import cap_of
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId


@pytest.mark.parametrize(
    ("topics", "expected", "per_topic", "pods", "reason"),
    [
        ({"a": 4}, None, False, 4, "reads 4 partitions"),
        ({"a": 4}, 4, True, 4, "reads 4 partitions"),
        ({"a": 4}, 2, False, 2, "spec.partitions is 2 but the topic has 4"),
        ({"a": 4}, 12, False, 4, "spec.partitions is 12 but the topic has 4"),
        ({"a": 4, "b": 3}, None, False, 7, "reads 7 partitions"),
        ({"a": 4, "b": 3}, None, True, 4, "range assignor"),
        ({}, 12, False, 1, "no partition"),
    ],
)
def test_the_cap_and_its_reason(topics, expected, per_topic, pods, reason):
    partitions = tuple(
        PartitionSnapshot(PartitionId(topic, number), 0, 0)
        for topic, count in topics.items()
        for number in range(count)
    )
    group = GroupSnapshot(0, GroupState.EMPTY, partitions)
    cap = cap_of(group, expected_partitions=expected, per_topic=per_topic)
    assert cap.pods == pods
    assert reason in cap.reason


@pytest.mark.parametrize(("count", "pods"), [(24, 6), (25, 7), (3, 1), (0, 1)])
def test_the_cap_counts_a_pods_consumers(count, pods):
    partitions = tuple(PartitionSnapshot(PartitionId("a", number), 0, 0) for number in range(count))
    group = GroupSnapshot(0, GroupState.EMPTY, partitions)
    assert cap_of(group, expected_partitions=None, per_topic=False, consumers_per_pod=4).pods == pods
