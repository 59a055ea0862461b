"""What the sandbox downloads. Cache entries are named after these values, so an edit takes effect at once."""

import os

KAFKA = "4.4.0"
KUBERNETES = os.environ.get("SANDBOX_KUBERNETES", "1.34.3")

CONDA_PYTHON = ("python ==3.15.1",)
CONDA_NODE = ("nodejs ==26.10.0",)
CONDA_JAVA = ("openjdk ==25.0.2", "maven ==3.9.16")  # conda-forge's newest Maven, which only fetches MAVEN
CONDA_POSTGRES = ("postgresql ==18.6",)
CONDA_HELM_3 = ("kubernetes-helm ==3.19.0",)
CONDA_CLUSTER = (
    f"kubernetes-server =={KUBERNETES}",
    f"kubernetes-node =={KUBERNETES}",
    f"kubernetes-client =={KUBERNETES}",
    "kubernetes-helm ==4.2.0",
    "etcd ==3.4.16",
    "coredns ==1.8.4",
    "cni-plugins ==1.3.0",
    "runc ==1.4.1",
    "buildah ==1.43.0",
    "netavark ==1.17.2",
    "openssl 3.*",
    "prometheus ==2.34.0",  # Debian builds its own without Kubernetes discovery, but has promtool
)

JARS = (f"org.apache.kafka:kafka_2.13:{KAFKA}", "org.slf4j:slf4j-simple:1.7.36")  # the API that Kafka brings
MAVEN = "3.10.3"
MAVEN_DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0"

# The distribution's release fixes the versions of these. None of the installed ones starts a service.
APT_INSTALLED = (
    "ca-certificates",
    "debian-archive-keyring",
    "git",
    "iproute2",
    "mmdebstrap",
    "mount",
    "nftables",
)
APT_UNPACKED = ("busybox-static", "containerd", "prometheus")

BASE_SUITE = "bookworm"
BASE_PACKAGES = ("ca-certificates", "libstdc++6", "netbase", "passwd")
