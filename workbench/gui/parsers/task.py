"""A task bar runs one job at a time, and meanwhile shows its progress and a Cancel button."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from workbench.gui.jobs import Job
from workbench.gui.session import Session
from workbench.gui.widgets import ProgressBar, button, label, lines, row
from workbench.progress import Progress

T = TypeVar("T")


class TaskBar(QWidget):
    #: A job began or ended.
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.job: Job | None = None
        self._starter: QWidget | None = None
        self._message = label(role="muted")
        self._message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = ProgressBar()
        self.cancel_button = button("Cancel", self._cancel)
        self.left = label(role="hint")
        meter = lines(self._message, self._bar, self.left, spacing=3)
        self.setLayout(row(meter, self.cancel_button, grow=meter))
        self.hide()

    def start(
        self, title: str, work: Callable[[Progress], T], on_done: Callable[[T], object]
    ) -> None:
        """Start a job, unless one is running. `on_done` may start the next."""
        if self.job and self.job.running:
            return
        job = self.job = self._session.jobs.start(title, work, on_done)
        job.progressed.connect(self._progressed)
        job.finished.connect(lambda: self._finished(job))
        self._progressed(0, title)
        self.show()
        # The button that began the job is about to be disabled, and would drop the focus.
        self._starter = self.window().focusWidget()
        self.cancel_button.setFocus()
        self.changed.emit()

    def _progressed(self, done: float, message: str) -> None:
        self._bar.show_fraction(done)
        self.left.setText(self.job.left.capitalize() if self.job else "")
        self.left.setVisible(bool(self.left.text()))
        if message and not (self.job and self.job.cancelled):
            self._message.setText(message)

    def _cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self._message.setText("Stopping…")

    def _finished(self, job: Job) -> None:
        if job is not self.job:
            return
        self.job = None
        self.changed.emit()
        if self._starter and isValid(self._starter) and self.cancel_button.hasFocus():
            self._starter.setFocus()
        self.hide()
