"""PID 1 of the sandbox's namespaces: builds the network, starts every service and reaps orphans."""

import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.sandbox import cgroups, environment, kubernetes, mounts, prometheus, tools
from tests.sandbox.broker import Broker
from tests.sandbox.layout import (
    API_SERVER_PID,
    KAFKA_PORT,
    KUBECONFIG,
    LOGS,
    NODE_IP,
    NODE_NAME,
    NODE_PID,
    SERVICE_NETWORK,
    STATE,
)
from tests.sandbox.processes import Command, SandboxError, Service, module, succeeds

# The kubelet retunes these machine-wide settings, so it gets private copies to write to.
_KUBELET_SYSCTLS = (
    "vm/overcommit_memory",
    "vm/panic_on_oom",
    "kernel/panic",
    "kernel/panic_on_oops",
    "kernel/keys/root_maxkeys",
    "kernel/keys/root_maxbytes",
)
_API_SERVER = "kube-apiserver"
_CLIENT_VARIABLES = {
    "GOGC": "400",  # The Go programs trade some memory for much of their CPU.
    "KUBECONFIG": str(KUBECONFIG),
    "KUBECACHEDIR": str(STATE / "kubectl"),
    "HELM_CACHE_HOME": str(STATE / "helm"),
    "HELM_CONFIG_HOME": str(STATE / "helm"),
    "HELM_DATA_HOME": str(STATE / "helm"),
}


def _enter_cgroups() -> None:
    """Record our PID as the machine sees it, and start again in a cgroup namespace rooted at our cgroups."""
    NODE_PID.write_text(str(Path("/proc/self").readlink()))
    mounts.mount("-t", "proc", "proc", "/proc")
    cgroups.join()
    os.execvp("unshare", ["unshare", "--cgroup", *module("node"), "serve"])


def _prepare_mounts() -> None:
    cgroups.remount()
    mounts.cover_system_directories()
    mounts.cover_file(Path("/etc/hosts"), f"127.0.0.1 localhost\n{NODE_IP} {NODE_NAME}\n")
    mounts.cover_file(
        Path("/etc/resolv.conf"), f"nameserver {NODE_IP}\nsearch cluster.local\noptions ndots:5\n"
    )
    for name in _KUBELET_SYSCTLS:
        if (setting := Path("/proc/sys", name)).exists():
            mounts.cover_file(setting, setting.read_text())
    mounts.mount("--make-rshared", "/")


def _prepare_network() -> None:
    socket.sethostname(NODE_NAME)
    # With no default route, a connection to anywhere else fails at once.
    script = f"""
        link set lo up
        link add eth0 type bridge
        address add {NODE_IP}/32 dev eth0
        link set eth0 up
        route add {SERVICE_NETWORK} dev eth0
    """
    subprocess.run(["ip", "-batch", "-"], input=script.strip(), text=True, check=True)
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")


def _start(command: Command) -> Service:
    name = str(command[0])
    service = Service(name, command, LOGS / f"{name}.log")
    if name == _API_SERVER:
        API_SERVER_PID.write_text(str(service.process.pid))
    return service


def _start_cluster() -> list[Service]:
    services: list[Service] = []

    def start(command: Command) -> Service:
        services.append(_start(command))
        return services[-1]

    def wait(service: Service, *probe: str) -> None:
        service.wait_until(lambda: succeeds(probe), services)

    kubectl = ("kubectl", "--request-timeout=5s")
    start(kubernetes.etcd())
    runtime = start(kubernetes.containerd())
    kubernetes.write_credentials()
    wait(start(kubernetes.api_server()), *kubectl, "get", "--raw=/readyz")
    wait(runtime, "ctr", "version")
    print("The Kubernetes API is ready", flush=True)

    kubelet = start(kubernetes.kubelet())
    controllers = start(kubernetes.controller_manager())
    start(kubernetes.scheduler())
    dns = start(kubernetes.coredns())
    scraper = start(prometheus.command())
    wait(kubelet, *kubectl, "wait", "--for=condition=Ready", f"node/{NODE_NAME}", "--timeout=2s")
    proxy = start(kubernetes.proxy())
    wait(controllers, *kubectl, "get", "serviceaccount/default", "configmap/kube-root-ca.crt")
    kubernetes.publish_broker()
    wait(dns, "getent", "hosts", "kubernetes.default.svc.cluster.local.")
    wait(proxy, *kubectl, "--server=https://kubernetes.default.svc", "get", "--raw=/version")
    scraper.wait_until(prometheus.is_ready, services)
    print("The node and Prometheus are ready", flush=True)
    return services


def _end_with_supervisor() -> None:
    os.read(0, 1)
    os._exit(0)


def _serve() -> None:
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    _prepare_mounts()
    _prepare_network()
    os.environ.update(_CLIENT_VARIABLES)
    work = Path("/var/lib/sandbox")
    work.mkdir()
    os.chdir(work)
    broker = Broker(NODE_IP, port=KAFKA_PORT, log=LOGS / "kafka.log")
    kafka = ThreadPoolExecutor().submit(broker.__enter__)
    services = {service.process.pid: service for service in _start_cluster()}
    kafka.result()
    print("Kafka is ready", flush=True)
    tools.link_clients(STATE / "bin")
    environment.update(
        _CLIENT_VARIABLES | {"KAFKA_BOOTSTRAP": broker.bootstrap, "PROMETHEUS_URL": prometheus.URL}
    )
    while True:
        pid, _ = os.wait()
        if service := services.pop(pid, None):
            print(service.failure("exited"), flush=True)
            if service.name == _API_SERVER:  # As a control plane's kubelet would.
                service = _start(kubernetes.api_server())
                services[service.process.pid] = service


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("The node runs only in namespaces of its own. Start it with `make up`.")
    if sys.argv[1:] != ["serve"]:
        _enter_cgroups()
    try:
        _serve()
    except SandboxError as error:
        print(error, flush=True)
        os._exit(1)  # without waiting for the thread that starts Kafka
