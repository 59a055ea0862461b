"""Draws load, pods and delay over time, as SVG."""

from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tests.benchmarks.scaling.comparison import Comparison

_LEFT, _TOP, _WIDTH, _HEIGHT, _GAP = 55, 65, 820, 120, 40
_LOAD, _KEDA, _OURS = "#57606a", "#e69f00", "#0060b0"
_LONGEST = 3 * 3600  # Beyond that, single steps are too narrow to see.

_Line = tuple[str, NDArray[Any]]


def draw(name: str, trace: NDArray[Any], comparison: Comparison) -> str:
    ours, keda = comparison.ours, comparison.tuned_keda
    seconds = min(len(trace), _LONGEST)
    panels: dict[str, list[_Line]] = {
        f"Records per second ({name})": [(_LOAD, trace)],
        "Pods": [(_KEDA, keda.pods), (_OURS, ours.pods)],
        "Longest delay, in seconds": [(_KEDA, keda.delays), (_OURS, ours.delays)],
    }
    bottom = _TOP + len(panels) * (_HEIGHT + _GAP) - _GAP
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_LEFT + _WIDTH + 30} {bottom + 30}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        _text(_LEFT, 22, "■ KafkaListener, untuned", colour=_OURS),
        _text(_LEFT + 200, 22, "■ KEDA, tuned for this trace", colour=_KEDA),
    ]
    for row, (title, lines) in enumerate(panels.items()):
        parts += _panel(_TOP + row * (_HEIGHT + _GAP), title, [(c, values[:seconds]) for c, values in lines])
    for share in np.linspace(0, 1, 7):
        parts.append(_text(_LEFT + share * _WIDTH, bottom + 20, f"{share * seconds / 60:.0f} min", "middle"))
    return "\n".join([*parts, "</svg>", ""])


def _panel(top: int, title: str, lines: list[_Line]) -> Iterator[str]:
    highest = max(1, *(values.max() for _, values in lines))
    yield _text(_LEFT, top - 10, title)
    for share in (0, 0.5, 1):
        y = top + _HEIGHT * (1 - share)
        yield f'<path d="M{_LEFT} {y:.0f}h{_WIDTH}" stroke="#d0d7de"/>'
        yield _text(_LEFT - 6, y + 4, f"{highest * share:,.0f}", "end")
    for colour, values in lines:
        peaks = np.maximum.reduceat(values, np.arange(_WIDTH) * len(values) // _WIDTH)
        points = " ".join(f"{_LEFT + x},{top + _HEIGHT * (1 - v / highest):.0f}" for x, v in enumerate(peaks))
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.4"/>'


def _text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#24292f") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
