"""An operator whose watch falls silent, with the API server otherwise well."""

import json
import os
import re
import socket
import socketserver
import subprocess
import threading
from contextlib import suppress

from tests.cluster import admin
from tests.support import eventually


class Relay(socketserver.BaseRequestHandler):
    """Passes bytes on to `kubectl proxy`, and swallows the answers to watches once told to."""

    def handle(self):
        self.watching = False
        with socket.create_connection(self.server.upstream) as upstream, suppress(OSError):
            threading.Thread(target=self._answer, args=(upstream,), daemon=True).start()
            while request := self.request.recv(65536):
                self.watching = b"watch=true" in request
                upstream.sendall(request)

    def _answer(self, upstream):
        with suppress(OSError):
            while answer := upstream.recv(65536):
                if not (self.watching and self.server.silent):
                    self.request.sendall(answer)


def test_the_operator_exits_when_a_watch_no_longer_delivers(namespace, kafka, tmp_path):
    with (
        admin.stopped(),
        subprocess.Popen(["kubectl", "proxy", "--port=0"], stdout=subprocess.PIPE, text=True) as proxy,
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay,
    ):
        relay.upstream = ("127.0.0.1", int(re.search(r":(\d+)", proxy.stdout.readline())[1]))
        relay.silent, relay.daemon_threads = False, True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        config = {
            "current-context": "relay",
            "contexts": [{"name": "relay", "context": {"cluster": "relay"}}],
            "clusters": [
                {"name": "relay", "cluster": {"server": f"http://127.0.0.1:{relay.server_address[1]}"}}
            ],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        with (tmp_path / "log").open("w") as log:
            operator = subprocess.Popen(
                ["kafkalistener", "operator", "--port=0"],
                env=os.environ | {"KUBECONFIG": str(tmp_path / "kubeconfig")},
                stderr=log,
            )
        try:
            listener = namespace.listener(topic=kafka.topic(), suspend=True)
            listener.await_ready()
            relay.silent = True
            listener.edit(suspend=False)
            assert eventually(operator.poll, "it exits", timeout=90, interval=0.5) == 1
        finally:
            for process in (operator, proxy):
                process.kill()
            relay.shutdown()
    assert "kafkalisteners no longer delivers" in (tmp_path / "log").read_text()
    listener.await_status(replicas=1)
