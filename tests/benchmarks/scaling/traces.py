"""Load to replay: records per second, for each second."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_SECONDS = 6 * 3600
_PEAK, _CUT_OFF = 1920, 2352  # 80% and 98% of what 24 pods can do.


def read(path: Path) -> Floats:
    """Rows of `seconds,records_per_second`. A rate holds until the next row, and the last ends the trace."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = [row for row in csv.reader(file) if row]
    if rows and rows[0][0].strip() == "seconds":
        del rows[0]
    if len(rows) < 2 or any(len(row) != 2 for row in rows):
        raise ValueError("it needs at least two rows of seconds,records_per_second")
    times, rates = np.array(rows, dtype=float).T
    if not np.isfinite([times, rates]).all() or (np.diff(times) <= 0).any() or (rates < 0).any():
        raise ValueError("seconds have to rise, and no rate may be negative")
    trace: Floats = rates[np.searchsorted(times, np.arange(times[0], times[-1]), side="right") - 1]
    if not trace.any():
        raise ValueError("it has no records")
    return trace


def synthetic() -> dict[str, Floats]:
    random = np.random.default_rng(2027)

    def wander(step: int, memory: float, spread: float) -> Floats:
        levels = [0.0]
        for shock in random.normal(0, spread, _SECONDS // step - 1):
            levels.append(memory * levels[-1] + shock)
        return np.repeat(np.exp(levels), step)

    phase = np.arange(_SECONDS) / _SECONDS
    shapes = {
        "wave": (1.25 - np.cos(2 * np.pi * phase)) * wander(60, 0.8, 0.03),
        "wander": wander(300, 0.8, 0.3),
        "spikes": wander(300, 0.6, 0.2) * np.repeat(1 + 4 * (random.random(_SECONDS // 300) < 0.07), 300),
        "batch-jobs": wander(60, 0.8, 0.05) * np.where(np.arange(_SECONDS) % 3600 >= 3000, 6, 1),
    }
    return {
        name: np.minimum(shape * _PEAK / np.percentile(shape, 99.5), _CUT_OFF)
        for name, shape in shapes.items()
    }
