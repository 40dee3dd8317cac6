"""Making items ahead of time, in a forked copy of this process.

Where forking is unsafe, the same work is done in this process.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import Queue
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.models.cores import CORES

T = TypeVar("T")

_MOST_AHEAD = 100
_STOPPED = "The system stopped a part of the work, perhaps for lack of memory."


def _may_fork() -> bool:
    """A copy has none of the other threads, such as torch's, but has the locks that they held."""
    alone = threading.active_count() == 1 and "torch" not in sys.modules
    return sys.platform == "linux" and CORES > 1 and alone


@contextmanager
def ahead(items: Iterator[T]) -> Iterator[Iterator[T]]:
    """The items of a generator that has not begun, made on another core from this moment on."""
    if not _may_fork():
        yield items
        return
    context = multiprocessing.get_context("fork")
    inlet, outlet = context.Pipe(duplex=False)
    child = context.Process(target=_make, args=(items, outlet), daemon=True)
    with outlet:
        child.start()
    try:
        yield _take(inlet)
    finally:
        child.kill()
        child.join()
        inlet.close()


def _make(items: Iterator[Any], outlet: Connection) -> None:
    """Send the items and then an exception. A pipe holds little, so they wait in a queue."""
    _become_child()
    waiting: Queue[Any] = Queue(_MOST_AHEAD)

    def send() -> None:
        with suppress(BrokenPipeError):
            while True:
                outlet.send(waiting.get())

    threading.Thread(target=send).start()
    try:
        for item in items:
            waiting.put(item)
        waiting.put(StopIteration())
    except Exception as error:
        waiting.put(error)


def _take(inlet: Connection) -> Iterator[Any]:
    try:
        while not isinstance(item := inlet.recv(), Exception):
            yield item
    except (EOFError, OSError):
        raise WorkbenchError(_STOPPED) from None
    if not isinstance(item, StopIteration):
        raise item


def _become_child() -> None:
    """Leave Ctrl+C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.freeze()  # A collection would touch, and so copy, every page that was inherited.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
