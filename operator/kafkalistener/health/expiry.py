"""When the broker may delete the offsets of a group that has stopped."""

from kafkalistener.snapshots.group import GroupSnapshot

_KAFKA_DEFAULT_RETENTION = 7 * 24 * 3600


def offsets_expiry(group: GroupSnapshot | None, since: float) -> float | None:
    """`since` is when it last had a member, or else now. `group` is None if it cannot be read.

    It counts from the oldest commit too, as KIP-848 does.
    """
    if group is None:
        return since + _KAFKA_DEFAULT_RETENTION
    commits = [partition for partition in group.partitions if partition.committed is not None]
    if not commits:
        return None
    oldest = min([since, *(each.note.time for each in commits if each.note and each.note.time > 0)])
    return oldest + (group.offsets_retention or _KAFKA_DEFAULT_RETENTION)
