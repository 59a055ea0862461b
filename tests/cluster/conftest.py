import subprocess

import pytest

from tests.cluster import admin
from tests.cluster.user import Namespace, kubectl
from tests.sandbox import release
from tests.support import unique


@pytest.fixture
def namespace(request):
    """A namespace of the test's own, in which a pod that is not `restricted` cannot start."""
    name = unique("test")
    kubectl("create", "namespace", name)
    kubectl("label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted")
    failures = request.session.testsfailed
    yield Namespace(name)
    if request.session.testsfailed > failures:
        _describe(name)
    kubectl(f"--namespace={name}", "delete", "kl", "--all", "--wait=false")
    kubectl("delete", "namespace", name, "--wait=false")


@pytest.fixture
def own_release():
    """The release, which is as it was again after the test."""
    with release.turn():
        yield
        admin.upgrade()


def _describe(namespace):
    logs = ("logs", "--selector=kafkalistener.dev/listener", "--prefix", "--ignore-errors", "--tail=15")
    for arguments in (("get", "kl,pods", "--output=wide"), ("events",), logs, (*logs, "--previous")):
        subprocess.run(["kubectl", f"--namespace={namespace}", *arguments], stderr=subprocess.DEVNULL)
    operators = ("logs", "--selector=app.kubernetes.io/component=operator", "--prefix", "--tail=30")
    subprocess.run(["kubectl", f"--namespace={release.NAMESPACE}", *operators], stderr=subprocess.DEVNULL)
