"""The manual ack modes: which records of a partition are still to be acknowledged."""

from collections import OrderedDict
from collections.abc import Collection, Generator, Iterable
from concurrent.futures import Future
from itertools import repeat, takewhile
from typing import Any
lazy import asyncio


class Acks:
    def __init__(self) -> None:
        self._open: OrderedDict[int, bool] = OrderedDict()
        self._through = -1

    def __len__(self) -> int:
        return len(self._open)

    def __contains__(self, offset: int) -> bool:
        return offset in self._open

    @property
    def oldest(self) -> int | None:
        return next(iter(self._open), None)

    def expect(self, offsets: Iterable[int]) -> None:
        self._open.update(zip(offsets, repeat(True)))

    def mark(self, offset: int) -> bool:
        """Returns whether it was still open."""
        return self._open.pop(offset, False)

    def mark_through(self, offset: int, unhandled: Collection[int]) -> int:
        """Returns how many it closed. Records that the handler has yet to see stay open until it has."""
        closed = [each for each in takewhile(offset.__ge__, self._open) if each not in unhandled]
        for each in closed:
            del self._open[each]
        if unhandled:
            self._through = max(self._through, offset)
        return len(closed)

    def handled(self, offsets: Iterable[int]) -> None:
        for offset in takewhile(self._through.__ge__, offsets):
            self.mark(offset)


class Receipt:
    """What `record.ack()` returns. Unlike a coroutine, it need not be awaited."""

    def __init__(self, confirmation: Future[None] | None = None) -> None:
        self._confirmation = confirmation

    def __await__(self) -> Generator[Any]:
        if self._confirmation:
            yield from asyncio.shield(asyncio.wrap_future(self._confirmation)).__await__()


NO_WAIT = Receipt()
