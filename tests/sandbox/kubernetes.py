"""The command line and configuration of each Kubernetes part. Files go in the working directory."""

import base64
import json
import secrets
from pathlib import Path

from tests.sandbox import tools
from tests.sandbox.layout import (
    API_SERVICE_IP,
    KAFKA_PORT,
    KUBECONFIG,
    NODE_IP,
    PAUSE_IMAGE,
    POD_NETWORK,
    SERVICE_NETWORK,
)
from tests.sandbox.processes import Command, execute

_ETCD = "http://127.0.0.1:2379"
_CONTROL_LOOP = (f"--kubeconfig={KUBECONFIG}", "--leader-elect=false", "--secure-port=0")


def write_credentials() -> None:
    key = ["genpkey", "-algorithm", "RSA", "-out"]
    certificate = [
        "req",
        "-x509",
        "-key",
        "tls.key",
        "-out",
        "tls.crt",
        "-days",
        "365",
        "-subj",
        "/CN=sandbox",
    ]
    names = f"subjectAltName=IP:{NODE_IP},IP:{API_SERVICE_IP},DNS:kubernetes.default.svc"
    for arguments in ([*key, "accounts.key"], [*key, "tls.key"], [*certificate, "-addext", names]):
        execute("Making the cluster's keys", ["openssl", *arguments], cwd=Path.cwd())
    token = secrets.token_hex(16)
    Path("tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    cluster = {
        "server": f"https://{NODE_IP}:6443",
        "certificate-authority-data": base64.b64encode(Path("tls.crt").read_bytes()).decode(),
    }
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "sandbox", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "admin"}}],
        "current-context": "sandbox",
    }
    KUBECONFIG.touch(mode=0o600)
    KUBECONFIG.write_text(json.dumps(config))


def publish_broker() -> None:
    """Give the broker the name that the examples use, kafka.kafka.svc."""
    metadata = {"name": "kafka", "namespace": "kafka"}
    ports = [{"port": KAFKA_PORT}]
    items = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kafka"}},
        {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": ports}},
        {
            "apiVersion": "discovery.k8s.io/v1",
            "kind": "EndpointSlice",
            "metadata": metadata | {"labels": {"kubernetes.io/service-name": "kafka"}},
            "addressType": "IPv4",
            "endpoints": [{"addresses": [NODE_IP]}],
            "ports": ports,
        },
    ]
    Path("broker.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    execute("Publishing the broker", ["kubectl", "create", "--filename=broker.json"], cwd=Path.cwd())


def etcd() -> Command:
    return [
        "etcd",
        "--data-dir=etcd",
        f"--listen-client-urls={_ETCD}",
        f"--advertise-client-urls={_ETCD}",
    ]


def api_server() -> Command:
    return [
        "kube-apiserver",
        f"--etcd-servers={_ETCD}",
        f"--advertise-address={NODE_IP}",
        "--tls-cert-file=tls.crt",
        "--tls-private-key-file=tls.key",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-cluster-ip-range={SERVICE_NETWORK}",
        "--kubelet-preferred-address-types=InternalIP",
    ]


def controller_manager() -> Command:
    return [
        "kube-controller-manager",
        *_CONTROL_LOOP,
        "--service-account-private-key-file=accounts.key",
        "--root-ca-file=tls.crt",
        "--flex-volume-plugin-dir=volume-plugins",
        "--kube-api-qps=100",
        "--kube-api-burst=200",
    ]


def scheduler() -> Command:
    return ["kube-scheduler", *_CONTROL_LOOP]


def proxy() -> Command:
    return [
        "kube-proxy",
        f"--kubeconfig={KUBECONFIG}",
        "--proxy-mode=nftables",
        "--feature-gates=NFTablesProxyMode=true",  # The default since 1.31.
        f"--cluster-cidr={POD_NETWORK}",
        "--conntrack-max-per-core=0",  # the limit is machine-wide
    ]


def coredns() -> Command:
    Path("Corefile").write_text(f"""
cluster.local {{
    bind {NODE_IP}
    kubernetes cluster.local {{
        kubeconfig {KUBECONFIG} sandbox
    }}
}}
. {{
    bind {NODE_IP}
    template ANY ANY {{
        rcode NXDOMAIN
    }}
}}
""")
    return ["coredns", "-conf", "Corefile"]


def containerd() -> Command:
    # Routed veth pairs, as in kind: Services over a bridge would need the br_netfilter module.
    addresses = {"type": "host-local", "subnet": POD_NETWORK, "routes": [{"dst": "0.0.0.0/0"}]}
    network = {"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": addresses}]}
    Path("cni").mkdir()
    Path("cni/pods.conflist").write_text(json.dumps(network))
    Path("containerd.toml").write_text(f"""
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "{Path.cwd()}/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE_IMAGE}"
restrict_oom_score_adj = true
disable_hugetlb_controller = true
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "{tools.prefix()}/lib/cni"
conf_dir = "{Path.cwd()}/cni"
""")
    return ["containerd", "--config=containerd.toml"]


def kubelet() -> Command:
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "maxPods": 110,
        "syncFrequency": "3s",
        "clusterDNS": [NODE_IP],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "volumePluginDir": f"{Path.cwd()}/volume-plugins",
        # The machine is not the kubelet's own: it must not manage its resources or mind their state.
        "featureGates": {"KubeletInUserNamespace": True},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failSwapOn": False,
        "makeIPTablesUtilChains": False,
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"nodefs.available": "0%", "imagefs.available": "0%"},
        # Only the sandbox's own network reaches its port.
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
    }
    Path("kubelet.json").write_text(json.dumps(config))
    return ["kubelet", f"--kubeconfig={KUBECONFIG}", "--config=kubelet.json", f"--node-ip={NODE_IP}"]
