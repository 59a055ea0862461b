"""Plain counters, which cost next to nothing to keep. `metrics.py` reads them when it is scraped."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    records: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By topic and outcome."""
    failures: Counter[str] = field(default_factory=Counter)
    """By topic."""
    commits: Counter[str] = field(default_factory=Counter)
    """By result."""
    rebalances: Counter[str] = field(default_factory=Counter)
    """By kind."""
    busy_seconds: float = 0.0
