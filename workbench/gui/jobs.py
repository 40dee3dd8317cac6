"""Long work runs in background threads, and its results are delivered in the window's thread."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress, TimeLeft

T = TypeVar("T")

_REPORT_INTERVAL = 0.05
#: Each thread's function is held here until the thread has ended. Otherwise the thread could drop
#: the last reference to a Qt object, and Qt crashes later if one is freed in the wrong thread.
_held_work: dict[threading.Thread, Callable[[], None]] = {}


def _release_ended_work() -> None:
    """Let go of what the threads that have ended were holding. Call it in the window's thread."""
    for thread in [thread for thread in _held_work if not thread.is_alive()]:
        del _held_work[thread]


def timer(owner: QObject, then: Callable[[], object], ms: int = 0, once: bool = True) -> QTimer:
    """Make a timer, without starting it."""
    made = QTimer(owner, singleShot=once, interval=ms)
    made.timeout.connect(then)
    return made


def retire(owner: QObject) -> None:
    """Stop an object's timers, which would find the project closed, and have Qt delete it."""
    for each in owner.findChildren(QTimer):
        each.stop()
    owner.deleteLater()


class Job(QObject):
    """A job is one running function. `finished` comes last, however the function ended."""

    progressed = Signal(float, str)
    finished = Signal()

    def __init__(self, jobs: "Jobs", title: str, quiet: bool, light: bool) -> None:
        super().__init__()
        self.title = title
        self.quiet = quiet
        self.light = light
        self.running = True
        self.done = 0.0
        self.message = ""
        #: This reads like "about 4 minutes left", once that can be told.
        self.left = ""
        self._time_left = TimeLeft()
        self._jobs = jobs
        self._reported = 0.0
        self.progress = Progress(self._report)

    def cancel(self) -> None:
        self.progress.cancel()
        self._jobs.changed.emit()

    @property
    def cancelled(self) -> bool:
        return self.progress.cancelled

    def _report(self, done: float, message: str) -> None:
        # A tight loop may report thousands of times a second; the window needs only a few.
        now, message = time.monotonic(), message or self.message
        if now - self._reported > _REPORT_INTERVAL or done >= 1:
            self._reported, self.left = now, self._time_left.at(done)
            self._jobs.post(lambda: self.progressed.emit(done, message))
        self.done, self.message = done, message


class Jobs(QObject):
    """This starts and holds the jobs of one window or project."""

    #: A job began, ended or was asked to stop.
    changed = Signal()
    #: This carries the error of a job that has no `on_error`.
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._threads: dict[Job, threading.Thread] = {}
        self._closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> list[Job]:
        return list(self._threads)

    @property
    def shown(self) -> list[Job]:
        return [job for job in self._threads if not job.quiet]

    def start(
        self,
        title: str,
        function: Callable[[Progress], T],
        on_done: Callable[[T], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        quiet: bool = False,
        light: bool = False,
    ) -> Job:
        """Run `function` in a thread, then call `on_done` or `on_error` in the window's thread.

        Neither is called if it stops on being cancelled. A quiet job is not in the status bar,
        and closing the window cancels it without asking. Automatic training does not wait for a
        light job, such as a download.
        """
        job = Job(self, title, quiet, light)

        def work() -> None:
            ending: tuple[Callable[[Any], object] | None, object]
            try:
                ending = on_done, function(job.progress)
            except Cancelled:
                ending = None, None
            except Exception as error:
                ending = on_error or self.failed.emit, error
            self.post(lambda: self._finish(job, *ending))

        if not self._closed:
            thread = self._threads[job] = threading.Thread(target=work, name=title, daemon=True)
            thread.start()
            _held_work[thread] = work
            self.changed.emit()
        return job

    def post(self, call: Callable[[], object]) -> None:
        """Run `call` in the window's thread, unless the jobs are closed. Any thread may ask."""
        self._posted.emit(call)

    def stop(self) -> None:
        """Cancel everything, start nothing more and deliver nothing more."""
        if not self._closed:
            self._closed = True
            for job in self._threads:
                job.progress.cancel()
                job.deleteLater()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait up to `seconds` for each thread, and say whether all of them have ended."""
        for thread in self._threads.values():
            thread.join(seconds)
        return not any(thread.is_alive() for thread in self._threads.values())

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _finish(self, job: Job, then: Callable[[Any], object] | None, outcome: object) -> None:
        self._threads.pop(job).join()
        job.running = False
        self.changed.emit()
        try:
            if then:
                then(outcome)
        finally:
            job.finished.emit()
            # The job must be deleted through Qt, because its connections hold their callbacks where
            # Python's collector cannot see them.
            job.deleteLater()
            _release_ended_work()


class Latest(QObject):
    """This runs work of which only the latest request matters, one job at a time.

    A request cancels the one before it, whose result is never delivered. With a `delay`, in
    milliseconds, the window repaints first, and a held key starts one job only.
    """

    #: The latest request is over. This carries True if the user stopped it before it delivered.
    ended = Signal(bool)

    def __init__(
        self, parent: QObject, jobs: Jobs, title: str, delay: int | None = None, quiet: bool = True
    ) -> None:
        super().__init__(parent)
        self.title, self.quiet = title, quiet
        #: This is true while a request is waiting or running.
        self.busy = False
        self._jobs, self._delay = jobs, delay
        self._waiting: Callable[[], Job] | None = None
        self._job: Job | None = None
        self._timer = timer(self, self._start)

    def request(
        self,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        def done(result: T) -> None:
            if self._job and not self._job.cancelled:
                on_done(result)

        def failed(error: Exception) -> None:
            if self._job and not self._job.cancelled:
                (on_error or self._jobs.failed.emit)(error)
            elif not isinstance(error, WorkbenchError):
                self._jobs.failed.emit(error)

        self.cancel()
        self.busy = True
        self._waiting = partial(self._jobs.start, self.title, work, done, failed, self.quiet)
        if self._delay is None:
            self._start()
        else:
            self._timer.start(self._delay)

    def cancel(self) -> None:
        """Drop the request; `ended` does not follow."""
        self.busy, self._waiting = False, None
        if self._job:
            self._job.progress.cancel()

    def _start(self) -> None:
        if self._waiting and not self._job and not self._timer.isActive():
            self._job, self._waiting = self._waiting(), None
            self._job.finished.connect(self._finished)

    def _finished(self) -> None:
        job, self._job = self._job, None
        if self._waiting:
            self._start()
        elif job and self.busy:
            self.busy = False
            self.ended.emit(job.cancelled)
