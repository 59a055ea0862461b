"""Two replicas under a Lease."""

import asyncio
import signal

import pytest

from kafkalistener.controller import kube
from tests.cluster import admin
from tests.cluster.user import watching
from tests.support import eventually


@pytest.mark.exclusive
def test_a_standby_takes_over_and_a_thawed_leader_exits_without_undoing_its_work(namespace, kafka):
    template = {"spec": {"schedulerName": "none"}}  # Pods play no part in it.
    listener = namespace.listener(topic=kafka.topic(4), scaling={"mode": "Observe"}, template=template)
    listener.await_status(replicas=1, cap=4)

    first = admin.leader()["metadata"]["name"]
    admin.SYSTEM.kubectl("delete", "pod", first)
    assert admin.holder() != first, "it gives the Lease up as it stops"
    listener.edit(concurrency=2)
    listener.await_status(replicas=2)

    frozen = admin.leader()
    name = frozen["metadata"]["name"]
    with watching(namespace, "deployment/orders", "{.spec.replicas}") as sizes:
        admin.send_signal(frozen, signal.SIGSTOP)
        try:
            listener.edit(concurrency=4)
            listener.edit(concurrency=3)
            listener.await_status(replicas=3)
        finally:
            admin.send_signal(frozen, signal.SIGCONT)
        ended = eventually(
            lambda: admin.SYSTEM.get("pod", name)["status"]["containerStatuses"][0]["lastState"].get(
                "terminated"
            ),
            "the stale leader exits",
            interval=0.3,
        )
    assert "another replica may lead" in ended["message"]
    assert sizes == sorted(sizes)
    assert set(sizes) == {"2", "3"}
    assert admin.holder() != name


def test_a_write_that_was_held_up_until_after_another_leaders_is_refused(namespace):
    def config_map(writer):
        return {"metadata": {"namespace": namespace.name, "name": "size"}, "data": {"by": writer}}

    def frozen_after_the_check():
        if answer := next(leading):
            namespace.kubectl("patch", "configmap/size", "--patch", '{"data": {"by": "the new leader"}}')
        return answer

    async def write():
        async with await kube.connect() as connection:
            await kube.Kube(connection, leads=frozen_after_the_check).apply(
                kube.CONFIG_MAP, config_map("stale")
            )

    namespace.apply(kube.CONFIG_MAP.header | config_map("nobody"))
    leading = iter((True, False))
    with pytest.raises(kube.ApiError, match="no longer holds the Lease"):
        asyncio.run(write())
    assert namespace.get("configmap", "size")["data"] == {"by": "the new leader"}
