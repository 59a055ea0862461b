"""A named cause, as it appears in a condition."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    reason: str
    message: str

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"

    @classmethod
    def parse(cls, text: str) -> Fault | None:
        """Reads what a consumer left as its container's termination message."""
        found = re.fullmatch(r"([A-Z][A-Za-z]{1,62}): (.+)", text.strip(), re.DOTALL)
        return cls(found[1], found[2]) if found else None


class FaultError(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(str(fault))
        self.fault = fault
