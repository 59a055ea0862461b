"""An OIDC token endpoint, with the client credentials grant alone."""

import base64
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

AUDIENCE = "kafka"
ISSUER = "sandbox"


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class TokenServer(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, identity: Path) -> None:
        super().__init__((host, port), _Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(identity)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"https://{host}:{self.server_port}/token"
        self.secrets: dict[str, str] = {}
        """By client id."""
        self.lifetimes: dict[str, int] = {}
        self.audiences: dict[str, str] = {}
        self.requests: list[dict[str, str]] = []
        """Each one's form, with its `client` and `path`."""
        self._key = rsa.generate_private_key(65537, 2048)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def key_set(self) -> str:
        modulus = _encoded(self._key.public_key().public_numbers().n.to_bytes(256))
        return json.dumps({"keys": [{"kty": "RSA", "kid": "1", "alg": "RS256", "n": modulus, "e": "AQAB"}]})

    def token(self, client: str) -> str:
        now = int(time.time())
        expiry = now + self.lifetimes.get(client, 3600)
        claims = {
            "sub": client,
            "iss": ISSUER,
            "aud": self.audiences.get(client, AUDIENCE),
            "iat": now,
            "exp": expiry,
        }
        text = ".".join(
            _encoded(json.dumps(part).encode()) for part in ({"alg": "RS256", "kid": "1"}, claims)
        )
        return f"{text}.{_encoded(self._key.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256()))}"

    def handle_error(self, *_: object) -> None:
        """A client that does not trust this server hangs up."""


class _Handler(BaseHTTPRequestHandler):
    server: TokenServer

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        client, _, secret = login.partition(":")
        self.server.requests.append(form | {"client": client, "path": self.path})
        if self.path == "/moved":
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            return
        if known := self.server.secrets.get(client) == secret:
            answer = {"access_token": self.server.token(client), "token_type": "Bearer"}
        else:  # As careless as a server can be, so that the tests would see its text passed on.
            answer = {"error": "invalid_client", "error_description": f"remote text about {secret}"}
        body = json.dumps(answer).encode()
        self.send_response(200 if known else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
