"""Where things are: on disk, and on the sandbox's private network."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kafkalistener"

STATE = CHECKOUT / ".sandbox"
LOGS = STATE / "logs"
ENTER = STATE / "enter"
KUBECONFIG = STATE / "kubeconfig"
SUPERVISOR_PID = STATE / "supervisor.pid"
API_SERVER_PID = STATE / "api-server.pid"
NODE_PID = STATE / "node.pid"
# The variables that `enter` sets. The file appears once every service is ready.
ENVIRONMENT = STATE / "environment.json"

NODE_NAME = "node"
NODE_IP = "10.200.0.1"
POD_NETWORK = "10.244.0.0/24"
SERVICE_NETWORK = "10.96.0.0/16"
API_SERVICE_IP = "10.96.0.1"
KAFKA_PORT = 9092
PROMETHEUS_ADDRESS = f"{NODE_IP}:9090"
TOKEN_URL = f"https://{NODE_IP}:8443/token"
PAUSE_IMAGE = "localhost/pause:local"
