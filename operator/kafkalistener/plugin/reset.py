"""Asks the operator for a reset, or for its preview, and waits for the answer."""

import re
import secrets
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import ValidationError

from kafkalistener.api.reset import PREVIEW_ANNOTATION, RESET_ANNOTATION, ResetRequest, refusal
from kafkalistener.api.status import Reset
from kafkalistener.api.values import DURATION_PATTERN, seconds
from kafkalistener.plugin.kubectl import Kubectl, PluginError, Seen

_SECONDS_TO_ANSWER = 45  # Long enough for a standby to take over.
_VALID_FOR = timedelta(minutes=10)
_POLL_SECONDS = 0.5


def parse_time(text: str) -> datetime:
    now = datetime.now(UTC)
    try:
        if re.fullmatch(DURATION_PATTERN, text.strip()):
            return (now - timedelta(seconds=seconds(text))).replace(microsecond=0)
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError, OverflowError:
        raise PluginError(
            "--to-time takes a time such as 2027-01-05T14:30:00Z, or an age such as 90m."
        ) from None
    if moment.tzinfo is None:
        raise PluginError(f"--to-time needs a time zone, as in {moment.isoformat()}Z or ...+01:00.")
    if moment > now:
        raise PluginError("--to-time is in the future. To skip everything, use --to-latest.")
    return moment


def preview(kubectl: Kubectl, **target: Any) -> Reset:
    request = _request(kubectl.get(), target)
    kubectl.annotate({PREVIEW_ANNOTATION: request.encode()})
    try:
        return _checked(_answer(kubectl, request, lambda seen: seen.status.reset_preview))
    finally:
        kubectl.annotate({PREVIEW_ANNOTATION: None})


def execute(kubectl: Kubectl, tell: Callable[[str], None], **target: Any) -> Reset:
    request = _request(kubectl.get(), target)
    kubectl.annotate({RESET_ANNOTATION: request.encode()})
    try:
        reset = _answer(kubectl, request, lambda seen: seen.status.reset)
        if reset.holds_pods:
            tell("Stopping the pods. The operator carries on if you interrupt this.")
        while reset.holds_pods:
            time.sleep(_POLL_SECONDS)
            reset = _answer(kubectl, request, lambda seen: seen.status.reset)
    except _NoAnswer:
        _withdraw(kubectl, request)
        raise
    _withdraw(kubectl, request)
    return _checked(reset)


class _NoAnswer(PluginError):
    pass


def _request(seen: Seen, target: dict[str, Any]) -> ResetRequest:
    last = seen.status.reset
    if reason := refusal(seen.listener):
        raise PluginError(f"{seen.listener.name} cannot be reset. {reason}")
    if last and last.holds_pods:
        raise PluginError(f"Another reset is under way: {last.target}.")
    try:
        return ResetRequest(
            uid=seen.metadata["uid"],
            number=last.number + 1 if last else 1,
            id=secrets.token_hex(8),
            expires=datetime.now(UTC) + _VALID_FOR,
            **target,
        )
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise PluginError(f"That is no valid {'offset' if field == 'to' else field}.") from None


def _answer(kubectl: Kubectl, request: ResetRequest, find: Callable[[Seen], Reset | None]) -> Reset:
    deadline = time.monotonic() + _SECONDS_TO_ANSWER
    while time.monotonic() < deadline:
        reset = find(kubectl.get())
        if reset and reset.id == request.id:
            return reset
        time.sleep(_POLL_SECONDS)
    raise _NoAnswer(
        f"The operator has not answered in {_SECONDS_TO_ANSWER} s, so the request is withdrawn. "
        "See whether it runs, and whether somebody else is resetting this listener."
    )


def _withdraw(kubectl: Kubectl, request: ResetRequest) -> None:
    if kubectl.get().metadata.get("annotations", {}).get(RESET_ANNOTATION) == request.encode():
        kubectl.annotate({RESET_ANNOTATION: None})


def _checked(reset: Reset) -> Reset:
    if reset.phase == "Failed":
        raise PluginError(f"Cannot move {reset.target}. {reset.message}")
    return reset
