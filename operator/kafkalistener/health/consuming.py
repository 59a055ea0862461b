"""Whether every partition with a backlog is advancing."""

from kafkalistener.api.values import duration
from kafkalistener.health.facts import Facts, Verdict, listing, unread
from kafkalistener.snapshots.group import GroupState, PartitionSnapshot

NOT_ADVANCING = "NotAdvancing"
NO_MEMBERS = "NoMembers"
NO_OWNER = "NoOwner"
RECORD_FAILING = "RecordFailing"
OUTAGE = "TooManyFailures"
RESETTING = "Resetting"
SUSPENDED = "Suspended"
FAILURE_REASONS = {NOT_ADVANCING, NO_OWNER, RECORD_FAILING, OUTAGE}
_PATIENCE = 10  # In target delays.
_SHORTEST_PATIENCE = 15.0  # A busy pod may commit only every 5 s.


def patience(target_delay: float) -> float:
    """How long any partition may stand still."""
    return max(_PATIENCE * target_delay, _SHORTEST_PATIENCE)


def consuming(facts: Facts) -> Verdict:
    if facts.suspended:
        return Verdict(False, SUSPENDED, "The listener is suspended.")
    if facts.resetting:
        return Verdict(False, RESETTING, "The offsets are being reset.")
    if (group := facts.group) is None:
        return unread(facts)
    if failing := _failing([each.partition for each in facts.progress if each.partition.failure]):
        return failing
    read = group.members or (facts.own and facts.own.self_assigned and facts.rollout and facts.rollout.ready)
    if not read and any(each.partition.backlog and not each.marker for each in facts.progress):
        if facts.sleeping_or_waking and not facts.asleep:
            return Verdict(True, "Waking", "Records have arrived, and a pod is starting.")
        return Verdict(False, NO_MEMBERS, "Records are waiting and the group has no member.")
    still = [each for each in facts.progress if each.standstill >= _SHORTEST_PATIENCE]
    unowned = [each.partition.id for each in still if each.partition.owner is None]
    if unowned and group.state is GroupState.STABLE:
        return Verdict(
            False,
            NO_OWNER,
            f"Records are waiting in {listing(unowned)}, which no member of the group has been given. "
            "Check that the consumers subscribe to the listener's topics, and have learnt of new partitions.",
        )
    longest = patience(facts.target_delay)
    stuck = [
        each for each in facts.progress if each.standstill >= longest or each.partition.id in facts.overdue
    ]
    if stuck:
        where = listing([f"{each.partition.id} at offset {each.partition.finished}" for each in stuck])
        if facts.own:
            message = f"Commits have stopped in {where}. Look in its log for a record that fails or hangs."
            return Verdict(False, NOT_ADVANCING, message)
        return Verdict(
            False,
            NOT_ADVANCING,
            f"Nothing has been finished for over {duration(longest)} in {where}. "
            "Look for a handler that hangs or does not acknowledge.",
        )
    return Verdict(True, "Advancing", "Every partition with a backlog is advancing.")


def _failing(partitions: list[PartitionSnapshot]) -> Verdict | None:
    if not partitions:
        return None

    def records(*, outage: bool) -> str:
        failures = ((each.id, each.failure) for each in partitions)
        return listing(
            [f"{where} at offset {f.offset} ({f.error})" for where, f in failures if f and f.outage == outage]
        )

    if held := records(outage=True):
        return Verdict(
            False,
            OUTAGE,
            f"onError.maxConsecutive records in a row have failed, so the next is retried, not dropped: "
            f"{held}. Fix the handler, its decoder or what it depends on, or raise onError.maxConsecutive.",
        )
    if held := records(outage=False):
        return Verdict(
            False,
            RECORD_FAILING,
            f"The handler keeps failing on {held}. The pod's log says why. "
            "Fix the handler, or let such records leave with onError.",
        )
    return None
