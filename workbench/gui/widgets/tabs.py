"""A panel's title and tabs on one line, over their pages."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QVBoxLayout, QWidget

from workbench.gui.widgets.basics import label, row

_LINE_HEIGHT = 34


class TitledTabs(QWidget):
    """Used like a QTabWidget. `extras` stand at the far end of the line."""

    currentChanged = Signal(int)

    def __init__(self, title: str, *extras: QWidget) -> None:
        super().__init__()
        self.bar = QTabBar(expanding=False)
        self.bar.setAccessibleName(f"{title} views")
        self._pages = QStackedWidget()
        heading = label(title, "title")
        heading.setMinimumHeight(_LINE_HEIGHT)
        line = row(heading, self.bar, None, *extras)
        line.insertSpacing(1, 16)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addLayout(line)
        layout.addWidget(self._pages, 1)
        self.bar.currentChanged.connect(self._turn)

    def addTab(self, page: QWidget, name: str) -> None:
        self._pages.addWidget(page)
        self.bar.addTab(name)

    def currentWidget(self) -> QWidget | None:
        return self._pages.currentWidget()

    def setCurrentWidget(self, page: QWidget) -> None:
        self.bar.setCurrentIndex(self._pages.indexOf(page))

    def _turn(self, place: int) -> None:
        self._pages.setCurrentIndex(place)
        self.currentChanged.emit(place)
