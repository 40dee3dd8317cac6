"""The handle through which a long job reports and is cancelled."""

import threading
import time
from collections import deque
from collections.abc import Callable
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

    def part(self, start: float, end: float) -> "Progress":
        """A handle for a stage that covers `start` to `end` of this job."""
        return Progress(
            lambda done, message: self.step(start + done * (end - start), message), self._stop
        )

    def split(self, count: int) -> "list[Progress]":
        """Handles for tasks that run side by side, in any threads. This one reports their mean."""
        shares, lock = [0.0] * count, threading.Lock()

        def report(task: int, done: float, _: str) -> None:
            with lock:
                shares[task] = done
                self.step(sum(shares) / count)

        return [Progress(partial(report, task), self._stop) for task in range(count)]

    def named(self, message: str) -> "Progress":
        """A handle whose stages report how far they are, but always under this message."""
        return Progress(lambda done, _: self.step(done, message), self._stop)

    def quiet(self) -> "Progress":
        """A handle that is cancelled with this one but reports nothing."""
        return Progress(None, self._stop)


class TimeLeft:
    """Estimates what is left of a long job from its recent pace, since stages differ in theirs."""

    _SILENT_SECONDS = 10
    _RECENT_SECONDS = 120

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._marks: deque[tuple[float, float]] = deque()

    def at(self, done: float) -> str:
        """Such as "about 4 minutes left". Empty until the job has run long enough to tell."""
        now, marks = self._clock(), self._marks
        if done > 0 and (not marks or now - marks[-1][0] >= 1):
            marks.append((now, done))
        while len(marks) > 2 and now - marks[1][0] > self._RECENT_SECONDS:
            marks.popleft()
        then, before = marks[0] if marks else (now, done)
        if now - then < self._SILENT_SECONDS or not before < done < 1:
            return ""
        return f"{roughly((1 - done) * (now - then) / (done - before))} left"


#: For work that nobody watches. It is shared, so it must never be cancelled.
SILENT = Progress()
