"""Putting widgets side by side, or one above another."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLayout, QSplitter, QStackedWidget, QVBoxLayout, QWidget


def row(*widgets: QWidget | None, grow: QWidget | None = None) -> QHBoxLayout:
    """Widgets side by side; None is a gap that stretches. `grow` takes the spare width."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget, int(widget is grow))
    return layout


class Column(QVBoxLayout):
    def add(self, *parts: QWidget | QLayout, grow: QWidget | None = None) -> None:
        """`grow` takes the spare height."""
        for part in parts:
            if isinstance(part, QLayout):
                self.addLayout(part)
            else:
                self.addWidget(part, int(part is grow))


def column_in(
    parent: QWidget,
    *parts: QWidget | QLayout,
    grow: QWidget | None = None,
    spacing: int = -1,
    margins: tuple[int, int] = (0, 0),
) -> Column:
    """Fill `parent` from the top. `margins` are those at the sides, and above and below."""
    layout = Column(parent)
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(spacing)
    layout.add(*parts, grow=grow)
    return layout


def split_vertically(
    top: QWidget, bottom: QWidget, sizes: list[int], collapsible: bool = False
) -> QSplitter:
    """With `collapsible`, the user can drag `bottom` out of sight."""
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=collapsible)
    splitter.addWidget(top)
    splitter.addWidget(bottom)
    splitter.setCollapsible(0, False)
    splitter.setSizes(sizes)
    return splitter


def stacked(*pages: QWidget) -> QStackedWidget:
    """One page at a time, beginning with the first."""
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack
