import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def in_the_background(work):
    """Yields the future of `work`, which is given an event that is set when the block ends."""
    ended = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work, ended)
        try:
            yield working
        finally:
            ended.set()
    working.result()
