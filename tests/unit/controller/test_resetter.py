"""The steps of a reset that a cluster cannot be made to stumble over on cue."""

import asyncio
from datetime import UTC, datetime

import pytest

from kafkalistener.api.reset import ResetRequest
from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.api.status import Reset
from kafkalistener.controller.resetter import Resetter, Scene
from kafkalistener.kafka import changes
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.reset import Move
from kafkalistener.snapshots.subscription import PartitionId
from kafkalistener.snapshots.workload import PodSnapshot, Rollout

REQUEST = ResetRequest(uid="u", number=1, id="a", expires=datetime.fromtimestamp(600, UTC), to="latest")
BLIND = Fault("BrokerUnreachable", "Cannot reach Kafka.")


def listener(**spec):
    return Listener("shop", "orders", Spec.model_validate({"bootstrapServers": "kafka", "topic": "t"} | spec))


def group(*members):
    partitions = tuple(PartitionSnapshot(PartitionId("t", n), 0, 9, 2) for n in range(2))
    return GroupSnapshot(0, GroupState.STABLE, partitions, tuple(Member(m, m, ()) for m in members))


RUNNING = Scene(0, listener(), group("pod"), 1, Rollout(1, True, 1), [PodSnapshot("pod", "r")], None)
STOPPED = RUNNING._replace(reading=group(), replicas=0, rollout=Rollout(0, True), pods=[])


class Kafka:
    def __init__(self):
        self.end, self.commits, self.refusal = 9, [], None

    async def call(self, request, group_id, partitions, *_, **__):
        if request is changes.plan_reset:
            return [Move(each, 2, self.end, self.end - 2) for each in partitions]
        if self.refusal:
            raise FaultError(self.refusal)
        return self.commits.append(set(partitions.values()))


def step(kafka, stored, scene, request=REQUEST, resetter=None):
    """By a new operator, from the status as it is read back."""
    stored = stored and Reset.model_validate(stored.written())
    return asyncio.run((resetter or Resetter(kafka)).step(request, stored, scene))


def test_a_successor_commits_the_same_offsets_and_a_finished_reset_never_runs_again():
    kafka = Kafka()
    moving = step(kafka, step(kafka, None, RUNNING), STOPPED)
    assert (moving.phase, kafka.commits) == ("Moving", [])
    kafka.end = 50
    done, again = step(kafka, moving, STOPPED), step(kafka, moving, STOPPED, request=None)
    assert (done.phase, done.replicas, done) == ("Done", 1, again)
    assert step(kafka, done, RUNNING, REQUEST.model_copy(update={"id": "b"})) == done
    assert kafka.commits == [{9}, {9}]


@pytest.mark.parametrize(
    ("left", "words"),
    [
        ({"pods": [PodSnapshot("pod", "r", terminating=True)]}, "did not stop"),
        ({"rollout": Rollout(0, observed=False)}, "did not stop"),
        ({"reading": group("stranger")}, "Other clients"),
        ({"reading": BLIND}, "Cannot reach"),
    ],
)
def test_nothing_moves_while_anything_may_still_commit_and_the_pods_are_not_held_for_ever(left, words):
    kafka = Kafka()
    stopping = step(kafka, None, RUNNING)
    assert step(kafka, stopping, STOPPED._replace(now=170, **left)) == stopping
    failed = step(kafka, stopping, STOPPED._replace(now=180, **left))
    assert (failed.phase, kafka.commits) == ("Failed", [])
    assert words in failed.message


def test_it_stops_short_if_the_request_is_withdrawn_or_the_listener_names_another_cluster():
    kafka = Kafka()
    stopping = step(kafka, None, RUNNING)
    assert "withdrawn" in step(kafka, stopping, STOPPED, request=None).message
    elsewhere = STOPPED._replace(listener=listener(bootstrapServers="other"))
    assert step(kafka, step(kafka, stopping, STOPPED), elsewhere).phase == "Failed"
    assert kafka.commits == []


def test_a_commit_that_keeps_being_refused_lets_the_pods_go_and_keeps_the_old_offsets():
    kafka = Kafka()
    moving, resetter = step(kafka, step(kafka, None, RUNNING), STOPPED), Resetter(kafka)
    kafka.refusal = Fault("NotAuthorized", "Denied.")
    assert step(kafka, moving, STOPPED._replace(now=1), resetter=resetter) == moving
    failed = step(kafka, moving, STOPPED._replace(now=30), resetter=resetter)
    assert (failed.phase, failed.moves) == ("Failed", moving.moves)


@pytest.mark.parametrize(
    ("request_fields", "scene_fields", "words"),
    [
        ({"to": 5}, {}, "more than one partition"),
        ({"partition": 7}, {}, "no such partition"),
        ({}, {"reading": group("pod", "stranger")}, "'stranger'"),
        ({}, {"obstacle": Fault("ReplicasContested", "An HPA scales it.")}, "An HPA"),
        ({}, {"listener": listener(workloadRef={"name": "a"}, scaling={"mode": "Observe"})}, "Observe"),
    ],
)
def test_what_cannot_work_is_refused_before_a_pod_is_stopped(request_fields, scene_fields, words):
    answer = step(Kafka(), None, RUNNING._replace(**scene_fields), REQUEST.model_copy(update=request_fields))
    assert answer.phase == "Failed"
    assert words in answer.message


@pytest.mark.parametrize("to", ["earliest", 0, 1767225600, datetime(2027, 1, 5, tzinfo=UTC)])
def test_an_offset_and_a_time_are_never_taken_for_each_other(to):
    assert ResetRequest.decode(REQUEST.model_copy(update={"to": to}).encode()).to == to
    assert ResetRequest.decode(REQUEST.encode().replace('"latest"', '"1767225600"')) is None
