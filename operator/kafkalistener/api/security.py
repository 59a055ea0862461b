"""The `tls` and `sasl` blocks of a spec."""

from typing import Annotated

from pydantic import Field, StrictStr

from kafkalistener.api.fields import Flag, ObjectName
from kafkalistener.api.model import Model, Rule
from kafkalistener.snapshots.connection import Mechanism

# Clients put these in forms and lists unescaped, so the characters that would end an item are left out.
_TOKEN_URL = r"^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?(/[A-Za-z0-9._~/%?=&:+-]*)?$"
_SCOPE = r"^[A-Za-z0-9 ._~:/@!*,=?#|-]+$"
_EXTENSION = r"^[A-Za-z0-9._~:/@=+-]+$"
_Name = Annotated[StrictStr, Field(pattern=r"^[^\x00-\x1f]+$", max_length=1024)]
_OAUTHBEARER = "self.mechanism == 'OAUTHBEARER'"


class SecretKey(Model):
    """One value of a Secret in the listener's namespace."""

    name: ObjectName
    """The Secret."""
    key: Annotated[StrictStr, Field(pattern=r"^[-._a-zA-Z0-9]+$", max_length=253)]
    """The key in it."""


class Tls(Model):
    """Encrypts the connections, and checks the brokers' certificates and names."""

    enabled: Flag | None = None
    """`false` lets SASL go in the clear. Default: true."""
    ca_from: SecretKey | None = None
    """The authorities that sign the brokers' certificates, as PEM. Default: the system's roots."""
    certificate_from: SecretKey | None = None
    """For mutual TLS: the client's certificate, and any chain after it, as PEM."""
    key_from: SecretKey | None = None
    """For mutual TLS: the client's private key, as PEM with no passphrase."""

    rules = (
        Rule("has(self.certificateFrom) == has(self.keyFrom)", "certificateFrom and keyFrom go together"),
        Rule(
            "!has(self.enabled) || self.enabled || !(has(self.caFrom) || has(self.keyFrom))",
            "enabled: false uses no certificates; remove it, or the other fields",
        ),
    )


class OAuth(Model):
    """Gets tokens from an OIDC server, with the client credentials grant."""

    token_url: Annotated[StrictStr, Field(pattern=_TOKEN_URL, max_length=2048)]
    """The token endpoint. The chart's `tenancy.oauthTokenUrls` must list it."""
    client_id: _Name
    """The client's id."""
    client_secret_from: SecretKey
    """The client's secret."""
    scope: Annotated[StrictStr, Field(pattern=_SCOPE, max_length=1024)] | None = None
    """The scopes to ask for, with spaces between."""
    extensions: (
        Annotated[
            dict[str, Annotated[StrictStr, Field(pattern=_EXTENSION, max_length=256)]], Field(max_length=16)
        ]
        | None
    ) = None
    """Sent to the broker with the token, such as Confluent Cloud's `logicalCluster` and `identityPoolId`."""
    ca_from: SecretKey | None = None
    """The authorities that sign the token server's certificate, as PEM. Default: the system's roots."""

    rules = (
        Rule(
            "!has(self.extensions) || self.extensions.all(key, key != 'auth' && key.matches('^[A-Za-z]+$'))",
            "the names of extensions take letters only, and auth is reserved",
        ),
        Rule("!has(self.caFrom) || self.tokenUrl.startsWith('https:')", "caFrom needs an https tokenUrl"),
    )


class Sasl(Model):
    """How to log in to the brokers."""

    mechanism: Mechanism
    """`OAUTHBEARER` takes `oauth`. The others take a user name and `passwordFrom`."""
    username: _Name | None = None
    """The user's name."""
    username_from: SecretKey | None = None
    """The user's name, if a Secret holds it."""
    password_from: SecretKey | None = None
    """The password."""
    oauth: OAuth | None = None
    """For `OAUTHBEARER`: gets tokens from an OIDC server, with the client credentials grant."""

    rules = (
        Rule(f"has(self.oauth) == ({_OAUTHBEARER})", "mechanism: OAUTHBEARER and oauth go together"),
        Rule(
            f"{_OAUTHBEARER} || (has(self.passwordFrom) && has(self.username) != has(self.usernameFrom))",
            "PLAIN and SCRAM need passwordFrom, and exactly one of username and usernameFrom",
        ),
        Rule(
            f"!({_OAUTHBEARER}) || !(has(self.passwordFrom) || has(self.username) || has(self.usernameFrom))",
            "OAUTHBEARER logs in with oauth; remove username, usernameFrom and passwordFrom",
        ),
    )
