"""The one way to run folds, cells and repeats side by side: joblib, here or on Dask."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from workbench import extras
from workbench.errors import WorkbenchError
from workbench.progress import SILENT, Cancelled, Progress

T = TypeVar("T")

#: No more tasks than this run at once, even with more cores, since each may hold a model in memory.
MOST_AT_ONCE = 6


def run_each(
    function: Callable[..., T],
    tasks: Sequence[tuple[Any, ...]],
    on_result: Callable[[int, T], None],
    scheduler: str | None,
    progress: Progress,
    unit: str = "tasks",
) -> None:
    """Call `function(*task, progress)` for each task, and `on_result(place, result)` as each ends.

    `on_result` runs in the caller's thread. With `scheduler`, the address of a Dask scheduler,
    the function and tasks are sent to its workers. An error or cancellation stops the rest.
    """
    from joblib import Parallel, cpu_count, delayed

    if not tasks:
        return
    meter = _Meter(len(tasks), unit, progress)
    progress.step(0, meter.message)
    with _backend(scheduler):
        calls = (
            delayed(_remotely)(function, place, task)
            if scheduler
            else delayed(meter.run)(function, place, task)
            for place, task in enumerate(tasks)
        )
        jobs = -1 if scheduler else min(cpu_count(), MOST_AT_ONCE)
        results = Parallel(jobs, return_as="generator_unordered", batch_size=1)(calls)
        try:
            for place, result in results:
                on_result(place, result)
                meter.finish(place)
        except BaseException as error:
            meter.stop()
            # joblib drops the waiting tasks, and raises the error again.
            results.throw(error)


def run_all(
    function: Callable[..., T],
    tasks: Sequence[tuple[Any, ...]],
    scheduler: str | None,
    progress: Progress,
    unit: str = "tasks",
) -> list[T]:
    """Call `run_each`, and return the results in the order of the tasks."""
    results: dict[int, T] = {}
    run_each(
        function, tasks, results.__setitem__, scheduler=scheduler, progress=progress, unit=unit
    )
    return [results[place] for place in range(len(tasks))]


class _Meter:
    """Joins the progress of tasks in threads into one, and stops them together."""

    def __init__(self, count: int, unit: str, progress: Progress) -> None:
        self._tasks = Progress(lambda done, _: progress.step(done, self.message)).split(count)
        self._finished = 0
        self._unit = unit
        self._progress = progress
        self._stop = threading.Event()
        self._running = 0
        self._changed = threading.Condition()

    @property
    def message(self) -> str:
        return f"{self._finished} of {len(self._tasks)} {self._unit} done"

    def run(self, function: Callable[..., T], place: int, task: tuple[Any, ...]) -> tuple[int, T]:
        own = _TaskProgress(self._tasks[place].step, self._stop, self._progress)
        with self._changed:
            own.check()
            self._running += 1
        try:
            return place, function(*task, own)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def finish(self, place: int) -> None:
        self._finished += 1
        self._tasks[place].step(1.0)

    def stop(self) -> None:
        """Cancel the running tasks and wait for them, so that none outlives its job."""
        with self._changed:
            self._stop.set()
            self._changed.wait_for(lambda: not self._running)


class _TaskProgress(Progress):
    """A task's progress, which is cancelled with the whole job or when another task fails."""

    def __init__(
        self, report: Callable[[float, str], None], stop: threading.Event, job: Progress
    ) -> None:
        super().__init__(report, stop)
        self._job = job

    def check(self) -> None:
        if self._job.cancelled:
            self.cancel()
        if self.cancelled:
            raise Cancelled


def _remotely(function: Callable[..., T], place: int, task: tuple[Any, ...]) -> tuple[int, T]:
    return place, function(*task, SILENT)


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    from joblib import parallel_config

    if not scheduler:
        # Threads are used, since the kernels release the GIL, and a thread can report and be
        # cancelled.
        with parallel_config("threading"):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise WorkbenchError(f"A scheduler needs Dask. {extras.advice('cluster')}") from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError, TypeError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {scheduler} ({error}).") from None
    with client:
        if not client.nthreads():
            raise WorkbenchError(f"The Dask scheduler at {scheduler} has no workers.")
        with parallel_config("dask", client=client):
            yield
