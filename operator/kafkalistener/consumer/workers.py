"""Where users' code runs: on threads, or on one event loop."""

import contextlib
import inspect
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any
lazy import asyncio

Job = Coroutine[Any, Any, None]
_LONGEST_SWITCH_SECONDS = 0.02


def drive(job: Job) -> None:
    """Runs a coroutine that never suspends."""
    next(job.__await__(), None)


class Workers:
    """Starts as one thread, which imports the handler, so a connection made on import works in its calls.

    The threads are daemons: a call that never returns must not keep the process alive.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self.submit: Callable[[Job], None] = self._jobs.put
        self.add_threads(1)

    def add_threads(self, count: int) -> None:
        # Each thread that waits for the GIL wakes once in this interval, and hundreds of them add up.
        sys.setswitchinterval(max(sys.getswitchinterval(), min(count / 10_000, _LONGEST_SWITCH_SECONDS)))
        for _ in range(count):
            threading.Thread(target=self._serve, name="handler", daemon=True).start()

    def become_event_loop(self) -> None:
        loop = asyncio.new_event_loop()
        tasks: set[asyncio.Task[None]] = set()  # The loop holds its tasks only weakly.

        def start(job: Job) -> None:
            task = loop.create_task(job)
            tasks.add(task)
            task.add_done_callback(tasks.discard)

        def submit(job: Job) -> None:
            if asyncio._get_running_loop() is loop:
                start(job)
            else:
                loop.call_soon_threadsafe(start, job)

        async def run_loop() -> None:
            asyncio.set_event_loop(loop)
            while True:
                # A task that raises one of these ends the loop, though whoever awaits the task gets it too.
                with contextlib.suppress(SystemExit, KeyboardInterrupt):
                    loop.run_forever()

        self.submit(run_loop())
        self.submit = submit

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()

        async def job() -> None:
            try:
                result = function(*arguments)
                future.set_result(await result if inspect.iscoroutine(result) else result)
            except BaseException as error:
                future.set_exception(error)

        self.submit(job())
        return future

    def _serve(self) -> None:
        while True:
            drive(self._jobs.get())
