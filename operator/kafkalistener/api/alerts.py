"""The `alerts` block of a spec."""

from typing import Annotated

from pydantic import Field, StrictStr

from kafkalistener.api.fields import Duration, Flag
from kafkalistener.api.model import Model
from kafkalistener.api.rules import above_zero


class Alerts(Model):
    """How the shipped Prometheus rules treat this listener."""

    enabled: Flag | None = None
    """`false` keeps every alert about this listener from firing. Default: true."""
    max_delay: Duration | None = None
    """The delay at which an alert fires. Default: 10 times `scaling.targetDelay`."""
    labels: Annotated[dict[str, Annotated[StrictStr, Field(max_length=256)]], Field(max_length=16)] | None = (
        None
    )
    """Added to this listener's alerts, for routing."""

    rules = (above_zero("maxDelay"),)
