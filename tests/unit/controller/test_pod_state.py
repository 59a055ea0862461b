import pytest

from kafkalistener.controller.pod_state import pod_snapshot
from kafkalistener.health.stability import crash_looping
from kafkalistener.snapshots.faults import Fault

EARLY, START, LATE = (f"2027-01-01T00:00:0{second}Z" for second in (1, 2, 3))
RUNNING = {"running": {"startedAt": START}}
FAILED = {"terminated": {"exitCode": 1, "reason": "Error", "message": "InvalidHandler: It takes no record."}}


def snapshot(readiness_changed=EARLY, **container):
    status = {
        "conditions": [{"type": "ContainersReady", "lastTransitionTime": readiness_changed}],
        "containerStatuses": [{"name": "app", "image": "billing:1", "ready": False} | container],
    }
    return pod_snapshot({"metadata": {"name": "pod"}, "status": status})


@pytest.mark.parametrize(
    "phase",
    [
        {"state": FAILED},
        {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": FAILED},
        {"state": RUNNING, "lastState": FAILED},
    ],
)
def test_a_fault_holds_still_all_round_a_crash_loop(phase):
    assert snapshot(**phase).fault == Fault("InvalidHandler", "It takes no record.")


@pytest.mark.parametrize("ready", [True, False])
def test_a_fault_is_over_once_the_pod_has_been_ready(ready):
    pod = snapshot(readiness_changed=LATE, ready=ready, state=RUNNING, lastState=FAILED)
    assert (pod.fault, pod.crashing) == (None, False)


def test_a_crash_with_no_message_is_described_and_is_no_fault():
    pod = snapshot(state={"terminated": {"exitCode": 137, "reason": "OOMKilled"}})
    assert (pod.fault, pod.crashing) == (None, True)
    assert pod.waiting_for == "Container app exited with code 137 (OOMKilled)."


def test_a_crash_loop_begins_with_the_second_exit_and_ends_once_a_run_has_lasted():
    died = {"terminated": {"exitCode": 137, "reason": "OOMKilled", "startedAt": EARLY, "finishedAt": START}}
    first = snapshot(state=died, restartCount=0)
    second = snapshot(state={"waiting": {}}, lastState=died, restartCount=1)
    back = snapshot(state={"running": {"startedAt": LATE}}, lastState=died, restartCount=2, ready=True)
    now = first.last_exit.time
    assert str(first.last_exit) == "container app ran out of memory"
    assert [crash_looping(pod, now + 5) for pod in (first, second, back)] == [False, True, True]
    assert [crash_looping(pod, now + 70) for pod in (second, back)] == [True, False]


def test_an_init_container_that_has_done_its_work_has_not_crashed():
    assert snapshot(state={"terminated": {"exitCode": 0, "finishedAt": START}}, ready=True).last_exit is None


def test_a_pull_and_its_back_off_are_one_fault():
    (fault,) = {
        snapshot(state={"waiting": {"reason": each}}).fault for each in ("ErrImagePull", "ImagePullBackOff")
    }
    assert fault.reason == "ImagePullFailed"


def test_an_image_without_the_package_cannot_start():
    ended = {"exitCode": 128, "reason": "StartError", "message": 'exec: "kafkalistener": not found'}
    assert "not found" in snapshot(state={"terminated": ended}).fault.message


def test_a_new_pod_has_no_status_and_an_evicted_one_counts_as_leaving():
    assert not pod_snapshot({"metadata": {"name": "pod"}}).terminating
    assert pod_snapshot({"metadata": {"name": "pod"}, "status": {"phase": "Failed"}}).terminating
