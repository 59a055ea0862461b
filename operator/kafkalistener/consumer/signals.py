"""Turns SIGTERM and Ctrl-C into a clean stop."""

import os
import signal
import threading

from kafkalistener.consumer.lifecycle import Lifecycle

_STOPS = (signal.SIGTERM, signal.SIGINT)


def stop_on_signals(lifecycle: Lifecycle) -> None:
    # Python runs its own signal handlers only on the main thread, which may be stuck in the client.
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    signal.signal(signal.SIGTERM, lambda *_: None)
    signal.signal(
        signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )  # A second one kills.
    os.register_at_fork(after_in_child=_restore)

    def listen() -> None:
        while os.read(woken, 1)[0] not in _STOPS:
            pass
        lifecycle.stop()

    threading.Thread(target=listen, name="signals", daemon=True).start()


def _restore() -> None:
    """A handler that ends its pool of processes must not stop the consumer."""
    signal.set_wakeup_fd(-1)
    for number in _STOPS:
        signal.signal(number, signal.SIG_DFL)
