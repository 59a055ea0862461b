"""The conditions of a listener. Ready is derived here and nowhere else."""

from dataclasses import replace
from enum import StrEnum

from kafkalistener.health.consuming import RESETTING, consuming
from kafkalistener.health.facts import Facts, Verdict
from kafkalistener.health.readiness import absence, awaited, presence
from kafkalistener.health.stability import group_stable
from kafkalistener.health.stalls import stall


class ConditionType(StrEnum):
    READY = "Ready"
    RECONCILING = "Reconciling"
    STALLED = "Stalled"
    CONSUMING = "Consuming"
    GROUP_STABLE = "GroupStable"
    SCALING_LIMITED = "ScalingLimited"


def _stalled(facts: Facts) -> Verdict:
    if fault := stall(facts):
        return Verdict(True, fault.reason, fault.message)
    return Verdict(False, "NoFault", "Nothing stands in the way of the spec.")


def _reconciling(facts: Facts) -> Verdict:
    # kstatus would take a listener that is both for one in progress, and wait out its timeout.
    if stall(facts):
        return Verdict(False, "Stalled", "See the Stalled condition.")
    if facts.resetting:
        return Verdict(True, RESETTING, "The pods are stopped while the offsets are reset.")
    if message := awaited(facts):
        return Verdict(True, "RollingOut", message)
    return Verdict(False, "RolledOut", "The spec is rolled out.")


def _scaling_limited(facts: Facts) -> Verdict:
    if facts.group is None:
        return Verdict(None, "NoReading", "Kafka has not been read.")
    if facts.limit:
        return Verdict(True, facts.limit.reason, facts.limit.message)
    return Verdict(False, "NotLimited", "No capacity is needed that pods cannot give.")


_JUDGES = {
    ConditionType.STALLED: _stalled,
    ConditionType.RECONCILING: _reconciling,
    ConditionType.CONSUMING: consuming,
    ConditionType.GROUP_STABLE: group_stable,
    ConditionType.SCALING_LIMITED: _scaling_limited,
}
_AGAINST_READY = (ConditionType.STALLED, ConditionType.RECONCILING)


def judge(facts: Facts) -> dict[ConditionType, Verdict]:
    verdicts = {kind: judge_one(facts) for kind, judge_one in _JUDGES.items()}
    return {ConditionType.READY: _ready(facts, verdicts)} | verdicts


def unreadable(facts: Facts) -> dict[ConditionType, Verdict]:
    """For a listener whose spec the operator does not understand, and so leaves alone."""
    return judge(replace(facts, reading=facts.obstacle))


def _ready(facts: Facts, verdicts: dict[ConditionType, Verdict]) -> Verdict:
    for kind in _AGAINST_READY:
        if verdicts[kind].holds:
            return verdicts[kind]._replace(holds=False)
    if facts.suspended:
        return Verdict(True, "Suspended", "The pods are stopped, as suspend asks.")
    if facts.asleep:
        return Verdict(True, "Asleep", "No pod runs until the next record arrives.")
    if message := absence(facts):
        return Verdict(False, "PodsNotInGroup", message)
    return presence(facts)
