"""Keeps the cluster's images and its Helm release in step with the checkout."""

import json
import subprocess
import time
from contextlib import AbstractContextManager

from tests.sandbox import environment, images, oci, wheels
from tests.sandbox.cache import digest, locked
from tests.sandbox.layout import CHECKOUT, ENTER, PAUSE_IMAGE, STATE, TOKEN_URL
from tests.sandbox.processes import SandboxError, execute, say, tail

NAME = "kafkalistener"
NAMESPACE = "kafkalistener-system"
CHART = CHECKOUT / "charts/kafkalistener"
TENANCY = {"oauthTokenUrls": [TOKEN_URL]}
_INSTALLED = STATE / "release"
_PATIENCE = 120


def turn() -> AbstractContextManager[None]:
    """Held by whoever changes the release."""
    return locked(f"release-{digest(CHECKOUT)}", waiting_for="another change to the release")


def refresh(*, examples: bool) -> None:
    with turn():  # building too, so that an older image never replaces a newer one
        deploy(build(examples=examples))


def build(*, examples: bool) -> dict[str, str]:
    """Build what is out of date, and return the references by the variables that carry them."""
    images.pause()
    stock = images.stock()
    return {"KAFKALISTENER_IMAGE": stock} | (images.examples(stock) if examples else {})


def deploy(references: dict[str, str]) -> None:
    oci.load(images.pause(), PAUSE_IMAGE)
    for reference in references.values():
        oci.load(reference)
    environment.update(references | {"SANDBOX_WHEELS": str(wheels.directory())})
    _install(references["KAFKALISTENER_IMAGE"])


def _install(image: str) -> None:
    wanted = f"{image} {images.fingerprint(CHART)}"
    if _INSTALLED.exists() and _INSTALLED.read_text() == wanted:
        return
    _INSTALLED.unlink(missing_ok=True)
    say(f"helm upgrade --install {NAME} {CHART.relative_to(CHECKOUT)} --set image={image}")
    # An interrupted Helm leaves a record that would make it refuse every later upgrade.
    _kubectl("delete", "secrets", "--selector=owner=helm,status in (pending-install,pending-upgrade)")
    upgrade = ["helm", "upgrade", "--install", NAME, str(CHART), f"--namespace={NAMESPACE}"]
    options = [
        "--create-namespace",
        f"--set=image={image}",
        f"--set-json=tenancy={json.dumps(TENANCY)}",
        "--server-side=true",
        "--force-conflicts",
    ]
    execute("Installing the chart", [ENTER, *upgrade, *options])
    _wait_for_operator(image)
    _INSTALLED.write_text(wanted)


def _wait_for_operator(image: str) -> None:
    """Unlike `helm --wait`, this gives up as soon as the operator crashes."""
    deadline = time.monotonic() + _PATIENCE
    while not _kubectl("rollout", "status", f"deployment/{NAME}", "--timeout=2s").endswith("rolled out\n"):
        if _has_crashed(image):
            raise SandboxError(f"The operator crashed.\n{_diagnosis()}")
        if time.monotonic() > deadline:
            raise SandboxError(f"The operator was not ready after {_PATIENCE} s.\n{_diagnosis()}")


def _has_crashed(image: str) -> bool:
    pods = json.loads(_kubectl("get", "pods", "--output=json") or "{}").get("items", ())
    return any(
        container["restartCount"] and "running" not in container["state"]
        for pod in pods
        if pod["spec"]["containers"][0]["image"] == image and "deletionTimestamp" not in pod["metadata"]
        for container in pod["status"].get("containerStatuses", ())
    )


def _diagnosis() -> str:
    sections = {"Pods": _kubectl("get", "pods"), "Warnings": _kubectl("events", "--types=Warning")}
    for pod in _kubectl("get", "pods", "--output=name").split():
        sections[f"The log of {pod} ends"] = _kubectl("logs", pod, "--all-containers")
    return "\n".join(f"{title}:\n{tail(text)}" for title, text in sections.items() if text)


def _kubectl(*arguments: str) -> str:
    command = [str(ENTER), "kubectl", f"--namespace={NAMESPACE}", *arguments]
    return subprocess.run(command, capture_output=True, text=True).stdout
