"""The chart and the Python package, installed as a user would install them."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from kafkalistener.api import crd
from tests.cluster import admin
from tests.cluster.user import kubectl, manifest
from tests.generated import helm_template
from tests.sandbox import release
from tests.sandbox.layout import CHECKOUT
from tests.support import eventually

CRD = "crd/kafkalisteners.kafkalistener.dev"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def helm(*arguments):
    return run("helm", f"--namespace={release.NAMESPACE}", *arguments)


def rendered(kind, *options):
    documents = yaml.safe_load_all(helm("template", release.NAME, release.CHART, *options))
    return next(each for each in documents if each["kind"] == kind)


def test_the_chart_renders_the_crd_unchanged():
    assert rendered("CustomResourceDefinition")["spec"] == crd.definition()["spec"]


@pytest.mark.parametrize(
    ("setting", "named"),
    [("imgae=x", "imgae"), ("resources.limit.cpu=1", "limit"), ("imagePullPolicy=Sometimes", "Always")],
)
def test_the_chart_refuses_a_mistyped_value(setting, named):
    with pytest.raises(AssertionError, match=rf"(?s)schema.*{named}"):
        rendered("Deployment", f"--set={setting}")


def test_every_value_reaches_a_pod_that_passes_restricted(namespace):
    scheduling = {
        "imagePullSecrets": [{"name": "registry"}],
        "nodeSelector": {"pool": "system"},
        "tolerations": [{"key": "system", "operator": "Exists"}],
        "affinity": {"podAntiAffinity": {}},
        "priorityClassName": "system-cluster-critical",
    }
    values = scheduling | {
        "image": "example.com/operator:2",
        "imagePullPolicy": "Always",
        "resources": {"limits": {"memory": "1Gi"}},
        "podLabels": {"team": "data"},
        "podAnnotations": {"note": "x"},
    }
    pod = rendered("Deployment", f"--set-json={json.dumps(values)}")["spec"]["template"]
    (container,) = pod["spec"]["containers"]
    assert scheduling.items() <= pod["spec"].items()
    assert (pod["metadata"]["labels"]["team"], pod["metadata"]["annotations"]) == ("data", {"note": "x"})
    assert (container["imagePullPolicy"], container["resources"]["limits"]) == ("Always", {"memory": "1Gi"})
    assert container["image"] == container["env"][0]["value"] == "example.com/operator:2"

    namespace.kubectl("create", "serviceaccount", release.NAME)
    body = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "operator"}, "spec": pod["spec"]}
    assert "created" in namespace.kubectl("create", "--dry-run=server", "-f-", stdin=json.dumps(body))


def test_the_notes_hold_a_manifest_that_the_api_server_accepts(namespace):
    notes = helm("get", "notes", release.NAME)
    first = notes.partition("<<EOF\n")[2].partition("EOF\n")[0]
    assert "first created" in namespace.kubectl("apply", "--dry-run=server", "-f-", stdin=first)


@pytest.mark.parametrize(("role", "may_write"), [("view", False), ("edit", True), ("admin", True)])
def test_the_built_in_roles_cover_listeners(namespace, role, may_write):
    namespace.kubectl("create", "rolebinding", role, f"--clusterrole={role}", "--user=ada")

    def may(*action):
        command = ["kubectl", "auth", "can-i", "--as=ada", f"--namespace={namespace.name}", *action]
        return subprocess.run(command, capture_output=True).returncode == 0

    eventually(lambda: may("list", "kafkalisteners"), "the binding takes effect")
    assert (
        may("create", "kafkalisteners") == may("patch", "kafkalisteners", "--subresource=scale") == may_write
    )
    assert not may("patch", "kafkalisteners", "--subresource=status")


@pytest.mark.exclusive
def test_listeners_outlive_an_uninstall_and_an_install_with_helm_3_takes_them_up(
    own_release, namespace, kafka
):
    topic = kafka.topic(2)
    listener = namespace.listener(topic=topic, handler=namespace.handler())
    listener.await_ready()
    pods = listener.pod_names()

    helm("uninstall", release.NAME)
    admin.await_none()
    assert kubectl("get", CRD, "--output=jsonpath={.metadata.deletionTimestamp}") == ""
    kafka.produce(topic, [b"x"], partition=0)
    eventually(lambda: kafka.committed(listener.group, topic).get(0) == 1, "a commit with no operator")

    admin.upgrade(helm="helm3")
    listener.edit(concurrency=2)
    listener.await_status(readyReplicas=2)
    assert pods < listener.pod_names()


@pytest.mark.exclusive
def test_an_upgrade_upgrades_the_crd(own_release, namespace, tmp_path):
    definition = crd.definition()
    spec = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"]["novelty"] = {"type": "string", "description": "Not for Helm: {{ .Values }}"}
    later = shutil.copytree(release.CHART, tmp_path / "chart")
    (later / "templates/crd.yaml").write_text(helm_template(definition))

    def accepted():
        body = manifest("later", {"bootstrapServers": "kafka:9092", "topic": "orders", "novelty": "yes"})
        return namespace.kubectl("create", "--dry-run=server", "-f-", stdin=json.dumps(body))

    with pytest.raises(AssertionError, match=r'unknown field "spec\.novelty"'):
        accepted()
    admin.upgrade(later)
    eventually(accepted, "the new field is accepted")
    assert "Not for Helm: {{ .Values }}" in kubectl("get", CRD, "--output=json")


def repository(directory):
    """A repository of what the checkout holds now, committed or not."""
    names = run("git", "-c", "safe.directory=*", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT)
    for name in names.split("\0"):
        if (CHECKOUT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, directory / name)
    git = ["git", "-C", directory, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Copy the checkout"]):
        run(*git, *arguments)
    return directory


def installed(source, tmp_path):
    """The command in a new venv. pip resolves the declared dependencies, from wheels fetched beforehand."""
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    offline = ["--isolated", "--no-cache-dir", "--no-index", f"--find-links={os.environ['SANDBOX_WHEELS']}"]
    copy = repository(tmp_path / "repository")
    requirement = f"git+{copy.as_uri()}"
    if source == "wheel":
        run(venv / "bin/pip", "wheel", *offline, "--no-deps", f"--wheel-dir={tmp_path}", copy)
        (requirement,) = tmp_path.glob("*.whl")
    run(venv / "bin/pip", "install", *offline, "--no-compile", requirement)
    shutil.rmtree(copy)
    return venv / "bin/kafkalistener"


@pytest.mark.exclusive
def test_pip_installs_a_working_operator_from_a_wheel_and_from_git(namespace, kafka, tmp_path):
    with ThreadPoolExecutor() as pool:
        commands = {source: pool.submit(installed, source, tmp_path / source) for source in ("wheel", "git")}
    variables = {name: os.environ[name] for name in ("KUBECONFIG", "KAFKALISTENER_IMAGE")}
    with admin.stopped():
        for source, command in commands.items():
            assert yaml.safe_load(run(command.result(), "crds", cwd=tmp_path)) == crd.definition()
            with subprocess.Popen([command.result(), "operator"], cwd=tmp_path, env=variables) as process:
                try:
                    listener = namespace.listener(source, topic=kafka.topic(2), concurrency=3)
                    listener.await_status(replicas=2, members=2)
                finally:
                    process.terminate()
            assert process.returncode == 0
