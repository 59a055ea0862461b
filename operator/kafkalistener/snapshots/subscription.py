"""Which partitions a listener reads."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import re2

MAX_PARTITIONS = 10_000
"""Of one listener."""


class PartitionId(NamedTuple):
    topic: str
    partition: int

    def __str__(self) -> str:
        return f"{self.topic}-{self.partition}"


class Subscription(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    topics: tuple[str, ...] = ()
    pattern: str | None = None
    partitions: tuple[PartitionId, ...] = ()
    """When set, only these partitions of `topics` are read."""

    def select(self, existing: Iterable[str]) -> list[str]:
        """The topics to read. Operator and pods both match here, so they cannot disagree about a pattern."""
        if self.pattern is None:
            return list(self.topics)
        matches = re2.compile(self.pattern).fullmatch
        # Reading __consumer_offsets would feed a listener its own commits for ever.
        return sorted(name for name in existing if matches(name) and not name.startswith("__"))

    def share(self, member_id: str, member_ids: Iterable[str]) -> tuple[PartitionId, ...]:
        """The listed partitions that fall to one member of a stable group."""
        ranked = sorted(member_ids)
        return self.partitions[ranked.index(member_id) :: len(ranked)]

    def __str__(self) -> str:
        if self.pattern is not None:
            return self.pattern
        more = f" +{len(self.topics) - 3}" if len(self.topics) > 3 else ""
        return ",".join(self.topics[:3]) + more
