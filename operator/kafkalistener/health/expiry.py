"""When the broker may delete the offsets of a group that has stopped."""

from kafkalistener.snapshots.group import GroupSnapshot

_KAFKA_DEFAULT_RETENTION = 7 * 24 * 3600


def offsets_expiry(group: GroupSnapshot) -> float | None:
    """Counts from the oldest commit, as KIP-848 does. A classic group's clock starts later."""
    commits = [partition for partition in group.partitions if partition.committed is not None]
    if not commits:
        return None
    oldest = min([group.time, *(each.note.time for each in commits if each.note and each.note.time > 0)])
    return oldest + (group.offsets_retention or _KAFKA_DEFAULT_RETENTION)
