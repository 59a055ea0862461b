"""One run of one contender, measured from outside its process."""

import os
import re
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.consumer.contenders import Task
from tests.benchmarks.consumer.peers import CONTENDERS
from tests.benchmarks.consumer.records import trickle
from tests.sandbox.processes import SandboxError, free_port, tail
from tests.support import unique
from tests.support.consumers import Process

_PATIENCE_SECONDS = 60


class Mark(NamedTuple):
    records: int
    time: float
    cpu_seconds: float
    first_record_at: float = 0.0
    delays: tuple[float, ...] = ()


class Bench:
    def __init__(self, kafka, directory, cleanup):
        self._kafka = kafka
        self._directory = directory
        self._cleanup = cleanup
        self.topic_with = cache(self._fill)
        self._output = self._remove_later(kafka.topic(8))
        self._port = free_port("127.0.0.1")
        app = Process([sys.executable, "-u", CONTENDERS / "app.py", str(self._port)], directory)
        cleanup.callback(app.kill)
        app.says("Running on")

    def measure(self, row, contender):
        live = row.backlog is None
        topic = self._remove_later(self._kafka.topic(8)) if live else self.topic_with(row.backlog)
        task = Task(
            self._kafka.bootstrap, topic, unique("bench"), self._output, self._port, str(self._directory)
        )
        command, environment = contender.launch(task)
        with ExitStack() as running:
            if live:
                running.enter_context(trickle(self._kafka, task.topic))
            started_at = time.time()
            process = running.enter_context(self._process(command, environment))
            marks = self._commits(process, task) if row.by_commits else _printed(process)
            marks = _watch(
                marks, row.seconds * contender.patience, float("inf") if live else row.backlog.records
            )
            figures = _figures(marks) | {"memory_mib": _peak_memory(process) / 2**20}
        if marks[-1].first_record_at:
            figures["start_seconds"] = marks[-1].first_record_at - started_at
        return figures

    @contextmanager
    def _process(self, command, environment):
        log = self._directory / "contender.log"
        with log.open("w") as errors:
            process = subprocess.Popen(
                command,
                cwd=self._directory,
                env=os.environ | environment,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        try:
            yield process
        except SandboxError as error:
            raise SandboxError(f"{error} Its log ends:\n{tail(log.read_text())}") from None
        finally:
            process.kill()
            process.communicate()

    def _commits(self, process, task):
        while process.poll() is None:
            time.sleep(0.1)
            committed = sum(self._kafka.committed(task.group, task.topic).values())
            yield Mark(committed, time.time(), _cpu_seconds(process))

    def _fill(self, backlog):
        return self._remove_later(backlog.fill(self._kafka))

    def _remove_later(self, topic):
        self._cleanup.callback(self._kafka.delete, topic)
        return topic


def _printed(process):
    for line in process.stdout:
        if line.startswith(b"MARK "):
            records, now, first, *delays = map(float, line.split()[1:])
            yield Mark(int(records), now, _cpu_seconds(process), first, tuple(delays))


def _watch(marks, seconds, backlog):
    """Those from the first record on, for this long or until the backlog is about to run out."""
    deadline, kept = time.time() + _PATIENCE_SECONDS, []
    for mark in marks:
        if mark.records >= backlog * 0.98 or (kept and mark.time - kept[0].time > seconds):
            return kept
        if mark.records:
            kept.append(mark)
        elif mark.time > deadline:
            break
    raise SandboxError("A contender exited, or handled no record.")


def _figures(marks):
    marks = marks[len(marks) // 3 :]  # The first third is its warm-up.
    if len(marks) < 3 or not (records := marks[-1].records - marks[0].records):
        raise SandboxError("A contender stalled, or emptied its topic too soon to be timed.")
    figures = {
        "records_per_second": records / (marks[-1].time - marks[0].time),
        "cpu_us_per_record": (marks[-1].cpu_seconds - marks[0].cpu_seconds) / records * 1e6,
    }
    if delays := [delay * 1000 for mark in marks for delay in mark.delays]:
        percentiles = statistics.quantiles(delays, n=100, method="inclusive")
        figures |= {"p50_ms": percentiles[49], "p99_ms": percentiles[98]}
    return figures


def _cpu_seconds(process):
    """Of all its threads. This is the clock that Linux's `clock_getcpuclockid` gives for it."""
    return time.clock_gettime(~process.pid << 3 | 2)


def _peak_memory(process):
    return int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024
