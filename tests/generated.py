"""The files that are made from the models. `make generate` writes them; a test fails when one is stale."""

import copy
import json
from collections.abc import Iterator
from pathlib import Path

import yaml

from kafkalistener.api import crd
from kafkalistener.api.crd import Schema
from kafkalistener.api.kinds import REFUSALS, ListenerKind, accepts
from kafkalistener.monitoring.dashboard import dashboard
from kafkalistener.monitoring.rules import rule_file
from tests import chart_values

CHECKOUT = Path(__file__).resolve().parents[1]
_NOTICE = "Generated from operator/kafkalistener/api by `make generate`. Do not edit."


def files() -> dict[str, str]:
    """Each file's text, by its path in the checkout."""
    return {
        "crds/kafkalistener.yaml": f"# {_NOTICE}\n{crd.definition_yaml()}",
        "charts/kafkalistener/templates/crd.yaml": helm_template(crd.definition()),
        "docs/chart-values.md": chart_values.reference(),
        "docs/fields.md": _reference(crd.definition()),
        "charts/kafkalistener/files/rules.yaml": f"# {_NOTICE.replace('/api', '/monitoring')}\n"
        + yaml.dump(rule_file(), Dumper=_BlockDumper, sort_keys=False, width=110),
        "charts/kafkalistener/files/dashboard.json": json.dumps(dashboard(), indent=2) + "\n",
    }


class _BlockDumper(yaml.SafeDumper):
    def represent_scalar(self, tag, value, style=None):
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def helm_template(definition: Schema) -> str:
    """Helm never upgrades a chart's crds/ directory, so the CRD is a template that an uninstall keeps."""
    kept = copy.deepcopy(definition)
    kept["metadata"]["annotations"] = {"helm.sh/resource-policy": "keep"}
    text = yaml.safe_dump(kept, sort_keys=False, width=110)
    text = text.replace("{{", '{{ "{{" }}')
    return f"{{{{- if .Values.installCRD }}}}\n# {_NOTICE}\n{text}{{{{- end }}}}\n"


def _reference(definition: Schema) -> str:
    root = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    lines = [
        f"<!-- {_NOTICE} -->",
        "# KafkaListener fields",
        "",
        f"{root['description']} `kubectl explain kl.spec` shows the same text.",
        "Durations read as in Kubernetes: `500ms`, `30s`, `1m30s`.",
    ]
    lines += _kinds(root["properties"]["spec"])
    for name, schema in root["properties"].items():
        lines += _sections(name, schema)
    return "\n".join(lines) + "\n"


def _kinds(spec: Schema) -> Iterator[str]:
    limited = {field for refusal in REFUSALS for field in refusal.fields} - {"handler"}
    order = list(spec["properties"])
    yield from ("", "## Which fields each kind of listener accepts", "")
    yield from ("Every kind accepts the fields that are not listed here.", "")
    titles = ("Preview" if kind is ListenerKind.PREVIEW else f"`{kind}`" for kind in ListenerKind)
    yield from (f"| Field | {' | '.join(titles)} |", "|---" * (len(ListenerKind) + 1) + "|")
    for field in sorted(limited, key=lambda field: (order.index(field.partition(".")[0]), field)):
        cells = ("yes" if accepts(kind, field) else "no" for kind in ListenerKind)
        yield f"| `{field}` | {' | '.join(cells)} |"


def _sections(path: str, schema: Schema) -> Iterator[str]:
    yield from ("", f"## `{path}`", "", schema["description"], "")
    yield from ("| Field | Type | Meaning |", "|---|---|---|")
    for name, field in schema["properties"].items():
        kind = _type(field) + (", required" if name in schema.get("required", ()) else "")
        cells = (f"`{name}`", kind, field["description"])
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
    if rules := schema.get("x-kubernetes-validations"):
        yield from ("", "A manifest that breaks a rule is refused with its message:", "")
        yield from (f"- {rule['message']}" for rule in rules)
    for name, field in schema["properties"].items():
        if field.get("properties"):
            yield from _sections(f"{path}.{name}", field)
        elif "properties" in field.get("items", ()):
            yield from _sections(f"{path}.{name}[]", field["items"])


def _type(field: Schema) -> str:
    if field.get("x-kubernetes-int-or-string"):
        return "integer or string"
    if field["type"] == "array":
        return f"list of {_type(field['items'])}"
    if "additionalProperties" in field:
        return f"map of {_type(field['additionalProperties'])}"
    if field.get("format") == "date-time":
        return "time"
    if 0 < len(field.get("enum", ())) <= 4:
        return " or ".join(f"`{choice}`" for choice in field["enum"])
    if "minimum" in field and "maximum" in field:
        return f"{field['type']}, {field['minimum']:,} to {field['maximum']:,}"
    return str(field["type"])


if __name__ == "__main__":
    for name, text in files().items():
        (CHECKOUT / name).parent.mkdir(parents=True, exist_ok=True)
        (CHECKOUT / name).write_text(text)
        print(f"Wrote {name}")
