"""This is the frame of the tabs that work through a list of words, each shown in its tree."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.figures.tables import Table
from workbench.gui.analysis.tab import AnalysisTab
from workbench.gui.panel import SPACING
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable, column_in, label, row, split_vertically, tool_button
from workbench.gui.widgets.tree.preview import TreePreview


class ReviewTab(AnalysisTab):
    def __init__(self, session: Session, name: str, widest_column: int, legend: str) -> None:
        """`name` names the list, and `legend` explains the tree under it."""
        super().__init__(session)
        self._name = name
        #: This holds the sentence id and the word of each row.
        self._places: list[tuple[int, int]] = []
        self.table = ResultTable(name, stretch=widest_column)
        self.tree = TreePreview(session)
        self.card = self.tree.in_card()
        self.table.row_selected.connect(self.show_row)
        self.table.row_activated.connect(lambda _: self.edit())
        self.tree.activated.connect(self.edit)
        self.legend = label(legend, "hint", wrap=True)
        self.foot = row(self.legend)
        self.foot.setStretch(0, 1)
        self.results = QWidget()
        self.results.setFocusProxy(self.table)
        parts = split_vertically(self.table, self.card, [3600, 6400])
        column_in(self.results, parts, self.foot, grow=parts, spacing=SPACING // 2)
        self.pages.addWidget(self.results)
        session.changed.connect(self.invalidate)

    def show_row(self, place: int) -> None:
        raise NotImplementedError

    def add_buttons(self, *commands: QAction) -> None:
        edit = self.add_command("Edit the tree", self.edit, "E", "edit")
        for command in (*commands, edit, self.table.save_action):
            self.foot.addWidget(tool_button(command, text=True))

    @property
    def place(self) -> int | None:
        """This is the row to act on, or None while the list is not on show."""
        return self.table.selected_row if self.table.isVisible() else None

    def show_list(self, table: Table, places: list[tuple[int, int]]) -> None:
        """Show the list. The selection keeps its height, so the next row follows a settled one."""
        height = max(self.table.currentIndex().row(), 0)
        arriving = self.pages.currentWidget() is not self.results
        self._places = places
        self.pages.setCurrentWidget(self.results)
        self.table.show_table(table)
        self.table.selectRow(0 if arriving else min(height, len(places) - 1))
        if arriving:
            self.table.setFocus()

    def edit(self, word: int | None = None) -> None:
        if self.place is not None:
            id, listed = self._places[self.place]
            queue = list(dict.fromkeys(id for id, _ in self._places))
            self.session.edit(queue, queue.index(id), word or listed or None, self._name)
