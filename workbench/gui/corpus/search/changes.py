"""A bulk change is previewed with each word, what it becomes, and a box that leaves it out."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QPushButton

from workbench.annotation.passes.questions.matches import change_questions
from workbench.annotation.words.bulk import Preview, WordPlace, apply_preview
from workbench.gui.corpus.hits import HitModel, HitTable
from workbench.gui.dialogs.base import Dialog
from workbench.gui.session import Session
from workbench.gui.widgets import button, label
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.table import DISPLAY, TOOLTIP, Index
from workbench.treebank.search.replace import SEPARATOR
from workbench.treebank.text.direction import isolate
from workbench.wording import counted

#: A preview waits this many milliseconds for the next key.
TYPING_MS = 250
_CHECKED = Qt.ItemDataRole.CheckStateRole
_REMARKS = 2
#: The widths of Now, Becomes and Also follow their text, within these. The sentence gets the rest.
_NARROWEST, _WIDEST = 100, 250
_MARGIN = 16


class PlannedChanges(HitModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, ("Now", "Becomes", "Also"), self._change_cell)
        self.preview: Preview | None = None
        #: These words stay left out when another value is typed.
        self.left_out: set[WordPlace] = set()
        self.asking: QPushButton | None = None

    @property
    def outlook(self) -> str:
        return self.preview.outlook(self.left_out) if self.preview else ""

    def show_count(self, go: QPushButton) -> None:
        chosen = len(self.preview.chosen(self.left_out)) if self.preview else 0
        go.setEnabled(chosen > 0)
        if self.asking:
            self.asking.setEnabled(chosen > 0)
        unit = self.preview.replacement.unit if self.preview else ""
        go.setText(f"Change {counted(chosen, unit)}" if chosen else "Change")

    def apply(self) -> None:
        session = self.session
        if self.preview:
            work = partial(apply_preview, session.project, self.preview, self.left_out)
            session.jobs.start("Changing the words", work, session.report_change)

    def add_asking(self, dialog: Dialog) -> None:
        """Give a dialog the button that asks about each change, in place of making them all."""
        session = self.session

        def ask() -> None:
            if preview := self.preview:
                model = session.model and session.model.knowing(session.knowledge)
                left_out = set(self.left_out)
                dialog.reject()
                session.questions_requested.emit(
                    lambda _: change_questions(session.project, preview, left_out, model)
                )

        self.asking = button("Ask one by one", ask)
        self.asking.setAutoDefault(False)
        self.asking.setEnabled(False)
        dialog.buttons.addButton(self.asking, QDialogButtonBox.ButtonRole.ActionRole)

    def toggle_all(self) -> None:
        if self.preview and self.preview.rows:
            every = {row.place for row in self.preview.rows}
            self.left_out = set() if every & self.left_out else every
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.hits) - 1, 0))

    def _change_cell(self, row: int, column: int, role: int) -> Any:
        if not self.preview:
            return None
        planned = self.preview.rows[row]
        change = planned.change
        if role == _CHECKED and column == 0 and not change.obstacle:
            is_left_out = planned.place in self.left_out
            return Qt.CheckState.Unchecked if is_left_out else Qt.CheckState.Checked
        after = f"Left alone: {change.obstacle}" if change.obstacle else change.after
        text = (change.before, after, ". ".join(planned.remarks))[column]
        if role == TOOLTIP and text:
            return tooltip(text)
        if role == DISPLAY:
            # The values stay in their order, whichever way each of them is written.
            return "\u200e" + SEPARATOR.join(map(isolate, text.split(SEPARATOR)))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.column() == 0 and self._change_cell(index.row(), 0, _CHECKED) is not None:
            return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable
        return super().flags(index)

    def setData(self, index: Index, value: Any, role: int = _CHECKED) -> bool:
        if self.preview:
            self.left_out ^= {self.preview.rows[index.row()].place}
        self.dataChanged.emit(index, index)
        return True


class ChangesTable(HitTable):
    """The table has the column "Also" only while a change has something to put there."""

    def __init__(self, session: Session) -> None:
        changes = PlannedChanges(session)
        super().__init__(session, "Preview of the changes", changes, [_NARROWEST] * 3)
        self.changes = changes
        #: This shows the current row's "Also" in full. The dialog puts it under the table.
        self.remarks = label(wrap=True)
        self.remarks.hide()
        self.setColumnHidden(_REMARKS, True)
        self.selectionModel().currentRowChanged.connect(self._show_remarks)

    def show_preview(self, preview: Preview | None) -> None:
        rows = preview.rows if preview else []
        self.changes.preview = preview
        self.changes.show([(*row.place, *row.change.others) for row in rows])
        self.remarks.clear()
        if not rows:
            return
        has_remarks = any(row.remarks for row in rows)
        self.setColumnHidden(_REMARKS, not has_remarks)
        self.remarks.setVisible(has_remarks)
        self.setColumnWidth(_REMARKS, _WIDEST)
        for column in range(_REMARKS):
            needed = self.sizeHintForColumn(column) + _MARGIN
            self.setColumnWidth(column, min(max(needed, _NARROWEST), _WIDEST))
        self.setCurrentIndex(self.changes.index(0, 0))

    def _show_remarks(self, index: Index) -> None:
        if self.changes.preview and index.isValid():
            self.remarks.setText(". ".join(self.changes.preview.rows[index.row()].remarks))
