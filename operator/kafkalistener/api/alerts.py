"""The `alerts` block of a spec."""

from typing import Annotated

from pydantic import Field, StrictStr

from kafkalistener.api.fields import Duration, Flag
from kafkalistener.api.model import Model, Rule
from kafkalistener.api.rules import above_zero

FIND_OPERATOR = "kubectl get pods -A -l app.kubernetes.io/name=kafkalistener"
TARGET_LABELS = ("container", "endpoint", "instance", "job", "pod")
"""Prometheus sets these to the operator's pod. The rules drop them, so that an alert outlives that pod."""
_RESERVED = sorted(("alertname", "alertstate", "listener", "namespace", *TARGET_LABELS))


class Alerts(Model):
    """How the shipped Prometheus rules treat this listener."""

    enabled: Flag | None = None
    """`false` keeps every alert about this listener from firing. Default: true."""
    max_delay: Duration | None = None
    """The delay at which an alert fires. Default: 10 times `scaling.targetDelay`."""
    labels: Annotated[dict[str, Annotated[StrictStr, Field(max_length=256)]], Field(max_length=16)] | None = (
        None
    )
    """Added to this listener's alerts, for routing. A `severity` replaces each alert's own."""

    rules = (
        above_zero("maxDelay"),
        Rule(
            "!has(self.labels) || self.labels.all(name, name.matches('^[A-Za-z][A-Za-z0-9_]{0,62}$'))",
            "a label's name takes up to 63 letters, digits and underscores, and starts with a letter",
        ),
        Rule(
            f"!has(self.labels) || !{_RESERVED}.exists(name, name in self.labels)",
            f"Prometheus sets the labels {', '.join(_RESERVED)}; choose another name",
        ),
    )
