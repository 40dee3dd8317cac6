"""The start page offers the ways into a project."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QGridLayout,
    QHeaderView,
    QPushButton,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from workbench.gui import theme
from workbench.gui.widgets import label, lines, plain_list, row
from workbench.gui.widgets.basics import Picture


class Tile(QPushButton):
    def __init__(self, icon: str, title: str, text: str, run: Callable[[], object]) -> None:
        super().__init__(autoDefault=True)
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.setProperty("role", "tile")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        words = lines(None, label(title, "heading"), label(text, "muted"), None, spacing=1)
        layout = row(Picture(theme.icon(icon, "accent"), 26), words, grow=words, spacing=14)
        layout.setContentsMargins(16, 0, 12, 0)
        self.setLayout(layout)
        self.clicked.connect(lambda: run())


class StartPage(QWidget):
    recent_chosen = Signal(Path)

    def __init__(self, tiles: Sequence[Tile]) -> None:
        super().__init__()
        self.tiles = tiles
        self._paths: Sequence[Path] = ()
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, tile in enumerate(tiles):
            is_alone = place == len(tiles) - 1 and place % 2 == 0
            line, column_number = divmod(place, 2)
            columns_spanned = 2 if is_alone else 1
            grid.addWidget(tile, line, column_number, 1, columns_spanned)
        self.recent = plain_list("Recent projects", 2)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.recent.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.clicked.connect(self._open)
        self.recent.activated.connect(self._open)
        self._recent_heading = label("Recent", "heading")

        motto = label("Grow raw text into a dependency treebank.", "muted")
        names = lines(label("Treebank Workbench", "display"), motto, spacing=0)
        banner = row(Picture(theme.icon("workbench"), 56), names, grow=names, spacing=16)
        middle = QWidget(maximumWidth=780)
        column = QVBoxLayout(middle)
        column.addStretch(2)
        column.addLayout(banner)
        column.addSpacing(22)
        column.addLayout(grid)
        column.addSpacing(16)
        column.addWidget(self._recent_heading)
        column.addWidget(self.recent)
        column.addStretch(3)
        self.setLayout(row(None, middle, None, grow=middle))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self.recent.clear()
        for path in paths:
            item = QTreeWidgetItem(self.recent, [path.name, str(path.parent)])
            item.setIcon(0, theme.icon("file"))
            item.setForeground(1, self.palette().placeholderText())
        self.recent.setMaximumHeight(max(0, self.recent.sizeHintForRow(0)) * len(paths) + 8)
        self.recent.setVisible(bool(paths))
        self._recent_heading.setVisible(bool(paths))

    def _open(self) -> None:
        self.recent_chosen.emit(self._paths[self.recent.currentIndex().row()])
