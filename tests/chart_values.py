"""The reference of the chart's values, from its schema's descriptions and its defaults."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from tests.sandbox.layout import CHECKOUT

_CHART = CHECKOUT / "charts/kafkalistener"


def reference() -> str:
    schema = json.loads((_CHART / "values.schema.json").read_text())
    defaults = yaml.safe_load((_CHART / "values.yaml").read_text())
    lines = [
        "<!-- Generated from the chart's values.schema.json by `make generate`. Do not edit. -->",
        "# Chart values",
        "",
        "A key that is not in this table is refused, so a typo cannot pass unnoticed.",
        "The rows from `replicas` down apply to the operator's pods only.",
        "[The chart](chart.md) has the rest.",
        "",
        "| Value | Default | Meaning |",
        "|---|---|---|",
        *_rows("", schema, defaults),
    ]
    return "\n".join(lines) + "\n"


def _rows(prefix: str, schema: dict[str, Any], defaults: dict[str, Any]) -> Iterator[str]:
    """Fails on a value that the schema does not describe."""
    for name, default in defaults.items():
        field = schema["properties"][name]
        if "description" in field:
            shown = "none" if default in ("", [], {}) else f"`{json.dumps(default)}`"
            yield f"| `{prefix}{name}` | {shown} | {field['description']} |"
        else:
            yield from _rows(f"{prefix}{name}.", field, default)
