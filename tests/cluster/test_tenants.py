"""What keeps one team's listeners from another's."""

import json
import subprocess

import pytest

from tests.cluster import admin
from tests.cluster.user import Namespace, kubectl
from tests.sandbox import release
from tests.support import eventually, unique

ACCOUNT = f"--as=system:serviceaccount:{release.NAMESPACE}:{release.NAME}"


def operator_may(*action):
    return subprocess.run(["kubectl", "auth", "can-i", ACCOUNT, *action], capture_output=True).returncode == 0


def test_a_group_in_use_is_refused_under_any_address_until_its_listener_is_deleted(namespace, kafka):
    topic, group = kafka.topic(2), unique("billing")
    common = {"topic": topic, "groupId": group, "handler": namespace.handler()}
    first = namespace.listener("first", **common)
    first.await_ready()
    second = namespace.listener("second", bootstrapServers="kafka.kafka.svc:9092", **common)
    assert "The listener first has the group" in second.await_stall("GroupInUse")
    first.edit(suspend=True)
    first.await_status(members=0)
    assert second.await_stall("GroupInUse"), "a suspended listener's records are still its own"
    assert "scaleSteps" not in second.await_status(replicas=0)

    namespace.kubectl("delete", "kl", "first")
    second.await_ready()


def test_the_operator_cannot_list_secrets():
    assert operator_may("get", "secrets", "--namespace=default")
    for verb in ("list", "watch", "create"):
        assert not operator_may(verb, "secrets", "--namespace=default")


@pytest.mark.exclusive
def test_the_chart_confines_the_operator(own_release, namespace, kafka):
    host, port = kafka.bootstrap.split(":")
    topic, outside = kafka.topic(), Namespace("default")

    def reaching(port):
        return [{"to": [{"ipBlock": {"cidr": f"{host}/32"}}], "ports": [{"port": port}]}]

    kubectl("create", "namespace", leaver := unique("leaver"))
    admin.upgrade(
        tenancy={
            "namespaces": [namespace.name, leaver],
            "brokers": [kafka.bootstrap],
            "namespacedGroupIds": True,
        },
        networkPolicy={"enabled": True, "apiServer": reaching(6443), "brokers": reaching(int(port))},
    )
    ours = f"--selector=app.kubernetes.io/instance={release.NAME}"
    assert json.loads(kubectl("get", "clusterroles,clusterrolebindings", ours, "-o=json"))["items"] == []
    assert not operator_may("get", "secrets", "--namespace=default")
    eventually(lambda: len(admin.SYSTEM.items("pods")) == 2, "the old pods are gone", interval=0.3)

    kubectl("delete", "rolebindings", "--all", f"--namespace={leaver}")
    kubectl("delete", "namespace", leaver, "--wait=false")
    admin.SYSTEM.kubectl("delete", "pod", admin.leader()["metadata"]["name"])

    ignored = outside.listener(unique("ignored"), topic=topic)
    try:
        allowed = namespace.listener(topic=topic)
        misnamed = namespace.listener("misnamed", topic=topic, groupId="billing")
        elsewhere = namespace.listener("elsewhere", topic=topic, bootstrapServers="kafka.kafka.svc:9092")
        allowed.await_ready()
        assert f'"{namespace.name}."' in misnamed.await_stall("GroupNotAllowed")
        assert misnamed.status()["replicas"] == 0
        elsewhere.await_stall("BrokerNotAllowed")
        assert ignored.deployment() is None
    finally:
        outside.kubectl("delete", "kl", ignored.name)
    egress = admin.SYSTEM.get("networkpolicy", release.NAME)["spec"]["egress"]
    assert [[each["port"] for each in rule["ports"]] for rule in egress] == [[53, 53], [6443], [int(port)]]
