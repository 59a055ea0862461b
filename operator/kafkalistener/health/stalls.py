"""Why a spec cannot be carried out until someone changes something."""

from kafkalistener.health.facts import Facts, listing
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot


def stall(facts: Facts) -> Fault | None:
    """The first cause, in the order in which one leads to another."""
    if facts.obstacle or facts.suspended:
        return facts.obstacle
    if isinstance(facts.reading, Fault):
        return facts.reading
    return (facts.reading and _missing(facts, facts.reading)) or _pod_fault(facts) or _rollout_fault(facts)


def _missing(facts: Facts, group: GroupSnapshot) -> Fault | None:
    if group.missing_topics:
        names = listing(group.missing_topics)
        return Fault("TopicNotFound", f"Kafka has no topic {names}. Create it, or correct the name.")
    if group.missing_partitions:
        names = listing(group.missing_partitions)
        return Fault(
            "PartitionNotFound", f"Kafka has no partition {names}. Add it, or correct topicPartitions."
        )
    if not group.partitions:
        return Fault(
            "TopicNotFound",
            f"No topic's whole name matches {facts.subscription}. Create one, or correct topicPattern.",
        )
    if group.missing_outputs:
        return Fault(
            "TopicNotFound",
            f"Kafka has no topic {listing(group.missing_outputs)} to write to. "
            "Create it, or correct outputTopic or onError.deadLetterTopic.",
        )
    return None


def _pod_fault(facts: Facts) -> Fault | None:
    fault = next((pod.fault for pod in facts.current_pods if pod.fault), None)
    theirs = facts.group and facts.group.classic_assignor
    # A pod learns only that it was turned away. The group's description says what would be let in.
    if fault and fault.reason == "AssignorClash" and theirs:
        if theirs in ("cooperative-sticky", "range", "roundrobin") and not facts.subscription.partitions:
            fix = f"Set assignor: {theirs} to join them, or stop them."
        else:
            fix = "This listener cannot use it, so stop them first."
        return Fault(fault.reason, f"The group's other members use the {theirs[:64]} assignor. {fix}")
    return fault


def _rollout_fault(facts: Facts) -> Fault | None:
    rollout = facts.rollout
    if not rollout or not rollout.observed:
        return None
    if rollout.overdue and facts.rolled_out != facts.revision and not rollout.fault:
        cause = next((f" {pod.waiting_for}" for pod in facts.current_pods if pod.waiting_for), "")
        return Fault("RolloutOverdue", f"The new pods have not become ready; see their events.{cause}")
    return rollout.fault
