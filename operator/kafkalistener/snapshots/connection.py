"""How to reach one Kafka cluster. What a manifest says is kept apart from what its Secrets hold."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import msgspec

Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"]


class Credential(StrEnum):
    """What can come from a Secret, by the field that names it."""

    CA = "tls.caFrom"
    CERTIFICATE = "tls.certificateFrom"
    KEY = "tls.keyFrom"
    USERNAME = "sasl.usernameFrom"
    PASSWORD = "sasl.passwordFrom"
    CLIENT_SECRET = "sasl.oauth.clientSecretFrom"
    OAUTH_CA = "sasl.oauth.caFrom"

    @property
    def file_name(self) -> str:
        return self.name.lower().replace("_", "-")


class Credentials(msgspec.Struct, frozen=True):
    values: tuple[tuple[Credential, str], ...] = ()

    def get(self, credential: Credential) -> str | None:
        return dict(self.values).get(credential)

    def __repr__(self) -> str:
        return "Credentials(...)"

    def __rich_repr__(self) -> list[object]:  # type: ignore[override]
        return []


class OAuth(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    token_url: str
    client_id: str
    scope: str | None = None
    extensions: tuple[tuple[str, str], ...] = ()

    @property
    def listed_extensions(self) -> str | None:
        return ",".join(map("=".join, self.extensions)) or None


class Security(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tls: bool = False
    mechanism: Mechanism | None = None
    username: str | None = None
    oauth: OAuth | None = None
    needs: tuple[Credential, ...] = ()

    @property
    def protocol(self) -> str:
        return ("SASL_" if self.mechanism else "") + ("SSL" if self.tls else "PLAINTEXT")


PLAIN_TEXT = Security()
NO_CREDENTIALS = Credentials()


@dataclass(frozen=True)
class Connection:
    """Listeners share a client only if their connections are equal."""

    brokers: tuple[str, ...]
    security: Security = PLAIN_TEXT
    credentials: Credentials = NO_CREDENTIALS
