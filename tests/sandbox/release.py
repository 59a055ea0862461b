"""Keeps the cluster's images and its Helm release in step with the checkout."""

import subprocess

from tests.sandbox import environment, images, oci
from tests.sandbox.layout import CHECKOUT, ENTER, PAUSE_IMAGE, STATE
from tests.sandbox.processes import SandboxError, execute, say, tail

_CHART = CHECKOUT / "charts/kafkalistener"
_NAMESPACE = "--namespace=kafkalistener-system"
_INSTALLED = STATE / "release"


def build(*, examples: bool) -> dict[str, str]:
    """Build what is out of date, and return the references by the variables that carry them."""
    images.pause()
    stock = images.stock()
    return {"KAFKALISTENER_IMAGE": stock} | (images.examples(stock) if examples else {})


def deploy(references: dict[str, str]) -> None:
    oci.load(images.pause(), PAUSE_IMAGE)
    for reference in references.values():
        oci.load(reference)
    environment.update(references)
    _install(references["KAFKALISTENER_IMAGE"])


def _install(image: str) -> None:
    wanted = f"{image} {images.fingerprint([_CHART])}"
    if _INSTALLED.exists() and _INSTALLED.read_text() == wanted:
        return
    _INSTALLED.unlink(missing_ok=True)
    say(f"Installing the chart with {image}")
    upgrade = ["helm", "upgrade", "--install", "kafkalistener", str(_CHART), _NAMESPACE, "--create-namespace"]
    options = [f"--set=image={image}", "--force-conflicts", "--wait", "--timeout=90s"]
    try:
        execute("Installing the chart", [ENTER, *upgrade, *options])
    except SandboxError as error:
        raise SandboxError(f"{error}\n{_diagnosis()}") from error
    _INSTALLED.write_text(wanted)


def _diagnosis() -> str:
    def kubectl(*arguments: str) -> str:
        command = [str(ENTER), "kubectl", _NAMESPACE, *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout

    sections = {"Pods": kubectl("get", "pods"), "Warnings": kubectl("events", "--types=Warning")}
    for pod in kubectl("get", "pods", "--output=name").split():
        sections[f"The log of {pod} ends"] = kubectl("logs", pod, "--all-containers")
    return "\n".join(f"{title}:\n{tail(text)}" for title, text in sections.items() if text)
