"""The docs' manifests, code and links are real."""

import re
from pathlib import Path

import pytest

from kafkalistener.api import manifests
from kafkalistener.consumer.metrics import DEFINITIONS, PREFIX
from kafkalistener.testing import Harness

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [pytest.param(text, id=page.name) for page in PAGES for text in pattern.findall(page.read_text())]


@pytest.mark.parametrize("text", [each for each in blocks("yaml") if "kind: KafkaListener" in each.values[0]])
def test_a_manifest_is_valid(text):
    assert manifests.listeners(text.encode())


@pytest.mark.parametrize("text", blocks("python"))
def test_python_is_a_handler_or_a_passing_test(text):
    defined = {"__name__": __name__}
    exec(text, defined)
    if "handle" in defined:
        assert Harness(defined["handle"]).handler
    else:
        [test] = (value for name, value in defined.items() if name.startswith("test_"))
        test()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in (
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        )


def test_the_consumers_metrics_are_listed_as_they_are_defined():
    rows = re.findall(
        rf"^\| `{PREFIX}(\w+)` \|(.*)\| (.*) \|$", (CHECKOUT / "docs/consumer-metrics.md").read_text(), re.M
    )
    listed = [(name, tuple(re.findall(r"\w+", labels)), text) for name, labels, text in rows]
    assert listed == [definition[:3] for definition in DEFINITIONS]
