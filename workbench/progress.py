"""The handle through which a long job reports and is cancelled."""

import threading
from collections.abc import Callable
from functools import partial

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


#: For work that nobody watches. It is shared, so it must never be cancelled.
SILENT = Progress()
