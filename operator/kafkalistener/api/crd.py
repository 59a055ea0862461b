"""Builds the CustomResourceDefinition from the models."""

from typing import Any

import yaml

from kafkalistener.api import GROUP, KIND, PLURAL, VERSION
from kafkalistener.api.model import Model
from kafkalistener.api.spec import Spec
from kafkalistener.api.status import Status

Schema = dict[str, Any]

_COLUMNS = (
    ("Topic", "string", ".status.topics"),
    ("Pods", "integer", ".status.replicas"),
    ("Partitions", "integer", ".status.partitions"),
    ("Lag", "integer", ".status.lag"),
    ("Delay", "string", ".status.delay"),
    ("State", "string", ".status.groupState"),
    ("Ready", "string", '.status.conditions[?(@.type=="Ready")].status'),
    ("Age", "date", ".metadata.creationTimestamp"),
)
_WIDE_COLUMNS = (
    ("Group", "string", ".status.groupId"),
    ("Message", "string", '.status.conditions[?(@.type=="Ready")].message'),
)


def _structural(node: Schema, definitions: dict[str, Schema]) -> Schema:
    """Rewrites JSON Schema into the subset that Kubernetes takes: no references, unions or nulls."""
    node = {key: value for key, value in node.items() if key != "title" and value is not None}
    if reference := node.pop("$ref", None):
        return _structural(definitions[reference.rpartition("/")[2]] | node, definitions)
    if choices := [choice for choice in node.pop("anyOf", ()) if choice.get("type") != "null"]:
        merged = {key: value for choice in choices for key, value in choice.items()}
        if len(choices) > 1:
            merged["x-kubernetes-int-or-string"] = True
            del merged["type"]
        return _structural(merged | node, definitions)
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "description" in node:
        node["description"] = " ".join(node["description"].split())
    if "properties" in node:
        node["properties"] = {
            name: _structural(each, definitions) for name, each in node["properties"].items()
        }
    if "items" in node:
        node["items"] = _structural(node["items"], definitions)
    extra = node.pop("additionalProperties", False)
    if extra is True:
        node["x-kubernetes-preserve-unknown-fields"] = True
    elif extra:
        node["additionalProperties"] = _structural(extra, definitions)
    return node


def schema_of(model: type[Model]) -> Schema:
    schema = model.model_json_schema()
    return _structural(schema, schema.pop("$defs", {}))


def definition() -> Schema:
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "additionalPrinterColumns": [
            {"name": name, "type": kind, "jsonPath": path, "priority": priority}
            for priority, columns in enumerate((_COLUMNS, _WIDE_COLUMNS))
            for name, kind, path in columns
        ],
        "subresources": {
            "status": {},
            "scale": {
                "specReplicasPath": ".spec.concurrency",
                "statusReplicasPath": ".status.replicas",
                "labelSelectorPath": ".status.selector",
            },
        },
        "schema": {
            "openAPIV3Schema": {
                "description": "A Kafka consumer group that the operator runs, scales on lag and watches.",
                "type": "object",
                "required": ["spec"],
                "properties": {
                    "spec": schema_of(Spec),
                    # kstatus takes an object with no status for healthy.
                    "status": schema_of(Status) | {"default": {"observedGeneration": -1}},
                },
            }
        },
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{PLURAL}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": KIND, "plural": PLURAL, "singular": KIND.lower(), "shortNames": ["kl"]},
            "versions": [version],
        },
    }


def definition_yaml() -> str:
    return yaml.safe_dump(definition(), sort_keys=False, width=110)
