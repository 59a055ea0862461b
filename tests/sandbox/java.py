"""A Java runtime and Kafka's jars."""

import hashlib
import ssl
import struct
import tempfile
from pathlib import Path

from tests.sandbox import conda, pins
from tests.sandbox.cache import cached
from tests.sandbox.layout import CACHE
from tests.sandbox.processes import execute, say

_STORE_PASSWORD = "changeit"


def kafka_command() -> list[str]:
    """`java` with Kafka on its class path, downloading both if the cache lacks them."""
    jars = cached("kafka", pins.JARS, _download_jars)
    return [*command(), "-cp", f"{jars}/*"]


def command() -> list[str]:
    return [str(prefix() / "lib/jvm/bin/java"), "-XX:-UsePerfData"]


def maven(part: str, project: Path, jars: Path, *goals: str) -> None:
    """Runs the goals on the project, and copies the jars that it depends on into `jars`."""
    copy = f"{pins.MAVEN_DEPENDENCY_PLUGIN}:copy-dependencies"
    _run_maven(part, maven_home(), f"--file={project}", f"-DoutputDirectory={jars}", *goals, copy)


def maven_home() -> Path:
    def unpack(directory: Path) -> None:
        say(f"Downloading Maven {pins.MAVEN}")
        _run_maven(
            "Downloading Maven",
            prefix(),
            f"-Dartifact=org.apache.maven:apache-maven:{pins.MAVEN}:tar.gz:bin",
            f"-DoutputDirectory={directory}",
            f"{pins.MAVEN_DEPENDENCY_PLUGIN}:unpack",
        )

    return cached("maven", pins.MAVEN, unpack) / f"apache-maven-{pins.MAVEN}"


def prefix() -> Path:
    return conda.prefix("java", pins.CONDA_JAVA)


def _run_maven(part: str, home: Path, *arguments: str) -> None:
    java_home = prefix() / "lib/jvm"
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        store = Path(name) / "trust.jks"
        store.write_bytes(trust_store())
        execute(
            part,
            [
                home / "bin/mvn",
                "--batch-mode",
                "--strict-checksums",
                f"-Dmaven.repo.local={CACHE / 'maven-repository'}",
                *arguments,
            ],
            env={"JAVA_HOME": str(java_home), "MAVEN_OPTS": maven_options(store.name)},
            cwd=store.parent,
        )


def _download_jars(directory: Path) -> None:
    say(f"Downloading Apache Kafka {pins.KAFKA} with Maven")
    (directory / "pom.xml").write_text(_pom())
    maven("Downloading Kafka", directory, directory)


def _pom() -> str:
    coordinates = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    dependencies = "".join(
        f"<dependency>{coordinates.format(*jar.split(':'))}</dependency>" for jar in pins.JARS
    )
    return (
        f"<project><modelVersion>4.0.0</modelVersion>{coordinates.format('sandbox', 'kafka', '1')}"
        f"<dependencies>{dependencies}</dependencies></project>"
    )


def maven_options(trust_store_path: str) -> str:
    return (
        f"-XX:-UsePerfData -Djavax.net.ssl.trustStore={trust_store_path}"
        f" -Djavax.net.ssl.trustStorePassword={_STORE_PASSWORD}"
    )


def trust_store() -> bytes:
    """The public roots and this machine's own, as a JKS file.

    conda's Java ignores the system's trust store, and keytool would take one JVM start per certificate.
    """
    context = ssl.create_default_context()
    context.load_verify_locations(prefix() / "ssl/cacert.pem")
    certificates = context.get_ca_certs(binary_form=True)
    store = struct.pack(">III", 0xFEEDFEED, 2, len(certificates))
    for number, der in enumerate(certificates):
        # Entry kind, alias, date, certificate type, certificate.
        store += struct.pack(">IH8sQH5sI", 2, 8, b"%08d" % number, 0, 5, b"X.509", len(der)) + der
    return store + hashlib.sha1(_STORE_PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite" + store).digest()
