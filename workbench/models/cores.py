"""Running kernels on every core. They release the GIL, so threads are enough."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy  # noqa: F401  Its BLAS must be loaded before it can be limited.
from threadpoolctl import threadpool_limits

from workbench.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

CORES = min(os.cpu_count() or 1, 8)
_ONE_CORE = ContextVar("one core", default=False)

# Our own threads fill the cores, and BLAS's would only spin against them.
threadpool_limits(1, "blas")


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread's work in this thread, so that its processor time can be measured."""
    token = _ONE_CORE.set(True)
    try:
        yield
    finally:
        _ONE_CORE.reset(token)


def in_order(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, but on all cores. It reads only a little ahead of the results that are taken."""
    rest = iter(items)
    first = list(itertools.islice(rest, 2))
    if len(first) < 2 or _ONE_CORE.get():
        yield from map(work, itertools.chain(first, rest))
        return
    pool = ThreadPoolExecutor(CORES)
    waiting: deque[Future[R]] = deque()
    try:
        for item in itertools.chain(first, rest):
            waiting.append(pool.submit(work, item))
            if len(waiting) > 4 * CORES:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def side_by_side(jobs: Sequence[Callable[[Progress], Any]], progress: Progress) -> list[Any]:
    """Run jobs that share one progress bar, and return their results. Give the longest first."""
    parts = progress.split(len(jobs))
    return list(in_order(lambda number: jobs[number](parts[number]), range(len(jobs))))
