"""A table of results is read-only. It sorts by any column, copies, and saves as CSV or LaTeX."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.figures.tables import Table, cell_text
from workbench.gui.preferences import text_font
from workbench.gui.session import Session
from workbench.gui.widgets.basics import action, tooltip
from workbench.gui.widgets.pickers import pick_output
from workbench.treebank.text.direction import is_rtl, isolate
from workbench.treebank.text.tokens import HASHTAG_SIGNS, MENTION_SIGNS

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

# The roles are looked up once, since a view asks for seven of them for every cell that it paints.
DISPLAY = Qt.ItemDataRole.DisplayRole
ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
TOOLTIP = Qt.ItemDataRole.ToolTipRole
_FONT = Qt.ItemDataRole.FontRole

_NARROWEST, _WIDEST = 180, 260
_HEADER_PADDING = 21
_MOST_SPARE = 40
_MENTION = re.compile(f"[{MENTION_SIGNS}{HASHTAG_SIGNS}][A-Za-z0-9_]+")
_FROM_THE_RIGHT = "\u2067"


def sentence_cell(text: str) -> str:
    """Prepare a sentence for a table, which then shows it from the side at which it starts."""
    if not is_rtl(text):
        return text
    # Left alone, a right-to-left line shows "@name" as "name@".
    return _FROM_THE_RIGHT + _MENTION.sub(lambda found: isolate(found[0]), text) + "\u2069"


class RowView(QTableView):
    """Tables whose rows are chosen whole share this look."""

    #: The user pressed Enter or double-clicked. This carries the number of the row.
    row_activated = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.doubleClicked.connect(self._activate)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._activate(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _activate(self, index: QModelIndex) -> None:
        self.row_activated.emit(index.row())


class RowModel(QAbstractTableModel):
    """The columns of this model are named by `headers`."""

    headers: Sequence[str] = ()

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        is_title = role == DISPLAY and orientation == Qt.Orientation.Horizontal
        return self.headers[section] if is_title else None


class _Results(RowModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table([], [])
        # At the interface's size, Urdu's dots run together.
        self._larger = text_font("", 1.2 * QGuiApplication.font().pointSizeF())
        self.order: list[int] = []
        self.numeric: list[bool] = []
        self.help: Sequence[str] = ()

    def show(self, table: Table, help: Sequence[str]) -> None:
        self.beginResetModel()
        self.table, self.numeric, self.help = table, table.numeric, help
        self.headers = table.headers
        self.order = list(range(len(table.rows)))
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.order)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role in (DISPLAY, TOOLTIP):
            text = cell_text(self.table.rows[self.order[index.row()]][index.column()])
            if role == DISPLAY:
                return text
            return tooltip(text) if len(text) > 12 else None
        if role == _FONT:
            cell = self.table.rows[self.order[index.row()]][index.column()]
            return self._larger if isinstance(cell, str) and is_rtl(cell[:200]) else None
        return self._side(index.row(), index.column()) if role == ALIGNMENT else None

    def _side(self, row: int, column: int) -> Qt.AlignmentFlag:
        cell = self.table.rows[self.order[row]][column] if self.order else None
        return RIGHT if self.numeric[column] or str(cell).startswith(_FROM_THE_RIGHT) else LEFT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT and orientation == Qt.Orientation.Horizontal:
            return self._side(0, section)
        if role == TOOLTIP and self.help:
            return tooltip(self.help[section])
        return super().headerData(section, orientation, role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        def key(place: int) -> tuple[int, Any]:
            cell = self.table.rows[place][column]
            # Empty cells come first, then numbers, and then text.
            if cell is None:
                return 0, 0
            if isinstance(cell, str):
                return 2, cell.casefold()
            return 1, cell

        self.beginResetModel()
        self.order.sort()
        if 0 <= column < len(self.numeric):
            self.order.sort(key=key, reverse=order == Qt.SortOrder.DescendingOrder)
        self.endResetModel()


class ResultTable(RowView):
    """Row numbers, in and out, are places in the `Table` as given, however it is sorted."""

    row_selected = Signal(int)

    def __init__(self, name: str = "Table", stretch: int = 0) -> None:
        """The column `stretch` takes the spare width, or is cut short to fit."""
        super().__init__(name)
        self._results = _Results()
        self._stretch = stretch
        self._needed: list[int] = []
        self.setModel(self._results)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self._selected)
        copy = action(self, "Copy table", self.copy, QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.save_action = action(self, "Save table as…", self.save_as, icon="export")
        self.addActions([copy, self.save_action])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def show_table(self, table: Table, help: Sequence[str] = ()) -> None:
        """`help` explains each column, in its header's tooltip."""
        header = self.horizontalHeader()
        self._results.show(table, help)
        self._results.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self._needed = [
            max(
                header.fontMetrics().horizontalAdvance(title) + _HEADER_PADDING,
                header.minimumSectionSize(),
                self.sizeHintForColumn(column),
            )
            for column, title in enumerate(table.headers)
        ]
        self._spread()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        """Every column gets some of the spare width; all of it, if `stretch` holds numbers."""
        stretch = self._stretch
        if stretch >= len(self._needed):
            return
        widths = [w if n == stretch else min(w, _WIDEST) for n, w in enumerate(self._needed)]
        spare = self.viewport().width() - sum(widths)
        share = max(spare, 0) // len(widths)
        share = share if self._results.numeric[stretch] else min(share, _MOST_SPARE)
        least = min(widths[stretch], _NARROWEST)
        widths = [width + share for width in widths]
        widths[stretch] = max(widths[stretch] + spare - share * len(widths), least)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)

    @property
    def table(self) -> Table:
        """This is the table in the order shown."""
        given = self._results.table
        return Table(given.headers, [given.rows[place] for place in self._results.order])

    @property
    def selected_row(self) -> int | None:
        rows = self.selectionModel().selectedRows()
        return self._results.order[rows[0].row()] if rows else None

    def select(self, row: int) -> None:
        self.selectRow(self._results.order.index(row))

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self._outgoing().to_csv())

    def save_as(self) -> None:
        filters = "CSV (*.csv);;LaTeX (*.tex)"
        if path := pick_output(self, "Save table", f"{self.accessibleName()}.csv", filters):
            self._outgoing().save(path)

    def _outgoing(self) -> Table:
        session = Session.around(self)
        return self.table.hidden(session.stand_ins() if session else None)

    def _selected(self) -> None:
        if self.selected_row is not None:
            self.row_selected.emit(self.selected_row)

    def _activate(self, index: QModelIndex) -> None:
        self.row_activated.emit(self._results.order[index.row()])
