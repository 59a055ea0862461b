"""The API server takes every manifest in examples/ and in the docs."""

import json
import re

import yaml

from tests.cluster.user import manifest
from tests.sandbox.layout import CHECKOUT

LEAST = {"bootstrapServers": "kafka:9092", "topic": "orders"}
A_HANDLER = {"image": "billing:1", "handler": {"python": "billing:handle"}}


def documents():
    for path in sorted(CHECKOUT.glob("examples/**/*.yaml")):
        yield from yaml.safe_load_all(path.read_text())
    for page in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))):
        for block in re.findall(r"^ *```yaml\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL):
            yield from yaml.safe_load_all(block)


def completed(document):
    """The docs often show only the part of a listener that they are about."""
    if document.keys() != {"spec"}:
        return document
    spec = document["spec"]
    return manifest("part", LEAST | ({} if spec.keys() & {"handler", "workloadRef"} else A_HANDLER) | spec)


def test_they_are_accepted(namespace):
    wholes = [completed(each) for each in documents() if each]
    # Strimzi's kinds, and the settings of Prometheus and Argo CD, are not this cluster's to judge.
    items = [each for each in wholes if "strimzi" not in each.get("apiVersion", "strimzi")]
    for each in items:
        each["metadata"].pop("namespace", None)
    body = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    answer = namespace.kubectl("create", "--dry-run=server", "--filename=-", stdin=body)
    assert answer.count("kafkalistener.kafkalistener.dev/") > 20
    assert answer.count("created") == len(items)
