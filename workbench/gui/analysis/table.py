"""A table that has to share its row with a chart, or to hold whole sentences."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView

from workbench.figures.tables import Table
from workbench.gui.widgets import ResultTable

_PADDING = 21
_WIDEST = 260
_MOST_SPARE = 60
_SCROLL_BAR = 12


class FittedTable(ResultTable):
    """Columns are packed tightly. The column `long`, if given, is cut to fit the view."""

    def __init__(self, name: str = "Table", long: int | None = None) -> None:
        super().__init__(name)
        self._long = long

    def show_table(self, table: Table, help: Sequence[str] = ()) -> None:
        super().show_table(table, help)
        header = self.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for column, title in enumerate(table.headers):
            needed = header.fontMetrics().horizontalAdvance(title) + _PADDING
            header.resizeSection(column, max(needed, min(self.sizeHintForColumn(column), _WIDEST)))
        if self._long is not None:
            header.setSectionResizeMode(self._long, QHeaderView.ResizeMode.Stretch)
        else:
            spare = (self.viewport().width() - header.length() - _SCROLL_BAR) // len(table.headers)
            for column in range(len(table.headers) * (spare > 0)):
                header.resizeSection(column, header.sectionSize(column) + min(spare, _MOST_SPARE))
            header.setStretchLastSection(0 <= spare < _MOST_SPARE)
