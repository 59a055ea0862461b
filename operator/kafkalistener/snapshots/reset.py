"""What a reset comes to for one partition."""

from typing import NamedTuple

from kafkalistener.snapshots.subscription import PartitionId


class Move(NamedTuple):
    id: PartitionId
    old: int | None
    new: int
    distance: int
    """Offsets passed over; below zero, offsets to be read again."""
