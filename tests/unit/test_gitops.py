"""The Argo CD health check of docs/gitops.md, on the operator's own verdicts."""

import re

import pytest
import yaml
from lupa.lua51 import LuaRuntime

from kafkalistener.api.status import Status
from kafkalistener.controller.status import conditions
from tests.sandbox.layout import CHECKOUT
from tests.unit.health.test_conditions import BLIND, group, verdicts

[BLOCK] = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/gitops.md").read_text(), re.DOTALL)
[SCRIPT] = yaml.safe_load(BLOCK)["data"].values()


def health(status, **spec):
    lua = LuaRuntime()
    listener = {"metadata": {"generation": 2}, "spec": spec, "status": status.written()}
    lua.globals().obj = lua.table_from(listener, recursive=True)
    return lua.execute(SCRIPT)["status"]


def judged(generation=2, **facts):
    return Status(
        observed_generation=generation, conditions=conditions(verdicts(**facts), generation, 0, Status())
    )


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (Status(), "Progressing"),
        (judged(generation=1), "Progressing"),
        (judged(revision="newer"), "Progressing"),
        (judged(), "Healthy"),
        (judged(reading=BLIND), "Degraded"),
        (judged(reading=group()), "Degraded"),
    ],
)
def test_argo_cd_is_told_what_the_conditions_say(status, expected):
    assert health(status) == expected


def test_a_suspended_listener_is_suspended():
    assert health(judged(suspended=True, pods=()), suspend=True) == "Suspended"
