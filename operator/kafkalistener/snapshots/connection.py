"""How to reach one Kafka cluster."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Connection:
    """Listeners share a client only if their connections are equal."""

    brokers: tuple[str, ...]
