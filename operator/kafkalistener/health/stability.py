"""Whether the group is free of overlong rebalances and of churn that nobody asked for."""

from collections import Counter

from kafkalistener.health.causes import Cause
from kafkalistener.health.facts import Facts, Verdict, listing, unread
from kafkalistener.snapshots.workload import PodSnapshot

CRASH_LOOP = "CrashLoop"
MEMBER_CRASHED = "MemberCrashed"
CRASH_REASONS = (CRASH_LOOP, MEMBER_CRASHED)
REBALANCE_OVERDUE = "RebalanceOverdue"
REBALANCE_STORM = "RebalanceStorm"
_OVERDUE_SECONDS = 90  # Twice the session timeout, which a group may have to wait out for a killed member.
_STORM_REBALANCES = 6
_STORM_SECONDS = 600
_CALM_SECONDS = 240
_LONG_RUN_SECONDS = 600  # After such a run the kubelet forgets earlier crashes too.
_SECONDS_TO_RECOVER = 30
_SECONDS_TO_REJOIN = 60  # The dead member holds its partitions until its session is over.

_ADVICE = {
    Cause.OUT_OF_MEMORY: "Pods run out of memory. Raise their limit.",
    Cause.CRASH: "Pods crash. See their logs, with --previous.",
    Cause.EVICTION: "Pods are being evicted. See their events, and the nodes.",
    Cause.POD_DELETED: "Something keeps deleting the pods.",
    Cause.POLL_TIMEOUT: "Members leave while their pods run on. If a batch outlasts max.poll.interval.ms, "
    "raise that or lower max.poll.records.",
    Cause.SESSION_TIMEOUT: "Pods fall silent while they run on. Look at their CPU limit and the network.",
    Cause.STRANGER: "Clients that are not the listener's pods come and go. Give them another group.",
    Cause.BROKER_OUTAGE: "Kafka comes and goes. See the brokers.",
    Cause.UNKNOWN: "The pods show no cause. The log of the group's coordinator gives each one's reason.",
}


def group_stable(facts: Facts) -> Verdict:
    if facts.group is None:
        return unread(facts)
    if looping := [pod for pod in facts.current_pods if crash_looping(pod, facts.now)]:
        return Verdict(False, CRASH_LOOP, f"Restarting again and again: {_described(looping)}")
    if facts.unsettled_since is not None and facts.now - facts.unsettled_since >= _OVERDUE_SECONDS:
        return Verdict(
            False,
            REBALANCE_OVERDUE,
            f"The group has been rebalancing for over {_OVERDUE_SECONDS} s. "
            "It waits for a member that is stuck in its work or has stopped polling.",
        )
    recent = [each for each in facts.unexpected if facts.now - each.time < _STORM_SECONDS]
    if len(recent) >= _STORM_REBALANCES and facts.now - recent[-1].time < _CALM_SECONDS:
        [(cause, _)] = Counter(each.reason.cause for each in recent).most_common(1)
        return Verdict(False, REBALANCE_STORM, f"The group keeps rebalancing. {_ADVICE[cause]}")
    lately = facts.now - _SECONDS_TO_REJOIN
    if crashed := [pod for pod in facts.current_pods if pod.last_exit and pod.last_exit.time > lately]:
        return Verdict(False, MEMBER_CRASHED, f"Has just crashed: {_described(crashed)}")
    return Verdict(True, "NoChurn", "There is no overlong rebalance and no unexplained churn.")


def _described(pods: list[PodSnapshot]) -> str:
    exit = pods[0].last_exit
    advice = "Raise its memory limit." if exit and exit.out_of_memory else "See its log, with --previous."
    return f"{listing([pod.name for pod in pods])}; {exit}. {advice}"


def crash_looping(pod: PodSnapshot, now: float) -> bool:
    """It holds between crashes too, until the pod has well outlived its last run."""
    exit = pod.last_exit
    if exit is None or exit.number < 2 or exit.ran_for > _LONG_RUN_SECONDS:
        return False
    return exit.restarted is None or now - exit.restarted < max(_SECONDS_TO_RECOVER, 2 * exit.ran_for)
