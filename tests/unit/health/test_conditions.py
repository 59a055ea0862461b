from dataclasses import replace

import pytest

from kafkalistener.health.conditions import judge, unreadable
from kafkalistener.health.facts import Facts
from kafkalistener.health.progress import PartitionProgress
from kafkalistener.health.readiness import rolled_out
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Failure, Note
from kafkalistener.snapshots.subscription import PartitionId, Subscription
from kafkalistener.snapshots.workload import PodSnapshot, Rollout

NOW = 1000
BEHIND = PartitionSnapshot(PartitionId("orders", 0), start=0, end=10**6, committed=7, owner="pod-1")
POD = PodSnapshot("pod-1", "new", running_since=1)
OLD_POD = PodSnapshot("old", "old", running_since=1)
COMPLETE = Rollout(replicas=1, observed=True, existing=1, updated=1, ready=1)
BLIND = Fault("BrokerUnreachable", "Cannot reach Kafka.")


def group(*members, partitions=(BEHIND,), **fields):
    members = tuple(Member(name, name, ()) for name in members)
    return GroupSnapshot(NOW, GroupState.STABLE, partitions, members, **fields)


HEALTHY = Facts(
    now=NOW,
    subscription=Subscription(topics=("orders",)),
    target_delay=30,
    reading=group("pod-1"),
    revision="new",
    rolled_out="new",
    rollout=COMPLETE,
    pods=(POD,),
)


def verdicts(**changes):
    facts = replace(HEALTHY, **changes)
    behind = tuple(PartitionProgress(each, 0, 0) for each in facts.group.partitions) if facts.group else ()
    return judge(replace(facts, progress=facts.progress or behind))


def holding(**changes):
    return {kind for kind, verdict in verdicts(**changes).items() if verdict.holds} - {"GroupStable"}


def test_lag_does_not_touch_ready():
    assert holding() == {"Ready", "Consuming"}


@pytest.mark.parametrize(
    "newcomer",
    [
        PodSnapshot("pod-2", "new", waiting_for="A pod cannot be scheduled."),
        PodSnapshot("pod-2", "new", running_since=NOW - 5),
        PodSnapshot("pod-2", "new", running_since=1, terminating=True),
    ],
)
def test_a_scale_step_does_not_touch_ready(newcomer):
    rollout = Rollout(replicas=2, observed=False, existing=1, updated=1, ready=1)
    assert holding(pods=(POD, newcomer), rollout=rollout) == {"Ready", "Consuming"}


@pytest.mark.parametrize(
    "outsider", [PodSnapshot("pod-2", "new", running_since=1), PodSnapshot("pod-2", "new", crashing=True)]
)
def test_a_pod_that_should_be_in_the_group_and_is_not_is_named(outsider):
    ready = verdicts(pods=(POD, outsider))["Ready"]
    assert (ready.holds, ready.reason) == (False, "PodsNotInGroup")
    assert "pod-2" in ready.message


def test_a_pod_that_has_crashed_is_not_ready_though_its_member_lingers():
    assert verdicts(pods=(replace(POD, crashing=True),))["Ready"][:2] == (False, "PodsNotInGroup")


def test_somebody_elses_member_does_not_make_it_ready():
    assert "Ready" not in holding(reading=group("stranger"), pods=())


@pytest.mark.parametrize(
    "unfinished",
    [
        {"rollout": replace(COMPLETE, observed=False)},
        {"rollout": replace(COMPLETE, existing=2)},
        {"reading": group("stranger")},
        {"reading": group("pod-1", "old"), "pods": (POD, replace(OLD_POD, terminating=True))},
        {"reading": None},
    ],
)
def test_a_new_revision_is_reconciling_until_only_its_pods_are_in_the_group(unfinished):
    assert holding(rolled_out="old", **unfinished) - {"Consuming"} == {"Reconciling"}
    assert rolled_out(replace(HEALTHY, rolled_out="old", **unfinished)) is None
    assert rolled_out(replace(HEALTHY, rolled_out="old")) == "new"


@pytest.mark.parametrize(
    ("changes", "reason", "words"),
    [
        ({"obstacle": Fault("NameTaken", "taken"), "reading": BLIND}, "NameTaken", "taken"),
        ({"reading": BLIND}, "BrokerUnreachable", "Cannot reach"),
        ({"reading": group(missing_topics=tuple("abcde"))}, "TopicNotFound", "a, b, c and 2 more"),
        ({"reading": group(missing_partitions=(PartitionId("a", 7),))}, "PartitionNotFound", "a-7"),
        ({"reading": group(missing_outputs=("dead",))}, "TopicNotFound", "dead to write to"),
        (
            {"reading": group(partitions=()), "subscription": Subscription(pattern="x.*")},
            "TopicNotFound",
            "x.*",
        ),
        ({"pods": (replace(POD, fault=Fault("InvalidHandler", "why")),)}, "InvalidHandler", "why"),
        ({"rollout": replace(COMPLETE, fault=Fault("PodsRefused", "quota"))}, "PodsRefused", "quota"),
        (
            {"rollout": replace(COMPLETE, ready=0, overdue=True), "rolled_out": None},
            "RolloutOverdue",
            "events",
        ),
    ],
)
def test_a_stall_names_its_cause_in_ready_too(changes, reason, words):
    judged = verdicts(**changes)
    assert (judged["Stalled"].holds, judged["Stalled"].reason) == (True, reason)
    assert words in judged["Stalled"].message
    assert judged["Ready"] == judged["Stalled"]._replace(holds=False)
    assert judged["Reconciling"].holds is False


def test_the_fault_of_a_pod_that_is_being_replaced_is_no_stall():
    assert "Stalled" not in holding(pods=(POD, replace(OLD_POD, fault=Fault("InvalidHandler", "why"))))


@pytest.mark.parametrize(("theirs", "fix"), [("range", "Set assignor: range"), ("sticky", "stop them first")])
def test_a_clash_names_the_groups_assignor(theirs, fix):
    turned_away = replace(POD, fault=Fault("AssignorClash", "The group uses another."))
    assert (
        fix
        in verdicts(pods=(turned_away,), reading=group("java", classic_assignor=theirs))["Stalled"].message
    )


def test_a_suspended_listener_is_ready_once_its_pods_have_stopped_even_without_kafka():
    assert holding(suspended=True) == {"Reconciling"}
    assert holding(suspended=True, pods=(replace(POD, terminating=True),)) == {"Reconciling"}
    assert holding(suspended=True, pods=(), reading=BLIND) == {"Ready"}
    assert rolled_out(replace(HEALTHY, suspended=True)) is None, "so that resuming is a rollout"


def failing(**failure):
    return group(
        "pod-1",
        partitions=(replace(BEHIND, note=Note(NOW, 7, 7, failure=Failure(7, "KeyError", **failure))),),
    )


@pytest.mark.parametrize(
    ("changes", "holds", "reason", "words"),
    [
        ({"reading": failing()}, False, "RecordFailing", "orders-0 at offset 7 (KeyError)"),
        ({"reading": failing(outage=True)}, False, "TooManyFailures", "raise onError.maxConsecutive"),
        ({"progress": (PartitionProgress(BEHIND, 999, standstill=299),)}, True, "Advancing", ""),
        ({"progress": (PartitionProgress(BEHIND, 999, standstill=300),)}, False, "NotAdvancing", "orders-0"),
        ({"overdue": {BEHIND.id}}, False, "NotAdvancing", "orders-0 at offset 7"),
        ({"progress": (PartitionProgress(replace(BEHIND, owner=None), 9, 14),)}, True, "Advancing", ""),
        (
            {"progress": (PartitionProgress(replace(BEHIND, owner=None), 9, 15),)},
            False,
            "NoOwner",
            "orders-0",
        ),
        ({"reading": group()}, False, "NoMembers", ""),
        ({"reading": group(), "resetting": True}, False, "Resetting", ""),
        ({"reading": BLIND}, None, "BrokerUnreachable", ""),
        ({"reading": None}, None, "Connecting", ""),
    ],
)
def test_consuming(changes, holds, reason, words):
    verdict = verdicts(**changes)["Consuming"]
    assert (verdict.holds, verdict.reason) == (holds, reason)
    assert words in verdict.message


def test_a_spec_that_cannot_be_read_is_stalled():
    judged = unreadable(replace(HEALTHY, reading=None, obstacle=Fault("UnknownField", "why")))
    assert {kind: verdict.status for kind, verdict in judged.items()} == {
        "Ready": "False",
        "Stalled": "True",
        "Reconciling": "False",
        "Consuming": "Unknown",
        "GroupStable": "Unknown",
        "ScalingLimited": "Unknown",
    }
