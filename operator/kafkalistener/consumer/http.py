"""The handler that posts each record to the user's container."""

import asyncio
import contextlib
import logging
import time
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import count

import aiohttp
from yarl import URL

from kafkalistener.consumer.cloud_events import http_headers
from kafkalistener.consumer.errors import Postponed, Reject, RetryAfter, Unusable
from kafkalistener.consumer.record import Record
from kafkalistener.snapshots.settings import HttpTarget

_HOST = "localhost"
_LONGEST_RETRY_AFTER = 3600.0
log = logging.getLogger(__name__)


class ConnectionRefused(Postponed):
    pass


class HttpHandler:
    def __init__(self, target: HttpTarget) -> None:
        self._target = target
        self._url = URL(f"http://{_HOST}:{target.port}{target.path}", encoded=True)

    async def on_start(self) -> None:
        """Holds the consumer out of the group until the app listens."""
        for tries in count():
            with contextlib.suppress(OSError):
                _, writer = await asyncio.open_connection(_HOST, self._target.port)
                writer.close()
                break
            if tries % 100 == 10:
                log.info("Waiting for the app to listen on port %d", self._target.port)
            await asyncio.sleep(0.1)
        self._session = aiohttp.ClientSession(
            # Under any common server's idle timeout, so that no record meets a connection that is closing.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=1),
            timeout=aiohttp.ClientTimeout(total=self._target.timeout, ceil_threshold=float("inf")),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept-Encoding",),
        )

    async def on_stop(self) -> None:
        await self._session.close()

    async def __call__(self, record: Record[bytes | None]) -> bytes | None:
        headers = http_headers(record, self._target.content_type)
        try:
            async with self._session.post(
                self._url, data=record.value, headers=headers, allow_redirects=False
            ) as response:
                body = await response.read()
        except aiohttp.ClientConnectorError:
            raise ConnectionRefused from None
        if 200 <= response.status < 300:
            return body or None
        error = _error_type(response.status)(body[:1000].decode(errors="replace"))
        if isinstance(error, RetryAfter):
            error.delay = _retry_after(response.headers.get("Retry-After", ""))
        raise error


@cache
def _error_type(status: int) -> type[Exception]:
    """Status and logs show only an error's type, so that carries the code."""
    kind: type[Exception]
    if status in (401, 403, 429, 503):
        kind = Postponed
    elif status in (404, 408, 409) or status >= 500:
        kind = RetryAfter
    else:
        kind = Reject if status == 422 else Unusable
    return type(f"Http{status}", (kind,), {})


def _retry_after(text: str) -> float:
    try:
        seconds = int(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError, OverflowError:
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)
