"""A panel's title and tabs on one line, over their pages."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from workbench.gui.widgets.basics import label, named
from workbench.gui.widgets.layout import column_in, row

_LINE_HEIGHT = 34


class TitledTabs(QWidget):
    """Used like a QTabWidget. `extras` stand at the far end of the line."""

    currentChanged = Signal(int)

    def __init__(self, title: str, *extras: QWidget) -> None:
        super().__init__()
        self.bar = named(QTabBar(expanding=False), f"{title} views")
        self._pages = QStackedWidget()
        heading = label(title, "title")
        heading.setMinimumHeight(_LINE_HEIGHT)
        line = row(heading, self.bar, None, *extras)
        line.insertSpacing(1, 16)
        column_in(self, line, self._pages, grow=self._pages, spacing=10)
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
