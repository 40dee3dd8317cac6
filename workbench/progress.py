"""The handle through which a long job reports and is cancelled."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from workbench.wording import roughly

Report = Callable[[float, str], None]


class Cancelled(Exception):
    """Raised inside a job, at its next step, once it has been cancelled."""


class Progress:
    """Passes the fraction done and a message to `report`."""

    def __init__(self, report: Report | None = None, stop: threading.Event | None = None) -> None:
        self._report = report
        self._stop = stop or threading.Event()

    def cancel(self) -> None:
        self._stop.set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def step(self, done: float, message: str = "") -> None:
        """Report that `done` (0 to 1) of the job is behind. An empty message keeps the last."""
        self.check()
        if self._report:
            self._report(done, message)

    @contextmanager
    def holding(self, lock: threading.Lock) -> Iterator[None]:
        """Hold a lock. The wait for it can be cancelled."""
        while not lock.acquire(timeout=0.1):
            self.check()
        try:
            yield
        finally:
            lock.release()

    def part(self, start: float, end: float) -> "Progress":
        """Return a handle for the part of this job that runs from `start` to `end`."""
        return Progress(
            lambda done, message: self.step(start + done * (end - start), message), self._stop
        )

    def split(self, count: int) -> "list[Progress]":
        """Return handles for tasks that run side by side, in any threads.

        This handle then reports the mean of their progress.
        """
        shares, lock = [0.0] * count, threading.Lock()

        def report(task: int, done: float, _: str) -> None:
            with lock:
                shares[task] = done
                self.step(sum(shares) / count)

        return [Progress(partial(report, task), self._stop) for task in range(count)]

    def named(self, message: str) -> "Progress":
        """Return a handle that passes on how far the job is, but always under this message."""
        return Progress(lambda done, _: self.step(done, message), self._stop)

    def quiet(self) -> "Progress":
        """Return a handle that is cancelled with this one but reports nothing."""
        return Progress(None, self._stop)


class TimeLeft:
    """Estimates what is left of a long job from its recent pace, since its pace varies."""

    _SILENT_SECONDS = 10
    _RECENT_SECONDS = 120
    #: A step of more than this share is work that was kept from before, and says nothing of pace.
    _JUMP = 0.1

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last = 0.0
        self._marks: deque[tuple[float, float]] = deque()

    def at(self, done: float) -> str:
        """Return words such as "about 4 minutes left", or "" until it is possible to tell."""
        now, marks = self._clock(), self._marks
        if done - self._last > self._JUMP:
            marks.clear()
        self._last = done
        if done > 0 and (not marks or now - marks[-1][0] >= 1):
            marks.append((now, done))
        while len(marks) > 2 and now - marks[1][0] > self._RECENT_SECONDS:
            marks.popleft()
        then, before = marks[0] if marks else (now, done)
        if now - then < self._SILENT_SECONDS or not before < done < 1:
            return ""
        return f"{roughly((1 - done) * (now - then) / (done - before))} left"


#: This handle is for work that nobody watches. It is shared, so it must never be cancelled.
SILENT = Progress()
