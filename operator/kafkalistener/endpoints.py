"""The one port of a pod: metrics and probes."""

import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import ThreadingHTTPServer

from prometheus_client import REGISTRY, MetricsHandler
from prometheus_client.registry import Collector


def serve(port: int, collector: Collector, probes: Mapping[str, Callable[[], bool]]) -> None:
    """Answers each probe's path with 200 or 503, and any other path with the metrics."""

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            with suppress(ConnectionError):  # The caller has given up.
                if probe := probes.get(self.path):
                    self.send_response(200 if probe() else 503)
                    self.end_headers()
                else:
                    super().do_GET()

    REGISTRY.register(collector)
    both = socket.has_dualstack_ipv6()
    server = ThreadingHTTPServer(("", port), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = socket.create_server(
        ("", port), family=socket.AF_INET6 if both else socket.AF_INET, dualstack_ipv6=both
    )
    threading.Thread(target=server.serve_forever, name="endpoints", daemon=True).start()
