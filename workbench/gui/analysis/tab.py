"""The tabs of the Analysis panel compute in the background, and only while they are seen."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox

from workbench.errors import WorkbenchError
from workbench.gui.jobs import Latest, timer
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import EmptyState, column_in, named, stacked
from workbench.progress import Progress

T = TypeVar("T")


class AnalysisTab(Panel):
    """Add controls to `column` above `pages`, and contents to `pages` beside `empty`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.empty = EmptyState("", icon="analysis")
        self.pages = stacked(self.empty)
        self.column = column_in(self, self.pages, spacing=SPACING, grow=self.pages)
        self._stale = True
        self.work = Latest(self, session.jobs, "")
        self.work.ended.connect(self._ended)
        self._soon = timer(self, self._catch_up)

    def refresh(self) -> None:
        """Bring the contents into step with the project."""

    def invalidate(self, *_: object) -> None:
        self._stale = True
        self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._soon.start()

    def _catch_up(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()

    def say(
        self, title: str, text: str = "", action: str = "", run: Callable[[], object] | None = None
    ) -> None:
        self.empty.say(title, text, action, run)
        self.pages.setCurrentWidget(self.empty)

    def compute(
        self,
        title: str,
        work: Callable[[Progress], T],
        show: Callable[[T], object],
        quiet: bool = True,
    ) -> None:
        """Run `work` in place of any earlier work. A refusal is shown where the result would be."""
        self.work.title, self.work.quiet = title, quiet
        self.work.request(work, show, self._failed)

    def _failed(self, error: Exception) -> None:
        self.say("This cannot be shown", str(error)[:600], "Try again", self.invalidate)
        if not isinstance(error, WorkbenchError):
            self.session.show_error(error)

    def _ended(self, stopped: bool) -> None:
        if stopped:
            self.say("Stopped", "", "Try again", self.invalidate)


def choice(name: str, items: Iterable[tuple[str, Any]] = (), letters: int = 14) -> QComboBox:
    """Make a drop-down list whose width does not follow its longest item."""
    box = named(QComboBox(minimumContentsLength=letters, maxVisibleItems=20), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    fill(box, items)
    return box


def fill(box: QComboBox, items: Iterable[tuple[str, Any]], wanted: Any = None) -> None:
    """Replace the items without a signal, and choose `wanted` or else what was chosen before."""
    wanted = box.currentData() if wanted is None else wanted
    listed = list(items)
    with QSignalBlocker(box):
        box.clear()
        for text, data in listed:
            box.addItem(text, data)
        box.setCurrentIndex(next((n for n, item in enumerate(listed) if item[1] == wanted), 0))
    box.view().setMinimumWidth(min(box.view().sizeHintForColumn(0) + 30, 600))
