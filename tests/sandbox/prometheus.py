"""A Prometheus that scrapes every pod with a container port named `metrics`, and runs the shipped rules."""

import json
import urllib.request
from pathlib import Path

from tests.sandbox.layout import CHECKOUT, KUBECONFIG, PROMETHEUS_ADDRESS
from tests.sandbox.processes import Command

URL = f"http://{PROMETHEUS_ADDRESS}"
RULES = CHECKOUT / "charts/kafkalistener/files/rules.yaml"


def command() -> Command:
    meta = "__meta_kubernetes"
    pods = {
        "job_name": "pods",
        "honor_labels": True,
        "kubernetes_sd_configs": [{"role": "pod", "kubeconfig_file": str(KUBECONFIG)}],
        "relabel_configs": [
            {"action": "keep", "source_labels": [f"{meta}_pod_container_port_name"], "regex": "metrics"},
            {"action": "keep", "source_labels": [f"{meta}_pod_phase"], "regex": "Running"},
            {"source_labels": [f"{meta}_pod_name"], "target_label": "pod"},
            {"source_labels": [f"{meta}_namespace"], "target_label": "namespace"},
            {
                "source_labels": [f"{meta}_pod_annotation_kafkalistener_dev_listener"],
                "target_label": "listener",
            },
            *(
                {
                    "source_labels": [f"{meta}_pod_annotation_sandbox_scrape_interval"],
                    "regex": "(.+)",
                    "target_label": label,
                }
                for label in ("__scrape_interval__", "__scrape_timeout__")
            ),
        ],
    }
    config = {
        "global": {"scrape_interval": "2s", "evaluation_interval": "2s"},
        "scrape_configs": [pods],
        "rule_files": [str(RULES)],
    }
    Path("prometheus.json").write_text(json.dumps(config))
    return [
        "prometheus",
        "--config.file=prometheus.json",
        "--storage.tsdb.path=prometheus",
        f"--web.listen-address={PROMETHEUS_ADDRESS}",
    ]


def is_ready() -> bool:
    try:
        with urllib.request.urlopen(f"{URL}/-/ready", timeout=2):
            return True
    except OSError:
        return False
