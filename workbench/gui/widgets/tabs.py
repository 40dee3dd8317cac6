"""A panel's title and tabs stand on one line, over their pages."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from workbench.gui.widgets.basics import label, named
from workbench.gui.widgets.layout import column_in, row

W = TypeVar("W", bound=QWidget)

_LINE_HEIGHT = 34


class TitledTabs(QWidget):
    """This is used like a QTabWidget. `extras` stand at the far end of the line."""

    currentChanged = Signal(int)

    def __init__(self, title: str, *extras: QWidget) -> None:
        super().__init__()
        self.bar = named(QTabBar(expanding=False), f"{title} views")
        self._pages = QStackedWidget()
        self._builders: list[Callable[[], QWidget]] = []
        self._places: dict[QWidget, int] = {}
        heading = label(title, "title")
        heading.setMinimumHeight(_LINE_HEIGHT)
        line = row(heading, self.bar, None, *extras)
        line.insertSpacing(1, 16)
        column_in(self, line, self._pages, grow=self._pages, spacing=10)
        self.bar.currentChanged.connect(self._turn)

    def addTab(self, page: QWidget, name: str) -> None:
        self.add_later(lambda: page, name)()

    def add_later(self, make: Callable[[], W], name: str) -> Callable[[], W]:
        """Add a tab that is built when first shown, or when the returned function is called."""
        place = len(self._builders)

        @cache
        def build() -> W:
            page = make()
            self._places[page] = place
            self._pages.addWidget(page)
            return page

        self._builders.append(build)
        self.bar.addTab(name)
        return build

    def currentWidget(self) -> QWidget | None:
        return self._pages.currentWidget()

    def setCurrentWidget(self, page: QWidget) -> None:
        self.bar.setCurrentIndex(self._places[page])

    def _turn(self, place: int) -> None:
        self._pages.setCurrentWidget(self._builders[place]())
        self.currentChanged.emit(place)
