"""A sheet is shown as a chart beside a table. A click on either opens its sentences."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QListWidgetItem,
    QSplitter,
    QTableView,
    QWidget,
)

from workbench.analysis.sheets.sheet import Matrix, Sheet
from workbench.gui.session import Session
from workbench.gui.widgets import Card, ChartView, ResultTable, label, row, tool_button

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NAME = Qt.ItemDataRole.UserRole


class ViewList(QListWidget):
    """This lists the views on offer, under their headings."""

    def __init__(self, sections: Mapping[str, Mapping[str, str]]) -> None:
        super().__init__()
        self.setAccessibleName("Views")
        self.setFixedWidth(186)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for heading, views in sections.items():
            self.addItem(title := QListWidgetItem())
            self.setItemWidget(title, label(f"  {heading}", "muted"))
            title.setFlags(Qt.ItemFlag.NoItemFlags)
            for name, text in views.items():
                self.addItem(item := QListWidgetItem(f"  {text}"))
                item.setData(_NAME, name)
        for place in range(self.count()):
            self.item(place).setSizeHint(QSize(0, self.fontMetrics().height() + 8))
        self.setCurrentRow(1)

    @property
    def view(self) -> str:
        return str(self.currentItem().data(_NAME))

    def choose(self, name: str) -> None:
        self.setCurrentRow([self.item(n).data(_NAME) for n in range(self.count())].index(name))


class _CellTable(ResultTable):
    """Each cell is a link, so one click activates it."""

    def __init__(self) -> None:
        super().__init__()
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._activate)


class SheetView(Card):
    #: This carries the words behind the bar or the cell that was clicked.
    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sheet: Sheet[Any] | None = None
        self.heading = label(role="heading")
        self.note = label(role="muted", wrap=True)
        self.chart = ChartView(session)
        self.chart.setCursor(Qt.CursorShape.PointingHandCursor)
        self.chart.clicked.connect(self._chart_clicked)
        self.table = _CellTable()
        self.table.row_activated.connect(
            lambda place: self._open(place, self.table.currentIndex().column())
        )
        parts = QSplitter(childrenCollapsible=False)
        for part in (self.chart, self.table):
            parts.addWidget(part)
        parts.setSizes([4600, 5400])
        saves: list[QWidget] = [
            tool_button(part.save_action, text=True) for part in (self.chart, self.table)
        ]
        self._hint = label(role="hint")
        self.as_table = QCheckBox("As a table")
        self.as_table.toggled.connect(self._show_parts)
        top = row(self.heading, None, self._hint, self.as_table, *saves)
        self.body.add(top, self.note, parts, grow=parts)

    def show_sheet(self, sheet: Sheet[Any]) -> None:
        if not self.sheet or self.sheet.title != sheet.title:
            self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.sheet = sheet
        self.heading.setText(sheet.title)
        self.note.setText(sheet.note)
        for part in (self.chart, self.table):
            part.setAccessibleName(sheet.title)
        self._show_parts()
        # Until the new chart is drawn, a click on the old one would open the wrong words.
        self.chart.show_chart(None)
        if sheet.chart:
            self.chart.show_chart(sheet.chart.draw, partial(self._draw_to_save, sheet))
        self.table.show_table(sheet.table)

    def _draw_to_save(self, sheet: Sheet[Any], dark: bool) -> "Figure":
        chart = sheet.hidden(self._session.stand_ins()).chart
        assert chart
        return chart.draw(dark)

    def _show_parts(self) -> None:
        """A matrix says all that its table does, so the two take turns at the whole width."""
        chart = self.sheet.chart if self.sheet else None
        is_matrix, as_table = isinstance(chart, Matrix), self.as_table.isChecked()
        self.as_table.setVisible(is_matrix)
        self.chart.setVisible(chart is not None and not (is_matrix and as_table))
        self.table.setVisible(not is_matrix or as_table)
        bars = "a bar or " if chart and not is_matrix else ""
        self._hint.setText(f"Click {bars}a cell to see its sentences.")

    def _chart_clicked(self, x: float, y: float) -> None:
        if self.sheet and self.sheet.chart and (place := self.sheet.chart.place_at(x, y)):
            self._open(*place)

    def _open(self, place: int, column: int) -> None:
        if self.sheet:
            self.chosen.emit(self.sheet.select(place, column))
