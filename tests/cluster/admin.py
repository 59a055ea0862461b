"""The chart's operator as its administrator sees it, and the means to break it."""

import json
import os
import re
import subprocess
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from tests.cluster.user import OPERATOR, Namespace, kubectl
from tests.sandbox import environment, release
from tests.support import eventually

SYSTEM = Namespace(release.NAMESPACE)
_CONTAINERS = Path("/run/containerd/io.containerd.runtime.v2.task/k8s.io")
_WRITTEN = re.compile(
    r'^apiserver_request_total\{.*,resource="(\w+)".*subresource="(\w*)"'
    r'.*verb="(?:APPLY|PATCH|POST|PUT)".*\} (\S+)$',
    re.MULTILINE,
)


def upgrade(chart=release.CHART, helm="helm", **values):
    """Installs or upgrades the release with these values and the defaults, and waits for the new pods."""
    # Not this process's variable, which a reload since its start has made stale.
    values = {"image": environment.read()["KAFKALISTENER_IMAGE"], "tenancy": release.TENANCY} | values
    command = [helm, "upgrade", "--install", release.NAME, chart, OPERATOR[0], "--reset-values", "--values=-"]
    command += ["--server-side=true", "--force-conflicts"] if helm == "helm" else []
    subprocess.run(command, input=json.dumps(values), text=True, check=True, stdout=subprocess.DEVNULL)
    kubectl("rollout", "status", *OPERATOR, "--timeout=90s")


@contextmanager
def stopped():
    kubectl("scale", *OPERATOR, "--replicas=0")
    try:
        await_none()
        yield
    finally:
        kubectl("scale", *OPERATOR, "--replicas=2")
        kubectl("rollout", "status", *OPERATOR, "--timeout=90s")


def await_none():
    # Well inside the grace period, so they have exited by themselves.
    eventually(lambda: not SYSTEM.items("pods"), "the operator's pods are gone", timeout=20)


def holder():
    return SYSTEM.get("lease", release.NAME)["spec"].get("holderIdentity")


def leader():
    """The pod that holds the Lease, once it is at work."""

    def working():
        pod = (name := holder()) and SYSTEM.get("pod", name)
        assert pod and "deletionTimestamp" not in pod["metadata"]
        samples = scrape(pod, "kafkalistener_leader")
        return (
            samples == {"": 1} and pod["status"]["containerStatuses"][0]["ready"] and is_running(pod) and pod
        )

    return eventually(working, "a replica leads", interval=0.2)


def scrape(pod, name):
    """One of a pod's metrics, by its labels as they are written. Empty if the pod does not answer."""
    try:
        with urllib.request.urlopen(
            f"http://{pod['status']['podIP']}:9464/?name[]={name}", timeout=5
        ) as answer:
            text = answer.read().decode()
    except OSError:
        return {}
    return {labels: float(value) for labels, value in re.findall(rf"^{name}\{{?(.*?)\}}? (\S+)$", text, re.M)}


def process_id(pod):
    """Of the main process in one of the sandbox's pods."""
    return int(_pid_file(pod).read_text())


def is_running(pod):
    """A pod's status can be some seconds behind."""
    return _pid_file(pod).exists()


def _pid_file(pod):
    container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
    return _CONTAINERS / container / "init.pid"


def send_signal(pod, number):
    os.kill(process_id(pod), number)


def writes_so_far():
    """As the API server counts them. The status of a Deployment or a budget is its own controller's."""
    counts = _WRITTEN.findall(kubectl("get", "--raw", "/metrics"))
    return sum(
        float(count)
        for resource, subresource, count in counts
        if resource == "kafkalisteners"
        or (resource in ("deployments", "poddisruptionbudgets", "events") and subresource != "status")
    )
