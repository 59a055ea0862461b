"""What the cluster's administrator allows listeners to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tenancy:
    namespaces: tuple[str, ...] = ()
    """Those that are watched. Empty for all."""
    brokers: tuple[str, ...] = ()
    """Those that may be named. Empty for any."""
    token_urls: tuple[str, ...] = ()
    """The OIDC endpoints that the operator may call."""
    namespaced_groups: bool = False
