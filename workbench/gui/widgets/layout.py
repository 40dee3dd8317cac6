"""These functions put widgets side by side, or one above another."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLayout, QSplitter, QStackedWidget, QVBoxLayout, QWidget

Part = QWidget | QLayout | None


def _fill(layout: QHBoxLayout | QVBoxLayout, parts: tuple[Part, ...], grow: Part) -> None:
    """None is a gap that stretches, and `grow` takes the spare room."""
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))


def row(*parts: Part, grow: Part = None, spacing: int = 8) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    _fill(layout, parts, grow)
    return layout


class ColumnLayout(QVBoxLayout):
    def add(self, *parts: Part, grow: Part = None) -> None:
        _fill(self, parts, grow)


def lines(*parts: Part, spacing: int) -> ColumnLayout:
    """Make a column to put inside another layout."""
    layout = ColumnLayout()
    layout.setSpacing(spacing)
    layout.add(*parts)
    return layout


def column_in(
    parent: QWidget,
    *parts: QWidget | QLayout,
    grow: QWidget | None = None,
    spacing: int = -1,
    margins: tuple[int, int] = (0, 0),
) -> ColumnLayout:
    """Fill `parent` from the top. `margins` are those at the sides, and above and below."""
    layout = ColumnLayout(parent)
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(spacing)
    layout.add(*parts, grow=grow)
    return layout


def split_vertically(
    top: QWidget, bottom: QWidget, sizes: list[int], *, collapsible: bool = False
) -> QSplitter:
    """With `collapsible`, the user can drag `bottom` out of sight."""
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=collapsible)
    splitter.addWidget(top)
    splitter.addWidget(bottom)
    splitter.setCollapsible(0, False)
    splitter.setSizes(sizes)
    return splitter


def stacked(*pages: QWidget) -> QStackedWidget:
    """Make a stack that shows one page at a time, beginning with the first."""
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack
