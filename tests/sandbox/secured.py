"""One broker with ACLs on, and a port for each way of securing a connection."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from tests.sandbox.broker import FRUGAL, Broker, free_ports
from tests.sandbox.certificates import Authority
from tests.sandbox.tokens import AUDIENCE, ISSUER, TokenServer

_PROTOCOLS = {"TLS": "SSL", "MUTUAL": "SSL", "SASL": "SASL_SSL", "CLEAR": "SASL_PLAINTEXT"}
_JAVA = "org.apache.kafka.common.security"


class SecuredBroker:
    """Whoever does not log in is the administrator: on `bootstrap`, which is plain, and on `tls`.

    `mutual` wants a certificate of `clients_ca`. `sasl` and `sasl_in_clear` take every mechanism.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        *,
        plain_users: Mapping[str, str] | None = None,
        token_port: int = 0,
        java_options: Sequence[str] = FRUGAL,
    ) -> None:
        self._host = host
        self._plain_users = plain_users or {}
        self._token_port = token_port
        self._java_options = java_options
        # Two, as Strimzi has.
        self.cluster_ca, self.clients_ca = Authority("cluster"), Authority("clients")
        self._port, *ports = free_ports(host, 1 + len(_PROTOCOLS))
        self._listeners = {name: f"{host}:{port}" for name, port in zip(_PROTOCOLS, ports, strict=True)}
        self.tls, self.mutual, self.sasl, self.sasl_in_clear = self._listeners.values()
        self.bootstrap = f"{host}:{self._port}"

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="secured-")))
            identity = self.cluster_ca.issue("broker", self._host)
            (directory / "identity.pem").write_text(identity.key + identity.certificate)
            (directory / "clients.pem").write_text(self.clients_ca.certificate)
            self.tokens = stack.enter_context(
                TokenServer(self._host, self._token_port, directory / "identity.pem")
            )
            stack.callback(self.tokens.shutdown)
            (keys := directory / "keys.json").write_text(self.tokens.key_set())
            self.broker = stack.enter_context(
                Broker(
                    self._host,
                    port=self._port,
                    settings=self._settings(directory),
                    listeners=self._listeners,
                    java_options=[
                        *self._java_options,
                        f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=file:{keys}",
                    ],
                )
            )
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _settings(self, directory: Path) -> dict[str, object]:
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT"} | _PROTOCOLS
        users = " ".join(f"user_{name}={json.dumps(word)}" for name, word in self._plain_users.items())
        logins = {
            "plain": f"plain.PlainLoginModule required {users};".replace("\\", "\\\\"),
            "scram-sha-256": "scram.ScramLoginModule required;",
            "scram-sha-512": "scram.ScramLoginModule required;",
            "oauthbearer": "oauthbearer.OAuthBearerLoginModule required;",
        }
        settings: dict[str, object] = {
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "num.network.threads": 1,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": directory / "identity.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": directory / "clients.pem",
            "listener.name.mutual.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(logins).upper(),
            "sasl.oauthbearer.jwks.endpoint.url": f"file:{directory / 'keys.json'}",
            "sasl.oauthbearer.expected.audience": AUDIENCE,
            "sasl.oauthbearer.expected.issuer": ISSUER,
            "sasl.oauthbearer.clock.skew.seconds": 1,
        }
        for prefix in ("listener.name.sasl", "listener.name.clear"):
            settings |= {
                f"{prefix}.{name}.sasl.jaas.config": f"{_JAVA}.{each}" for name, each in logins.items()
            }
            validator = f"{_JAVA}.oauthbearer.OAuthBearerValidatorCallbackHandler"
            settings[f"{prefix}.oauthbearer.sasl.server.callback.handler.class"] = validator
            # A connection then ends with its token, unless the client logs in again.
            settings[f"{prefix}.oauthbearer.connections.max.reauth.ms"] = 3_600_000
        return settings
