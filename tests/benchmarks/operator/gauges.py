"""Measures the operator from outside."""

import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.cluster import admin

_TICKS = os.sysconf("SC_CLK_TCK")


def _stat(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()


class Container:
    """The operator and its worker processes together."""

    def __init__(self, pod):
        self.pod = pod
        self.main = admin.process_id(pod)

    def processes(self):
        threads = Path(f"/proc/{self.main}/task")
        return [
            self.main,
            *(int(pid) for each in threads.glob("*/children") for pid in each.read_text().split()),
        ]

    def memory_mib(self):
        """Resident sets, summed. Pages that the processes share count twice."""
        statuses = (Path(f"/proc/{process}/status").read_text() for process in self.processes())
        return sum(int(re.search(r"VmRSS:\s+(\d+)", text)[1]) for text in statuses) / 1024

    def cpu_seconds(self):
        return sum(int(ticks) for process in self.processes() for ticks in _stat(process)[11:15]) / _TICKS

    def age(self):
        return time.clock_gettime(time.CLOCK_BOOTTIME) - int(_stat(self.main)[19]) / _TICKS

    def judged(self):
        return admin.scrape(self.pod, "kafkalistener_listeners").get('judged="true"', 0)

    def read_intervals(self):
        """How many gaps between two readings of a listener were at most so many seconds long."""
        buckets = admin.scrape(self.pod, "kafkalistener_read_interval_seconds_bucket")
        return {float(label.split('"')[1]): count for label, count in buckets.items()}

    def reads_since(self, earlier):
        """A bound on the longest gap since those `read_intervals`, and the number of readings."""
        within = {bound: count - earlier[bound] for bound, count in self.read_intervals().items()}
        reads = max(within.values())
        return min(bound for bound, count in within.items() if count == reads), reads


@contextmanager
def first_sight_of(namespace, name_and_size):
    """Yields a future of the time at which a Deployment is first seen with that name and size."""
    output = '--output=jsonpath={.metadata.name} {.spec.replicas}{"\\n"}'
    command = ["kubectl", f"--namespace={namespace.name}", "get", "deployments", "--watch", output]
    with ThreadPoolExecutor(1) as pool, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        try:
            for _ in namespace.kubectl("get", "deployments", "--output=name").split():
                watch.stdout.readline()  # The listing that comes before the watch.
            yield pool.submit(lambda: f"{name_and_size}\n" in watch.stdout and time.monotonic())
        finally:
            watch.terminate()
