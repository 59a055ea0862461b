"""The init container of `handler.external`, run as a module.

It writes the Secrets' values out again, cleaned as for our own consumer, and as Spring Boot's configuration.
Variables could not: a password goes inside a quoted JAAS line, and must not be in the Deployment.
"""

import json
import os
import re
from pathlib import Path

import msgspec

from kafkalistener import logs
from kafkalistener.kafka.credentials import read_mounted
from kafkalistener.kubelet import report_to_kubelet
from kafkalistener.snapshots.connection import Credential, Credentials, Security
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.snapshots.mounts import CLEANED, SECRETS, SECURITY_VARIABLE, SPRING_FILE

_BUNDLE = "kafkalistener"
_JAVA = "org.apache.kafka.common.security"


def write(directory: Path, security: Security, credentials: Credentials) -> None:
    for credential, value in credentials.values:
        (directory / credential.file_name).write_text(value, encoding="utf-8")
    properties = _spring_tls(directory, security) | _spring_sasl(directory, security, credentials)
    (directory / SPRING_FILE).write_text(json.dumps(properties, indent=1))


def _spring_tls(directory: Path, security: Security) -> dict[str, str]:
    """As a bundle: Kafka's own PEM reader does not take the keys that cert-manager and OpenSSL 1 write."""
    stores = {
        Credential.CA: "truststore.certificate",
        Credential.CERTIFICATE: "keystore.certificate",
        Credential.KEY: "keystore.private-key",
    }
    bundle = {
        f"spring.ssl.bundle.pem.{_BUNDLE}.{name}": f"file:{directory / credential.file_name}"
        for credential, name in stores.items()
        if credential in security.needs
    }
    return bundle and bundle | {"spring.kafka.ssl.bundle": _BUNDLE}


def _spring_sasl(directory: Path, security: Security, credentials: Credentials) -> dict[str, str]:
    if not security.mechanism:
        return {}
    sasl: dict[str, str] = {"mechanism": security.mechanism}
    if oauth := security.oauth:
        module = "oauthbearer.OAuthBearerLoginModule"
        sasl["login.callback.handler.class"] = f"{_JAVA}.oauthbearer.OAuthBearerLoginCallbackHandler"
        # The default one of newer clients needs jose4j, which Spring Boot does not bring.
        sasl["oauthbearer.jwt.validator.class"] = f"{_JAVA}.oauthbearer.ClientJwtValidator"
        sasl["oauthbearer.token.endpoint.url"] = oauth.token_url
        options = {
            "clientId": oauth.client_id,
            "clientSecret": credentials.get(Credential.CLIENT_SECRET),
            "scope": oauth.scope,
        } | {f"extension_{name}": value for name, value in oauth.extensions}
        if Credential.OAUTH_CA in security.needs:
            options["ssl.truststore.type"] = "PEM"
            options["ssl.truststore.location"] = str(directory / Credential.OAUTH_CA.file_name)
    else:
        module = "plain.PlainLoginModule" if security.mechanism == "PLAIN" else "scram.ScramLoginModule"
        options = {
            "username": security.username or credentials.get(Credential.USERNAME),
            "password": credentials.get(Credential.PASSWORD),
        }
    listed = " ".join(f"{name}={_quoted(value)}" for name, value in options.items() if value)
    sasl["jaas.config"] = f"{_JAVA}.{module} required {listed};"
    return {f"spring.kafka.properties.sasl.{name}": value for name, value in sasl.items()}


def _quoted(text: str) -> str:
    """JAAS reads octal escapes, which also hide a ${ from Spring."""
    return '"' + re.sub(r'["\\$]', lambda found: f"\\{ord(found[0]):03o}", text) + '"'


def main() -> None:
    logs.configure(as_json=True)
    security = msgspec.json.decode(os.environ[SECURITY_VARIABLE], type=Security)
    try:
        write(Path(CLEANED), security, read_mounted(SECRETS, security.needs))
    except FaultError as error:
        report_to_kubelet(error.fault)
        raise SystemExit(1) from None


if __name__ == "__main__":
    main()
