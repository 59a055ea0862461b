"""Counts the records that Kafka deleted before the group had finished them, each once."""

from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId


class LossTracker:
    def __init__(self, reported: int = 0) -> None:
        """`reported` is the `gap` that an earlier operator had counted."""
        self.gap = reported
        """The counted records that lie between the commits and the start of the log now."""
        self._starts: dict[PartitionId, int] | None = None
        self._counted_to: dict[PartitionId, int] = {}
        self._reported = reported

    def observe(self, group: GroupSnapshot, *, own_consumer: bool) -> tuple[tuple[PartitionId, int], ...]:
        """Each partition's new loss. Call it once for each snapshot."""
        markers = 1 if own_consumer else 0
        overtaken = [each for each in group.partitions if each.overtaken > markers]
        starts, self._starts = self._starts, {each.id: each.start for each in overtaken}
        if starts is None:
            return ()
        lost, self.gap = [], 0
        counted_to, self._counted_to = self._counted_to, {}
        for each in overtaken:
            position = each.start - each.overtaken
            # Commits are read before starts, so one read can show a purge ahead of its commit.
            confirmed = self._counted_to[each.id] = max(starts.get(each.id, 0), position)
            self.gap += confirmed - position
            new = confirmed - max(counted_to.get(each.id, 0), position)
            known = min(new, self._reported)
            self._reported -= max(known, 0)
            if new > known:
                lost.append((each.id, new - known))
        self._reported = 0
        return tuple(lost)
