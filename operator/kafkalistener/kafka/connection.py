"""The librdkafka properties that every kind of client has."""

import logging
import ssl
from typing import Any

from kafkalistener.snapshots.connection import Connection, Credential
from kafkalistener.snapshots.settings import ConsumerSettings

Properties = dict[str, Any]

_PROPERTIES = {
    Credential.CA: "ssl.ca.pem",
    Credential.CERTIFICATE: "ssl.certificate.pem",
    Credential.KEY: "ssl.key.pem",
    Credential.USERNAME: "sasl.username",
    Credential.PASSWORD: "sasl.password",
    Credential.CLIENT_SECRET: "sasl.oauthbearer.client.secret",
    Credential.OAUTH_CA: "https.ca.pem",
}


def _worth_logging(entry: logging.LogRecord) -> bool:
    text = entry.getMessage()
    # These end in the token server's answer, which may repeat the request.
    if "Failed to retrieve OIDC token" in text or "Failed to acquire SASL OAUTHBEARER token" in text:
        entry.msg, entry.args = "Cannot get a token from sasl.oauth.tokenUrl", ()
    # `config` goes to both the consumer and the producer, and each would warn of the other's properties.
    return "property and will be ignored by this" not in text


_log = logging.getLogger("librdkafka")
_log.addFilter(_worth_logging)


def connection_of(settings: ConsumerSettings) -> Connection:
    return Connection(settings.brokers, settings.security, settings.credentials)


def common_properties(connection: Connection, client_id: str) -> Properties:
    return {
        "bootstrap.servers": ",".join(connection.brokers),
        "client.id": client_id,
        "client.dns.lookup": "use_all_dns_ips",
        "allow.auto.create.topics": False,
        "socket.keepalive.enable": True,
        "reconnect.backoff.max.ms": 2000,
        "logger": _log,
    } | _security_properties(connection)


def _security_properties(connection: Connection) -> Properties:
    """Nothing that a tenant writes becomes a path or a command: the operator makes its clients from these."""
    security = connection.security
    # Left to itself, the client looks for a token server's roots where the wheel's builder had them.
    paths = ssl.get_default_verify_paths()
    roots = paths.cafile or paths.capath
    properties = {
        "security.protocol": security.protocol,
        "ssl.ca.location": roots if security.tls and Credential.CA not in security.needs else None,
        "sasl.mechanism": security.mechanism,
        "sasl.username": security.username,
    }
    if oauth := security.oauth:
        properties |= {
            "sasl.oauthbearer.method": "oidc",
            "sasl.oauthbearer.token.endpoint.url": oauth.token_url,
            "sasl.oauthbearer.client.id": oauth.client_id,
            "sasl.oauthbearer.scope": oauth.scope,
            "sasl.oauthbearer.extensions": oauth.listed_extensions,
            "https.ca.location": None if Credential.OAUTH_CA in security.needs else roots,
        }
    properties |= {_PROPERTIES[credential]: value for credential, value in connection.credentials.values}
    return {name: value for name, value in properties.items() if value is not None}
