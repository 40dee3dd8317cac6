"""Cells run in processes of their own, for nothing else can stop scikit-learn in mid-fit."""

import contextlib
import math
import multiprocessing
import queue
import signal
import time
from typing import Any

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.stored.study import CellScores, GridCell

#: These are the training trees and the dev trees as CoNLL-U, and the seed.
Texts = tuple[str, str, int]

#: While a cell runs, cancellation and the deadline are checked this often, in seconds.
_GLANCE = 0.05


class _Worker:
    """A process that measures cell after cell, since starting one costs more than most cells."""

    def __init__(self, texts: Texts) -> None:
        # A Dask worker is a daemon, and a daemon may not start processes.
        multiprocessing.current_process().daemon = False
        context = multiprocessing.get_context("spawn")
        self._pipe, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end,), daemon=True)
        self._process.start()
        other_end.close()
        self.texts, self.ready = texts, False

    def ask(self, request: Texts | GridCell, seconds: float, progress: Progress) -> Any:
        """Send a request and return the answer. Raise TimeoutError if it takes over `seconds`."""
        deadline = time.monotonic() + seconds
        try:
            self._pipe.send(request)
            while not self._pipe.poll(min(_GLANCE, seconds)):
                progress.check()
                if time.monotonic() > deadline:
                    raise TimeoutError
            answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise WorkbenchError(
                "A cell's process ended unexpectedly; the memory may have run out."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


_idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()


def measure_within(texts: Texts, cell: GridCell, budget: float, progress: Progress) -> CellScores:
    """Return the cell's outcome. If it takes more than `budget` seconds, its process is ended."""
    worker = _worker_for(texts)
    try:
        if not worker.ready:
            worker.ask(texts, math.inf, progress)
            worker.ready = True
        outcome: CellScores = worker.ask(cell, budget, progress)
    except TimeoutError:
        worker.stop()
        return CellScores(stopped_after=budget)
    except BaseException:
        worker.stop()
        raise
    _idle.put(worker)
    return outcome


def _worker_for(texts: Texts) -> _Worker:
    with contextlib.suppress(queue.Empty):
        while (worker := _idle.get_nowait()).texts != texts:
            worker.stop()
        return worker
    return _Worker(texts)


def dismiss_workers() -> None:
    with contextlib.suppress(queue.Empty):
        while True:
            _idle.get_nowait().stop()


def _serve(pipe: Any) -> None:
    # Ctrl+C reaches every process of a terminal; the parent ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from threadpoolctl import threadpool_limits

    from workbench.experiments.classifier_study.measuring import Bench

    threadpool_limits(1)
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            bench = Bench(*pipe.recv())
            pipe.send(None)
            while True:
                pipe.send(bench.measure(pipe.recv()))
        except Exception as error:
            pipe.send(error)
