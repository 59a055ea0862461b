"""Whether every partition with a backlog is advancing."""

from kafkalistener.api.values import duration
from kafkalistener.health.facts import Facts, Verdict, listing
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import PartitionSnapshot

NOT_ADVANCING = "NotAdvancing"
_RECORD_FAILING = "RecordFailing"
_OUTAGE = "TooManyFailures"
FAILURE_REASONS = {NOT_ADVANCING, _RECORD_FAILING, _OUTAGE}
_PATIENCE = 10  # In target delays.
_SHORTEST_PATIENCE = 15.0  # A busy pod may commit only every 5 s.


def consuming(facts: Facts) -> Verdict:
    if facts.suspended:
        return Verdict(False, "Suspended", "The listener is suspended.")
    if facts.reading is None:
        return Verdict(None, "Connecting", "Kafka has not answered yet.")
    if isinstance(facts.reading, Fault):
        return Verdict(None, facts.reading.reason, facts.reading.message)
    partitions = facts.reading.partitions
    if failing := _failing(partitions):
        return failing
    markers = {each.partition.id for each in facts.progress if each.marker}
    read = facts.reading.members or (facts.own and facts.own.self_assigned)
    if not read and any(each.backlog and each.id not in markers for each in partitions):
        if facts.sleeping_or_waking and not facts.asleep:
            return Verdict(True, "Waking", "Records have arrived, and a pod is starting.")
        return Verdict(False, "NoMembers", "Records are waiting and the group has no member.")
    patience = max(_PATIENCE * facts.target_delay, _SHORTEST_PATIENCE)
    if stuck := [each.partition.id for each in facts.progress if each.standstill >= patience]:
        return Verdict(
            False,
            NOT_ADVANCING,
            f"No record of {listing(stuck)} has been finished for over {duration(patience)}. "
            "Look for a handler that hangs or does not acknowledge.",
        )
    return Verdict(True, "Advancing", "Every partition with a backlog is advancing.")


def _failing(partitions: tuple[PartitionSnapshot, ...]) -> Verdict | None:
    def records(*, outage: bool) -> str:
        failures = ((each.id, each.failure) for each in partitions)
        return listing(
            [f"{where} at offset {f.offset} ({f.error})" for where, f in failures if f and f.outage == outage]
        )

    if held := records(outage=True):
        return Verdict(
            False,
            _OUTAGE,
            f"onError.maxConsecutive records in a row have failed, so the next is retried, not dropped: "
            f"{held}. Fix the handler, its decoder or what it depends on, or raise onError.maxConsecutive.",
        )
    if held := records(outage=False):
        return Verdict(
            False,
            _RECORD_FAILING,
            f"The handler keeps failing on {held}. The pod's log says why. "
            "Fix the handler, or let such records leave with onError.",
        )
    return None
