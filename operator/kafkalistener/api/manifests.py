"""Reads listeners from a manifest file and checks them as the API server would."""

import re
from collections.abc import Iterator
from typing import Any

import cel
import yaml
from pydantic import ValidationError

from kafkalistener.api import API_VERSION, GROUP, KIND
from kafkalistener.api.model import Model
from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"


class InvalidManifest(Exception):
    pass


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML libraries let the last of two equal keys win, which hides a slip."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != "tag:yaml.org,2002:merge":
                if key.value in seen:
                    raise InvalidManifest(f"line {key.start_mark.line + 1}: {key.value} is written twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def documents(content: bytes) -> Iterator[dict[str, Any]]:
    try:
        for document in yaml.load_all(content, _Loader):
            if isinstance(document, dict):
                yield from document.get("items") or () if document.get("kind") == "List" else [document]
    except yaml.YAMLError as error:
        raise InvalidManifest(f"not valid YAML: {error}") from None


def listeners(content: bytes) -> list[Listener]:
    found = [
        parse(document)
        for document in documents(content)
        if document.get("kind") == KIND or str(document.get("apiVersion")).startswith(f"{GROUP}/")
    ]
    if not found:
        raise InvalidManifest(f"holds no document with kind: {KIND}")
    return found


def parse(document: dict[str, Any]) -> Listener:
    metadata = document.get("metadata")
    name = metadata.get("name") if isinstance(metadata, dict) else None
    if not (isinstance(name, str) and len(name) <= 253 and re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name)):
        raise InvalidManifest("metadata.name must be up to 253 lower-case letters, digits, '-' and '.'")
    unknown = document.keys() - {"apiVersion", "kind", "metadata", "spec", "status"}
    problems = [f"{field}: unknown field" for field in sorted(unknown, key=str)]
    if (document.get("apiVersion"), document.get("kind")) != (API_VERSION, KIND):
        problems.append(f"apiVersion must be {API_VERSION} and kind {KIND}")
    try:
        spec = Spec.model_validate(_without_nulls(document.get("spec") or {}))
    except ValidationError as error:
        problems += _field_problems(error)
    else:
        problems += _broken_rules(spec, "spec")
    if problems:
        raise InvalidManifest("\n  ".join([f"{KIND} {name} is invalid:", *problems]))
    return Listener(document["metadata"].get("namespace") or "default", name, spec)


def _without_nulls(value: Any) -> Any:
    """The API server drops a key that has no value."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return value


def _field_problems(error: ValidationError) -> Iterator[str]:
    for problem in error.errors():
        path = ".".join(map(str, ("spec", *problem["loc"])))
        yield f"{path}: {'unknown field' if problem['type'] == 'extra_forbidden' else problem['msg']}"


def _broken_rules(model: Model, path: str) -> Iterator[str]:
    written = model.written()
    for rule in model.rules:
        if not rule.compares_versions and not _holds(rule.expression, written):
            yield f"{path}: {rule.message}"
    for name, field in type(model).model_fields.items():
        if isinstance(value := getattr(model, name), Model):
            yield from _broken_rules(value, f"{path}.{field.alias}")


def _holds(expression: str, written: dict[str, Any]) -> bool:
    try:
        return bool(cel.evaluate(expression, {"self": written}))
    except RuntimeError:  # As on the API server, a rule that cannot be evaluated is broken.
        return False
