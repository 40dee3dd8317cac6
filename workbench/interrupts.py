"""Ctrl+C while the program is starting."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def leaving_at_once() -> Iterator[None]:
    """Let Ctrl+C end the program at once, during work that has nothing to save.

    A library that is interrupted while it is imported would otherwise print a traceback.
    """
    before = signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
