"""Work for the editor of which only the latest request matters."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer

from workbench.gui.jobs import Job, Jobs
from workbench.progress import Progress

T = TypeVar("T")


class Latest(QObject):
    """Waits a moment, so that the tree is repainted first and a held key starts one job only."""

    def __init__(self, parent: QObject, jobs: Jobs, title: str, delay: int) -> None:
        super().__init__(parent)
        self._jobs, self._title = jobs, title
        self._wanted: tuple[Callable[[Progress], Any], Callable[[Any], object]] | None = None
        self._job: Job | None = None
        self._timer = QTimer(self, singleShot=True, interval=delay)
        self._timer.timeout.connect(self._start)

    @property
    def busy(self) -> bool:
        return bool(self._wanted or self._job)

    def request(self, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        self.cancel()
        self._wanted = work, then
        self._timer.start()

    def cancel(self) -> None:
        self._wanted = None
        if self._job:
            self._job.progress.cancel()

    def _start(self) -> None:
        if self._job or not self._wanted:
            return
        (work, then), self._wanted = self._wanted, None
        job: Job = self._jobs.start(
            self._title, work, lambda result: job.cancelled or then(result), quiet=True
        )
        self._job = job
        job.finished.connect(self._finished)

    def _finished(self) -> None:
        self._job = None
        if not self._timer.isActive():
            self._start()
