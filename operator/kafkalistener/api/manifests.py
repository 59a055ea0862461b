"""Finds the listeners in a manifest file and checks them as the API server would."""

import io
import json
import logging
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import re2
from pydantic import ValidationError

from kafkalistener.api import API_VERSION, GROUP, KIND, limits, metadata, values
from kafkalistener.api.crd import Schema, schema_of
from kafkalistener.api.documents import InvalidManifest, documents
from kafkalistener.api.model import Model
from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec

# Or its package would load its own interactive shell, which takes a fifth of a command's time.
sys.set_lazy_imports("all")
try:
    import cel
finally:
    sys.set_lazy_imports("normal")

__all__ = ["InvalidManifest", "documents", "listeners", "parse"]

_LARGEST_LISTENER = 256 * 1024  # `kubectl apply` keeps a copy in an annotation, which ends there.
_INT64 = range(-(2**63), 2**63)
logging.getLogger("cel").setLevel(logging.ERROR)  # It would warn of each rule that cannot be evaluated.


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
    document = _as_sent(document)
    meta = document.get("metadata")
    if not (isinstance(meta, dict) and metadata.is_name(meta.get("name"))):
        raise InvalidManifest("metadata.name must be text: up to 253 lower-case letters, digits, '-' and '.'")
    unknown = document.keys() - {"apiVersion", "kind", "metadata", "spec", "status"}
    problems = [f"{field}: unknown field" for field in sorted(unknown)] + list(metadata.problems(meta))
    if (document.get("apiVersion"), document.get("kind")) != (API_VERSION, KIND):
        problems.append(f"apiVersion must be {API_VERSION} and kind {KIND}")
    try:
        spec = Spec.model_validate(_without_nulls(document.get("spec") or {}, _schema()))
    except ValidationError as error:
        problems += _field_problems(error)
    else:
        listener = Listener(meta.get("namespace") or "default", meta["name"], spec)
        problems += _broken_rules(spec, "spec")
        if not problems and (fault := limits.exceeded(listener)):
            problems.append(f"spec: {fault.message}")
    if problems:
        raise InvalidManifest("\n  ".join([f"{KIND} {meta['name']} is invalid:", *problems]))
    return listener


def _as_sent(document: dict[str, Any]) -> dict[str, Any]:
    """Through JSON, piece by piece, since aliases can make a huge document of a small file."""
    text = io.StringIO()
    try:
        for piece in json.JSONEncoder(allow_nan=False, separators=(",", ":")).iterencode(document):
            text.write(piece)
            if text.tell() > _LARGEST_LISTENER:
                raise InvalidManifest(f"a {KIND} is larger than {_LARGEST_LISTENER // 1024} KiB")
    except (ValueError, TypeError, RecursionError) as error:
        raise InvalidManifest(f"a {KIND} cannot be written as JSON: {error}") from None
    sent: dict[str, Any] = json.loads(text.getvalue(), parse_float=_number, parse_int=_number)
    return sent


def _number(text: str) -> float:
    """kubectl sends 2.0 as 2, and what does not fit an integer as a float."""
    number = int(text) if text.lstrip("-").isdigit() else float(text)
    return int(number) if number == int(number) and int(number) in _INT64 else float(text)


@cache
def _schema() -> Schema:
    return schema_of(Spec)


def _without_nulls(value: Any, schema: Schema) -> Any:
    """The API server drops a key that it knows and that has no value."""
    if not (isinstance(value, dict) and schema):
        return value
    known = {
        key: schema.get("properties", {}).get(key) or schema.get("additionalProperties") for key in value
    }
    return {
        key: _without_nulls(each, known[key] or {})
        for key, each in value.items()
        if each is not None or not known[key]
    }


def _field_problems(error: ValidationError) -> Iterator[str]:
    for problem in error.errors():
        path, message = ".".join(map(str, ("spec", *problem["loc"]))), problem["msg"]
        if problem["type"] == "extra_forbidden":
            message = "unknown field"
        elif problem["type"] == "model_type":
            message = "Input should be a mapping"
        elif problem["type"] == "string_type" and isinstance(problem["input"], int | float):
            message += "; put it in quotes"
        yield f"{path}: {message}"


def _broken_rules(model: Model, path: str) -> Iterator[str]:
    # No rule looks inside the template, which may hold what CEL has no type for.
    has_template = isinstance(model, Spec) and model.template is not None
    written = (model.model_copy(update={"template": {}}) if has_template else model).written()
    context = cel.Context({"self": written}, {"re2": _matches, "nanoseconds": _nanoseconds})
    for rule in model.rules:
        if not rule.compares_versions and not _holds(rule.expression, context):
            yield f"{path}: {rule.message}"
    for name, field in type(model).model_fields.items():
        if isinstance(value := getattr(model, name), Model):
            yield from _broken_rules(value, f"{path}.{field.alias}")


def _holds(expression: str, context: cel.Context) -> bool:
    try:
        return bool(_compiled(expression).execute(context))
    except RuntimeError:  # As on the API server, a rule that cannot be evaluated is broken.
        return False


@cache
def _compiled(expression: str) -> cel.Program:
    """This CEL's own two functions are Rust's, which take other patterns and durations than Go's."""
    return cel.compile(expression.replace(".matches(", ".re2(").replace("duration(", "nanoseconds("))


def _matches(text: str, pattern: str) -> bool:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 64 << 20
    return bool(re2.search(pattern, text, options))


def _nanoseconds(duration: str) -> int:
    if (count := round(values.seconds(duration) * 1e9)) not in _INT64:
        raise OverflowError(duration)
    return count
