"""Manifests near the line between valid and invalid: good ones with a field or two written over.

The fields and their bounds come from the CRD, so a new field is covered without a change here.
"""

import copy
import json
import random

from kafkalistener.api import API_VERSION, KIND
from kafkalistener.api.crd import schema_of
from kafkalistener.api.spec import Spec


class Typed(str):
    """YAML as it is typed, which readers may take for different values."""


def _typed(words):
    return [Typed(word) for word in words.split()]


_ANYTHING = [
    None,
    "",
    [],
    {},
    [None],
    ["a"],
    {"a": None},
    -1,
    0,
    1,
    True,
    "a",
    " a",
    "a\n",
    "é",
    "\U0001f600",
]
_SCALARS = _typed(
    "y n Y on Off yes ~ Null 2.0 2. 2.5 1e1 1E+1 .5e1 0x2 0o7 07 08 0b1 1_0 +2 -0 1:30 2024-01-01 = 1.2.3"
    " 2001-12-14T21:59:43Z .inf .nan 9223372036854775807 9223372036854775808 1e30 0x 1e _1 '2' !!str\t2"
)
_BY_FIELD = {
    "bootstrapServers": [
        *("a", "a:0", "a:65535", "a:65536", "a:1,", ",a", "a b", "a ,\tb\n", "a,\u00a0b", "a\v", "[::1]"),
        *("SSL://a", "ssl://a,b", "SASL_SSL://a", "sasl_plaintext://a", "PLAINTEXT://a", "http://a", "a;b"),
    ],
    "topicPattern": [
        *("orders.*", "*", "(", "a)(b", "a{1000}", "a{1001}", "a{,5}", "a{2,1}", "{", "a**", "a*?", "a++"),
        *(r"\Qa.b\E", r"\Qa", r"(a)\1", r"\pL+", r"\p{Foo}", r"\h", r"\<a", r"\z", r"\Z", r"\u0041", r"\x41"),
        *("(?i)a", "(?x)a", "(?P<n>a)", "(?<n>a)", "(?<=a)b", "[[:alpha:]]", "[a&&b]", "[a", "[]a]", "[b-a]"),
    ],
    "partitions": ["0-3, 7", "3-0", "1,", "1 - 2\n", "1,\u00a02", "9999", "10000", "\u0661", "-1"],
    "python": ["a:b", "a.b:C.d", "a", "a:b:c", "a:b\n", "1:a"],
    "path": ["/", "/a?b=c", "a", "/a b"],
    "contentType": ["application/json", "text/plain; charset=utf-8", "json"],
    "image": ["a:1", "a b", "a\u00a0", "a\v"],
    "tokenUrl": [
        "http://a",
        "https://a:1/b?p=c",
        "https://u:p@a/",
        "https://a/#b",
        "HTTPS://a",
        "https://a,b",
    ],
    "config": [
        {name: value}
        for name in (
            "a.b",
            "A_b",
            "group.id",
            "topic.auto.offset.reset",
            "ssl.x",
            "My.Secret",
            "isolation.level",
        )
        for value in (1, "1", None, Typed("true"), Typed("1.0"), Typed("1.5"))
    ],
    "template": [
        {"spec": None},
        {"a": [1, Typed("2.5"), None, {"b": Typed("2024-01-01")}]},
        {Typed("1"): "a"},
    ],
}
_DURATIONS = [
    "1s",
    "0s",
    "0.0s",
    "1m30s",
    "1.5h",
    "1100ms",
    "1.1s",
    "1d",
    "1",
    "1 s",
    "1S",
    "-1s",
    "9999999h",
]
_METADATA = [
    *({"labels": {key: "a"}} for key in ("a", "a.io/b", "A.io/b", "a/b/c", "/a", "a" * 64, "-a", Typed("1"))),
    *({"labels": {"a": value}} for value in ("", None, 1, Typed("yes"), "a b", "a" * 63, "a" * 64)),
    *({"annotations": {key: "a b"}} for key in ("A.io/b", "a b")),
    *({"namespace": value} for value in ("default", "", None, "Default", "a.b")),
    *({"labels": None}, {"annotations": {"a": 1}}, {"lables": {}}, {"creationTimestamp": None}),
]


def _fields(schema, path=()):
    for name, field in schema.get("properties", {}).items():
        yield (*path, name), field
        yield from _fields(field, (*path, name))
    if "items" in schema:
        yield (*path, 0), schema["items"]
        yield from _fields(schema["items"], (*path, 0))


def _near_the_line(name, field):
    values = [*field.get("enum", ()), *_BY_FIELD.get(name, ())]
    for bound in ("minimum", "maximum"):
        values += [field[bound] + step for step in (-1, 0, 1)] if bound in field else []
    if "maxLength" in field:
        values += [letter * (field["maxLength"] + step) for letter in "aé" for step in (0, 1)]
    if "(ms|" in field.get("pattern", ""):
        values += _DURATIONS
    return values + {"boolean": [True, False], "integer": [1, 2, 3]}.get(field.get("type"), [])


def _holder(spec, path):
    """What holds the field, if the spec has that."""
    for step in path[:-1]:
        spec = spec[step] if _has(spec, step) else None
    return spec if isinstance(spec, list if path[-1] == 0 else dict) and spec != [] else None


def _has(holder, step):
    return (
        isinstance(holder, list) and bool(holder)
        if step == 0
        else isinstance(holder, dict) and step in holder
    )


def _yaml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(each)} " for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    return value if isinstance(value, Typed) else json.dumps(value, ensure_ascii=False)


def manifests(good_specs, count, seed=0):
    """By name."""
    chance, fields, texts = random.Random(seed), list(_fields(schema_of(Spec))), {}
    for number in range(count):
        metadata, spec = {"name": f"case-{number}"}, copy.deepcopy(chance.choice(good_specs))
        for _ in range(chance.choice((1, 1, 1, 2))):
            if (roll := chance.random()) < 0.08:
                metadata |= chance.choice(_METADATA)
            elif roll < 0.16:
                spec = {name: value for name, value in spec.items() if not name.startswith("topic")}
                spec["topicPattern"] = chance.choice(_BY_FIELD["topicPattern"])
            elif roll < 0.24:
                spec |= copy.deepcopy(chance.choice(good_specs))
            else:
                reachable = [each for each in fields if _holder(spec, each[0]) is not None]
                written = [each for each in reachable if _has(_holder(spec, each[0]), each[0][-1])]
                path, field = chance.choice(chance.choice((reachable, written)))
                near = _near_the_line(path[-1], field) or _ANYTHING
                pool = chance.choice((near, near, near, _SCALARS, _ANYTHING))
                _holder(spec, path)[path[-1]] = copy.deepcopy(chance.choice(pool))
        lines = {"apiVersion": API_VERSION, "kind": KIND, "metadata": _yaml(metadata), "spec": _yaml(spec)}
        texts[metadata["name"]] = "".join(f"{key}: {value}\n" for key, value in lines.items())
    return texts
