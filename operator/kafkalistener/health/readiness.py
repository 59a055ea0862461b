"""Whether the pods that the spec asks for have arrived, and are still there."""

from kafkalistener.health.facts import Facts, listing
from kafkalistener.snapshots.workload import PodSnapshot

_SECONDS_TO_JOIN = 60


def rolled_out(facts: Facts) -> str | None:
    """The revision that has finished rolling out. It stays so, which keeps scale steps away from Ready."""
    if facts.suspended:
        return None
    if facts.revision is None:
        return facts.rolled_out
    if facts.rolled_out == facts.revision:
        return facts.revision
    ours_in_group = {pod.name for pod in facts.pods} & facts.member_names
    arrived = ours_in_group and ours_in_group == {pod.name for pod in facts.current_pods}
    return facts.revision if arrived and facts.rollout and facts.rollout.complete else None


def awaited(facts: Facts) -> str | None:
    """What the spec still waits for."""
    if facts.suspended:
        running = any(not pod.terminating or pod.name in facts.member_names for pod in facts.pods)
        return "Waiting for the pods to stop." if running else None
    if facts.group is None:
        return "Waiting for Kafka's first answer."
    if facts.revision and rolled_out(facts):
        return None
    return _with_cause("Waiting for the new pods to join the group.", facts.current_pods)


def absence(facts: Facts) -> str | None:
    """Which pods should be in the group and are not. One that a scale step is starting does not count."""
    outside = [pod for pod in facts.current_pods if pod.name not in facts.member_names]
    if not any(pod.name in facts.member_names for pod in facts.pods):
        return _with_cause("No pod is in the group.", outside)
    late = [
        pod
        for pod in outside
        if pod.crashing or (pod.running_since and facts.now - pod.running_since > _SECONDS_TO_JOIN)
    ]
    if late:
        return _with_cause(f"Not in the group: {listing([pod.name for pod in late])}. See the log.", late)
    return None


def _with_cause(message: str, pods: list[PodSnapshot]) -> str:
    return next((f"{message} {pod.waiting_for}" for pod in pods if pod.waiting_for), message)
