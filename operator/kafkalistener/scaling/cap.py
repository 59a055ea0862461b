"""The most pods that a listener's partitions can feed."""

from collections import Counter
from math import ceil
from typing import NamedTuple

from kafkalistener.snapshots.group import GroupSnapshot


class Cap(NamedTuple):
    pods: int
    reason: str


def cap_of(
    group: GroupSnapshot, *, expected_partitions: int | None, per_topic: bool, consumers_per_pod: int = 1
) -> Cap:
    """`per_topic` is for the range assignor, which deals every topic out starting from the same member."""
    consumers, reason = _most_consumers(group, expected_partitions, per_topic)
    if consumers_per_pod > 1:
        reason += f", and a pod runs {consumers_per_pod} consumers"
    return Cap(ceil(consumers / consumers_per_pod), reason)


def _most_consumers(group: GroupSnapshot, expected_partitions: int | None, per_topic: bool) -> Cap:
    sizes = Counter(partition.id.topic for partition in group.partitions)
    count = sizes.total()
    if not count:
        return Cap(1, "there is no partition to read yet")
    if expected_partitions not in (None, count):
        return Cap(
            min(count, expected_partitions),
            f"spec.partitions is {expected_partitions} but the topic has {count}, and the smaller counts",
        )
    if per_topic and len(sizes) > 1:
        largest = max(sizes.values())
        return Cap(largest, f"the range assignor feeds as many pods as the largest topic's {_some(largest)}")
    return Cap(count, f"the listener reads {_some(count)}")


def _some(partitions: int) -> str:
    return "1 partition" if partitions == 1 else f"{partitions} partitions"
