"""Calls the handler's hooks where the handler runs, one at a time and in order."""

import logging
from collections import deque
from concurrent.futures import Future
from typing import Any

from kafkalistener.consumer.failures import describe
from kafkalistener.consumer.handler import Handler
from kafkalistener.consumer.lifecycle import Lifecycle
from kafkalistener.consumer.workers import Workers

log = logging.getLogger(__name__)


class Hooks:
    """Only the poll loop's thread uses it, and never waits inside it."""

    def __init__(self, handler: Handler, workers: Workers, lifecycle: Lifecycle) -> None:
        self._hooks = handler.hooks
        self._workers = workers
        self._lifecycle = lifecycle
        self._asked: deque[tuple[str, tuple[Any, ...], Future[Any]]] = deque()
        self._running: Future[Any] | None = None

    def call(self, name: str, *arguments: Any) -> Future[Any]:
        """The result comes in a later `tick`; None at once if the handler has no such hook."""
        answer: Future[Any] = Future()
        if name in self._hooks:
            self._asked.append((name, arguments, answer))
            self.tick()
        else:
            answer.set_result(None)
        return answer

    def tick(self) -> bool:
        """Returns whether all have been answered."""
        if self._running and self._running.done():
            name, _, answer = self._asked.popleft()
            if error := self._running.exception():
                log.warning("%s failed: %s", name, describe(error))
                answer.set_exception(error)
            else:
                answer.set_result(self._running.result())
            self._running = None
        if self._asked and not self._running:
            name, arguments, _ = self._asked[0]
            self._running = self._workers.call(self._hooks[name], *arguments)
            self._running.add_done_callback(self._lifecycle.wake)
        return not self._asked
