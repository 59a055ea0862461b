"""Reads a file of manifests as kubectl does, so that a value has the type that the API server would get."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, ClassVar

import yaml

LARGEST_FILE = 16 * 1024 * 1024
_SPACE = re.compile(r"\s*")
_UNSEEN = {b"\t": "a tab", "\u00a0".encode(): "a no-break space"}
_TAG = "tag:yaml.org,2002:"


class InvalidManifest(Exception):
    pass


class _Loader(yaml.CSafeLoader):
    """PyYAML has other ideas than kubectl of `y`, `1e3`, `0o7`, `10:30`, `2024-01-01` and `=`."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]
    bool_values: ClassVar[dict[str, bool]] = {**yaml.CSafeLoader.bool_values, "y": True, "n": False}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML libraries let the last of two equal keys win, which hides a slip."""
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode) and key.tag != f"{_TAG}merge":
                if key.value in seen:
                    raise InvalidManifest(f"line {key.start_mark.line + 1}: {key.value} is written twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_number(self, node: yaml.ScalarNode) -> float:
        text = node.value.replace("_", "")
        with suppress(ValueError):
            return int(text, 8 if re.fullmatch(r"[-+]?0[0-7]+", text) else 0)
        return float(text)


for _tag, _pattern in {
    "null": "|~|null|Null|NULL",
    "bool": "y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON|n|N|no|No|NO|false|False|FALSE|off|Off|OFF",
    "merge": "<<",
    "float": r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "int": r"[-+]?(0[xX]_*[0-9a-fA-F][0-9a-fA-F_]*|0[oO][0-7]+|0[bB][01]+"
    r"|(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?)",
}.items():
    _Loader.add_implicit_resolver(_TAG + _tag, re.compile(f"({_pattern})$"), None)
_Loader.add_constructor(f"{_TAG}int", _Loader.construct_number)


def documents(content: bytes) -> list[dict[str, Any]]:
    """Each mapping in the file, with lists of objects opened."""
    if len(content) > LARGEST_FILE:
        raise InvalidManifest(f"is larger than {LARGEST_FILE >> 20} MiB")
    found: list[Any] = []
    for document in _json(content) or _yaml(content):
        is_list = isinstance(document, dict) and isinstance(document.get("items"), list)
        found += document["items"] if is_list else [document]
    return [document for document in found if isinstance(document, dict)]


def _json(content: bytes) -> list[Any]:
    """Empty unless it is JSON, which YAML covers but for some escapes and for objects one after another."""
    decoder, at = json.JSONDecoder(object_pairs_hook=_once_each), 0
    found: list[Any] = []
    with suppress(ValueError, RecursionError):
        text = content.decode("utf-8-sig")
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            document, at = decoder.raw_decode(text, at)
            found.append(document)
        return found
    return []


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError  # The YAML reader says on which line.
    return mapping


def _yaml(content: bytes) -> Iterator[Any]:
    try:
        yield from yaml.load_all(content, _Loader)
    except yaml.MarkedYAMLError as error:
        raise InvalidManifest(f"not valid YAML: {_explained(error, content)}") from None
    except (yaml.YAMLError, ValueError, KeyError) as error:  # The last two for a tag that does not fit.
        raise InvalidManifest(f"not valid YAML: {error}") from None


def _explained(error: yaml.MarkedYAMLError, content: bytes) -> str:
    """Without the line's text, which may be a Secret's."""
    number = error.problem_mark.line + 1 if error.problem_mark else 1
    near = b"".join(content.splitlines()[max(number - 2, 0) : number])
    hints = [f"; there is {name} on it or the line above" for mark, name in _UNSEEN.items() if mark in near]
    return f"line {number}: {error.problem}{''.join(hints)}"
