"""The small languages inside string fields: durations, broker lists and partition lists."""

import re

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = r"([0-9]+(?:\.[0-9]+)?)(ms|s|m|h)"
DURATION_PATTERN = f"^({_SPAN})+$"

_PORT = "([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])"
_BROKER = rf"((?i:(SASL_)?(PLAINTEXT|SSL))://)?([A-Za-z0-9_][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])(:{_PORT})?"
BROKERS_PATTERN = rf"^\s*{_BROKER}(\s*,\s*{_BROKER})*[\s,]*$"

_GAP = r"[ \t\r\n]*"  # Regex engines disagree about \s.
_RANGE = rf"[0-9]{{1,4}}({_GAP}-{_GAP}[0-9]{{1,4}})?"
PARTITIONS_PATTERN = rf"^{_GAP}{_RANGE}({_GAP},{_GAP}{_RANGE})*{_GAP}$"


def seconds(duration: str) -> float:
    return sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_SPAN, duration))


def duration(seconds: float) -> str:
    """Whole seconds, in the form that `seconds` reads."""
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes}m"
    return f"{minutes}m{rest}s" if minutes else f"{rest}s"


def brokers(text: str) -> tuple[str, ...]:
    """Each broker as `host:port`."""
    addresses = (item.rpartition("://")[2] for item in text.replace(",", " ").split())
    return tuple(address if re.search(r":\d+$", address) else f"{address}:9092" for address in addresses)


def protocols(text: str) -> set[str]:
    """The prefixes in a list of brokers, such as SASL_SSL."""
    return set(re.findall(r"(\w+)://", text.upper()))


def partition_ranges(listing: int | str) -> list[range]:
    bounds = ([int(bound) for bound in item.split("-")] for item in str(listing).split(","))
    return [range(min(each), max(each) + 1) for each in bounds]
