"""Whether the pods that the spec asks for have arrived, and are still there."""

from kafkalistener.health.facts import Facts, Verdict, listing
from kafkalistener.snapshots.workload import PodSnapshot

SELF_ASSIGNED = "SelfAssigned"
_SECONDS_TO_JOIN = 60


def rolled_out(facts: Facts) -> str | None:
    """The revision that has finished rolling out. It stays so, which keeps scale steps away from Ready."""
    if facts.suspended or facts.resetting:
        return None
    if facts.revision is None:
        return facts.rolled_out
    if facts.rolled_out == facts.revision:
        return facts.revision
    arrived = facts.asleep or _new_pods_in_group(facts)
    return facts.revision if arrived and facts.rollout and facts.rollout.complete else None


def _new_pods_in_group(facts: Facts) -> bool:
    if facts.own:  # Its members cannot be told apart, so the old pods have to be gone.
        return _in_group(facts) and all(pod.ended or pod.revision == facts.revision for pod in facts.pods)
    ours_in_group = {pod.name for pod in facts.pods} & facts.member_names
    return bool(ours_in_group) and ours_in_group == {pod.name for pod in facts.current_pods}


def _in_group(facts: Facts) -> bool:
    """Whether any pod is."""
    if facts.own:
        return bool(facts.member_names) or facts.own.self_assigned
    return any(pod.name in facts.member_names for pod in facts.pods)


def awaited(facts: Facts) -> str | None:
    """What the spec still waits for."""
    if facts.suspended:
        running = any(not pod.terminating or pod.name in facts.member_names for pod in facts.pods)
        if facts.own and facts.rollout:
            running = facts.rollout.existing > 0 or not all(pod.ended for pod in facts.pods)
        return "Waiting for the pods to stop." if running else None
    if facts.group is None:
        return "Waiting for Kafka's first answer."
    if facts.revision and rolled_out(facts):
        return None
    return _with_cause("Waiting for the new pods to join the group.", facts.current_pods)


def absence(facts: Facts) -> str | None:
    """Which pods should be in the group and are not. One that a scale step is starting does not count."""
    outside = [pod for pod in facts.current_pods if pod.name not in facts.member_names]
    if not _in_group(facts) and not facts.sleeping_or_waking:
        return _with_cause("No pod is in the group.", outside)
    if facts.own:
        return _absence_by_count(facts)
    late = [
        pod
        for pod in facts.current_pods
        # One that has crashed seems to be a member until its session is over.
        if pod.crashing
        or (
            pod.name not in facts.member_names
            and facts.now - (pod.running_since or facts.now) > _SECONDS_TO_JOIN
        )
    ]
    if late:
        return _with_cause(f"Not in the group: {listing([pod.name for pod in late])}. See the log.", late)
    return None


def presence(facts: Facts) -> Verdict:
    """The verdict on a listener whose pods are where they should be."""
    if not _in_group(facts):
        return Verdict(True, "Waking", "A pod is starting after a sleep.")
    if facts.own and facts.own.self_assigned:
        message = "The pods commit without joining the group, so their number stays as it is."
        return Verdict(True, SELF_ASSIGNED, message)
    if facts.own and (counts := _settled_counts(facts)) and counts[0] != counts[1] * facts.own.per_pod:
        message = (
            f"The group has {counts[0]} members, but {counts[1]} pods with consumersPerPod "
            f"{facts.own.per_pod} make {counts[1] * facts.own.per_pod}. "
            "Correct consumersPerPod, or look for other clients in the group."
        )
        return Verdict(True, "MembersDiffer", message)
    return Verdict(True, "PodsInGroup", "The spec is rolled out and its pods are in the group.")


def _absence_by_count(facts: Facts) -> str | None:
    if crashing := [pod for pod in facts.current_pods if pod.crashing]:
        return _with_cause(f"Crashing: {listing([pod.name for pod in crashing])}. See the log.", crashing)
    if (counts := _settled_counts(facts)) and counts[0] < counts[1]:
        return f"{counts[1]} pods are ready, but the group has only {counts[0]} members. See their logs."
    return None


def _settled_counts(facts: Facts) -> tuple[int, int] | None:
    """Members and ready pods, once new pods have had time to join, and killed ones to time out."""
    own, group, rollout = facts.own, facts.group, facts.rollout
    if own and group and rollout and not own.self_assigned and own.steady_for > _SECONDS_TO_JOIN:
        return len(group.members), rollout.ready
    return None


def _with_cause(message: str, pods: list[PodSnapshot]) -> str:
    return next((f"{message} {pod.waiting_for}" for pod in pods if pod.waiting_for), message)
