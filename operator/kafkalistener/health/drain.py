"""How long the backlog will take to go, at the pace at which it has lately been shrinking."""

_WINDOW_SECONDS = 20
_SAMPLE_SECONDS = 5


class DrainClock:
    __slots__ = ("_samples",)

    def __init__(self) -> None:
        self._samples: list[tuple[float, int]] = []

    def observe(self, now: float, backlog: int) -> float | None:
        """None while it is not shrinking."""
        samples = self._samples
        if not backlog:
            samples.clear()
            return 0.0
        if not samples or now - samples[-1][0] >= _SAMPLE_SECONDS:
            samples.append((now, backlog))
        while len(samples) > 1 and now - samples[1][0] >= _WINDOW_SECONDS:
            del samples[0]
        then, was = samples[0]
        if now - then < _SAMPLE_SECONDS or was <= backlog:
            return None
        return backlog * (now - then) / (was - backlog)
