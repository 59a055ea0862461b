"""The conditions of a listener. Ready is derived here and nowhere else."""

from enum import StrEnum

from kafkalistener.health.consuming import consuming
from kafkalistener.health.facts import Facts, Verdict
from kafkalistener.health.readiness import absence, awaited
from kafkalistener.health.stalls import stall
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.subscription import Subscription


class ConditionType(StrEnum):
    READY = "Ready"
    RECONCILING = "Reconciling"
    STALLED = "Stalled"
    CONSUMING = "Consuming"


def _stalled(facts: Facts) -> Verdict:
    if fault := stall(facts):
        return Verdict(True, fault.reason, fault.message)
    return Verdict(False, "NoFault", "Nothing stands in the way of the spec.")


def _reconciling(facts: Facts) -> Verdict:
    # kstatus would take a listener that is both for one in progress, and wait out its timeout.
    if stall(facts):
        return Verdict(False, "Stalled", "See the Stalled condition.")
    if message := awaited(facts):
        return Verdict(True, "RollingOut", message)
    return Verdict(False, "RolledOut", "The spec is rolled out.")


_JUDGES = {
    ConditionType.STALLED: _stalled,
    ConditionType.RECONCILING: _reconciling,
    ConditionType.CONSUMING: consuming,
}
_AGAINST_READY = (ConditionType.STALLED, ConditionType.RECONCILING)


def judge(facts: Facts) -> dict[ConditionType, Verdict]:
    verdicts = {kind: judge_one(facts) for kind, judge_one in _JUDGES.items()}
    return {ConditionType.READY: _ready(facts, verdicts)} | verdicts


def unreadable(fault: Fault) -> dict[ConditionType, Verdict]:
    """For a listener whose spec the operator does not understand, and so leaves alone."""
    facts = Facts(now=0, subscription=Subscription(), target_delay=0, reading=fault, obstacle=fault)
    return judge(facts)


def _ready(facts: Facts, verdicts: dict[ConditionType, Verdict]) -> Verdict:
    for kind in _AGAINST_READY:
        if verdicts[kind].holds:
            return verdicts[kind]._replace(holds=False)
    if facts.suspended:
        return Verdict(True, "Suspended", "The pods are stopped, as suspend asks.")
    if message := absence(facts):
        return Verdict(False, "PodsNotInGroup", message)
    return Verdict(True, "PodsInGroup", "The spec is rolled out and its pods are in the group.")
