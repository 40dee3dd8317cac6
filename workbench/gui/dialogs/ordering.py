"""The dialogs that download treebanks share their list, their consent and their progress."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import JobDialog
from workbench.gui.jobs import Job, Jobs
from workbench.gui.widgets import ProgressBar, column_in, label
from workbench.gui.widgets.basics import choose
from workbench.gui.widgets.treebanks import TreebankList
from workbench.learning.catalogue.order import Delivery, Order
from workbench.progress import Progress

T = TypeVar("T")

_DOWNLOAD = "Download"
_FAULT_LINES = 6


class OrderDialog(JobDialog):
    """Lay out `treebanks` and anything else to be filled in within `fields`."""

    def __init__(self, parent: QWidget, jobs: Jobs, title: str, verb: str, rows: int) -> None:
        super().__init__(parent, title, verb, width=900)
        self._jobs = jobs
        self._downloading: Job | None = None
        self.fields = QWidget()
        self.treebanks = TreebankList(rows)
        self.fault, self.doing = label(role="danger", wrap=True), label(role="muted")
        self.bar, self._meter = ProgressBar(), QWidget()
        column_in(self._meter, self.doing, self.bar, spacing=4)
        self.body.add(self.fields, None, self.fault, self._meter)
        self.fault.hide()
        self._meter.hide()

    def done(self, result: int) -> None:
        self._abandon_download()
        super().done(result)

    def _agreed(self, order: Order, *refusals: str) -> Order | None:
        """Ask before anything is downloaded. Return as much as she agrees to, or None to stop."""
        if not (consent := order.consent()):
            return order
        answer = choose(self, "Download from the internet?", consent, _DOWNLOAD, *refusals)
        if answer is None:
            return None
        return order if answer == _DOWNLOAD else order.without_downloads()

    def _download(self, order: Order, then: Callable[[Delivery], object]) -> None:
        def delivered(delivery: Delivery) -> None:
            if not job.cancelled:
                then(delivery)

        job = self._downloading = self._run("Downloading", order.download_treebanks, delivered)

    def _abandon_download(self) -> None:
        """Stop it without waiting, since a host that has gone silent can hold it for a while."""
        if self._job and self._job is self._downloading:
            self._job.progress.cancel()
            self._job = None

    def _run(self, title: str, work: Callable[[Progress], T], then: Callable[[T], object]) -> Job:
        self.fault.hide()
        self._job = self._jobs.start(title, work, then, self._failed)
        self._job.progressed.connect(self._show_progress)
        self._job.finished.connect(self._show_busy)
        self._show_progress(0, title)
        self._show_busy()
        return self._job

    def _show_busy(self) -> None:
        busy = bool(self._job and self._job.running)
        self.go.setEnabled(not busy)
        self.fields.setEnabled(not busy)
        self._meter.setVisible(busy)

    def _show_progress(self, done: float, message: str) -> None:
        self.bar.show_fraction(done)
        left = self._job.left if self._job else ""
        self.doing.setText(f"{message} · {left}" if left else message)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, WorkbenchError):
            self._show_fault(str(error))
        else:
            self._jobs.failed.emit(error)

    def _show_fault(self, text: str) -> None:
        self.fault.setText("\n".join(text.splitlines()[:_FAULT_LINES]))
        self.fault.show()
