"""The status bar shows messages, and the progress of the running jobs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStatusBar, QToolButton, QWidget

from workbench.gui import theme
from workbench.gui.jobs import Job, Jobs, timer
from workbench.gui.widgets import ProgressBar, action, label, row, tool_button
from workbench.wording import counted

_MESSAGE_MS = 8000
_COMPILING_MS = 6000
_POLL_MS = 100
_SHOWN = 2
_TEXT_WIDTH = 340


class JobMeter(QWidget):
    """A meter shows one job's name, its progress and a Cancel button."""

    def __init__(self) -> None:
        super().__init__()
        self._job: Job | None = None
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.text = label(role="muted")
        self.bar = ProgressBar()
        self.bar.setFixedWidth(110)
        self.cancel = action(self, "Cancel", self._cancel, icon="close")
        self.setLayout(row(self.text, self.bar, tool_button(self.cancel)))

    def follow(self, job: Job | None) -> None:
        self._job = job
        self.setVisible(job is not None)
        if job:
            detail = "stopping…" if job.cancelled else job.message
            repeats = detail.split()[:1] == job.title.split()[:1]
            text = detail if repeats else ": ".join(filter(None, (job.title, detail)))
            elide = Qt.TextElideMode.ElideRight
            left = f" · {job.left}" if job.left and not job.cancelled else ""
            self.text.setText(self.fontMetrics().elidedText(text, elide, _TEXT_WIDTH) + left)
            self.bar.setMaximum(ProgressBar.STEPS if job.done else 0)
            self.bar.show_fraction(job.done)
            self.cancel.setEnabled(not job.cancelled)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.setContentsMargins(6, 0, 6, 0)
        self._watched: list[Jobs] = []
        #: This job loads the default parser's kernels at the start.
        self.warming: Job | None = None
        self.meters = [JobMeter() for _ in range(_SHOWN)]
        self.more = label(role="muted")
        self.compiling = label("Compiling the parsers (only the first time)…", "warning")
        self.waiting = QToolButton()
        self.waiting.setIcon(theme.icon("iterations", "accent"))
        self.waiting.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.conflicts = QToolButton()
        self.conflicts.setIcon(theme.icon("warning", "warning"))
        self.conflicts.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.offers = QToolButton()
        self.offers.setIcon(theme.icon("language", "accent"))
        self.offers.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for widget in (
            self.offers,
            self.conflicts,
            self.waiting,
            self.compiling,
            *self.meters,
            self.more,
        ):
            self.addPermanentWidget(widget)
            widget.hide()
        self._compiled = timer(self, self._end_compiling, ms=_COMPILING_MS)
        self._poll = timer(self, self._refresh, ms=_POLL_MS, once=False)

    def say(self, text: str) -> None:
        self.showMessage(text, _MESSAGE_MS)

    def show_waiting(self, sentences: int) -> None:
        self.waiting.setText(f"A run is waiting for {counted(sentences)}")
        self.waiting.setVisible(sentences > 0)

    def show_conflicts(self, number: int) -> None:
        self.conflicts.setText(f"Settle {counted(number, 'conflict')}")
        self.conflicts.setVisible(number > 0)

    def show_offers(self, number: int) -> None:
        self.offers.setText(f"Answer {counted(number, 'offer')}")
        self.offers.setVisible(number > 0)

    def show_compiling(self) -> None:
        """Show the notice, until kernels have stopped asking for it."""
        self.compiling.show()
        self._compiled.start()

    def _end_compiling(self) -> None:
        # One large kernel can take longer than the notice lasts.
        if self.warming and self.warming.running:
            self._compiled.start()
        else:
            self.compiling.hide()

    def watch(self, *watched: Jobs) -> None:
        for jobs in set(watched) - set(self._watched):
            jobs.changed.connect(self._wake)
        self._watched = list(watched)
        self._refresh()

    def _wake(self) -> None:
        # The first refresh comes a moment later, so that a quick job does not flicker.
        if not self._poll.isActive():
            self._poll.start()

    def _refresh(self) -> None:
        shown = [job for jobs in self._watched for job in jobs.shown]
        for place, meter in enumerate(self.meters):
            meter.follow(shown[place] if place < len(shown) else None)
        self.more.setText(f"and {len(shown) - _SHOWN} more")
        self.more.setVisible(len(shown) > _SHOWN)
        if not shown:
            self._poll.stop()
