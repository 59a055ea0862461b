"""The variables that commands get, and the `enter` script that sets them."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from tests.sandbox.layout import CACHE, ENTER, ENVIRONMENT, NODE_PID, STATE

NO_CLUSTER = "SANDBOX_NO_CLUSTER"
INSIDE = "SANDBOX_INSIDE"
# Nothing inside can reach a proxy, and nothing inside needs one.
PROXIES = [spelling for s in ("http", "https", "all") for spelling in (f"{s}_proxy", f"{s.upper()}_PROXY")]


def read() -> dict[str, str]:
    variables: dict[str, str] = json.loads(ENVIRONMENT.read_text())
    return variables


def update(variables: Mapping[str, str]) -> None:
    merged = {**(read() if ENVIRONMENT.exists() else {}), **variables, INSIDE: str(STATE)}
    _replace(ENTER, _script(merged), 0o755)
    _replace(ENVIRONMENT, json.dumps(merged, indent=2), 0o644)


def _script(variables: Mapping[str, str]) -> str:
    path = shlex.quote(f"{Path(sys.executable).parent}{os.pathsep}{STATE / 'bin'}")
    lines = [
        "#!/bin/sh",
        '[ $# -gt 0 ] || set -- "${SHELL:-sh}"',
        f'[ "${INSIDE}" != {shlex.quote(str(STATE))} ] || exec "$@"',
        f'export PATH={path}:"$PATH"',
        "# Tests start hundreds of processes, and each would compile the project again.",
        f"export PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX={shlex.quote(str(CACHE / 'bytecode'))}",
        *(f"export {name}={shlex.quote(value)}" for name, value in variables.items()),
    ]
    if NO_CLUSTER in variables:
        lines.append('exec "$@"')
    else:
        lines += [
            f"unset {NO_CLUSTER} {' '.join(PROXIES)}",
            "# nsenter stays as the command's parent: it sits out Ctrl-C, and its death ends the command.",
            "trap '' INT",
            f"exec nsenter --target {NODE_PID.read_text()} --net --mount --pid --uts \\",
            '  setpriv --pdeathsig TERM env --default-signal=INT --chdir="$PWD" "$@"',
        ]
    return "\n".join(lines) + "\n"


def _replace(path: Path, text: str, mode: int) -> None:
    draft = path.with_suffix(".new")
    draft.write_text(text)
    draft.chmod(mode)
    draft.replace(path)
