"""`kafkalistener operator` says why it cannot start."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def complaint(kubeconfig):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("KUBERNETES_")}
    done = subprocess.run(
        [Path(sys.executable).with_name("kafkalistener"), "operator", "--port=0"],
        env=environment | {"KUBECONFIG": str(kubeconfig), "no_proxy": "*"},
        capture_output=True,
        text=True,
        timeout=30,
    )
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


class NotFound(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)


def test_it_names_what_is_missing(tmp_path):
    kubeconfig = tmp_path / "kubeconfig"
    assert "set KUBECONFIG" in complaint(kubeconfig)

    with HTTPServer(("127.0.0.1", 0), NotFound) as server:
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test"}}],
            "clusters": [{"name": "test", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
        }
        kubeconfig.write_text(json.dumps(config))
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert "kafkalistener crds | kubectl apply" in complaint(kubeconfig)
    assert "Cannot reach the API server" in complaint(kubeconfig)
