import subprocess

import pytest

from tests.cluster.user import Namespace, kubectl
from tests.support import unique


@pytest.fixture
def namespace():
    """A namespace of the test's own, in which a pod that is not `restricted` cannot start."""
    name = unique("test")
    kubectl("create", "namespace", name)
    kubectl("label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted")
    yield Namespace(name)
    _describe(name)
    kubectl(f"--namespace={name}", "delete", "kl", "--all", "--wait=false")
    kubectl("delete", "namespace", name, "--wait=false")


def _describe(namespace):
    """pytest shows this only if the test failed."""
    logs = ("logs", "--selector=kafkalistener.dev/listener", "--prefix", "--ignore-errors", "--tail=15")
    for arguments in (("get", "kl,pods", "--output=wide"), ("events",), logs, (*logs, "--previous")):
        subprocess.run(["kubectl", f"--namespace={namespace}", *arguments], stderr=subprocess.DEVNULL)
