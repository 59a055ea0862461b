"""Prints a listener's status, once or as it changes."""

import json
import time

from rich.console import Console, Group
from rich.live import Live

from kafkalistener.plugin.diagnosis import Diagnosis, Finding
from kafkalistener.plugin.kubectl import Kubectl, Seen
from kafkalistener.plugin.view import show, status_view

_POLL_SECONDS = 2


def print_status(kubectl: Kubectl, *, as_json: bool, watch: bool) -> None:
    console, last = Console(), None
    if watch and console.is_terminal and not as_json:
        _redraw(kubectl, console)
    while True:
        seen, findings = _look(kubectl)
        if seen != last:
            if as_json:
                print(json.dumps(_document(seen, findings), indent=2), flush=True)
            else:
                show(console, [*([""] if last else []), *status_view(seen, findings, time.time())])
        if not watch:
            return
        last = seen
        time.sleep(_POLL_SECONDS)


def _redraw(kubectl: Kubectl, console: Console) -> None:
    with Live(console=console, auto_refresh=False) as live:
        while True:
            live.update(Group(*status_view(*_look(kubectl), time.time())), refresh=True)
            time.sleep(_POLL_SECONDS)


def _look(kubectl: Kubectl) -> tuple[Seen, list[Finding]]:
    seen = kubectl.get()
    return seen, Diagnosis(seen, kubectl.scope(seen.listener.namespace), time.time()).findings()


def _document(seen: Seen, findings: list[Finding]) -> dict[str, object]:
    return {
        "namespace": seen.listener.namespace,
        "name": seen.listener.name,
        "healthy": not any(each.fault for each in findings),
        "diagnosis": [
            each._asdict() | {"steps": [step._asdict() for step in each.steps]} for each in findings
        ],
        "status": seen.status.written(),
    }
