"""The stepper shows the stack, the queue and the action at each step of one sentence."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QHeaderView, QWidget

from workbench.gui.session import Session
from workbench.gui.widgets import (
    ResultTable,
    action,
    column_in,
    label,
    row,
    split_vertically,
    tool_button,
)
from workbench.gui.widgets.tree.preview import TreePreview

if TYPE_CHECKING:
    from workbench.experiments.classifier_study.five_steps import Derivation


class Stepper(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.derivation: Derivation | None = None
        self.tree = TreePreview(session)
        self.table = ResultTable("Steps", stretch=1)
        self.table.setSortingEnabled(False)
        self.table.row_selected.connect(self._show_step)
        self.caption = label(wrap=True)
        self.back = action(self, "Previous step", lambda: self._move(-1), icon="previous")
        self.forward = action(self, "Next step", lambda: self._move(1), icon="next")
        line = row(
            tool_button(self.back), tool_button(self.forward), self.caption, grow=self.caption
        )
        halves = split_vertically(self.tree, self.table, [200, 260])
        column_in(self, line, halves, grow=halves)

    def show_derivation(self, derivation: "Derivation") -> None:
        self.derivation = derivation
        self.table.show_table(derivation.table(on_screen=True))
        # A whole queue would push the action out of sight; its front is what matters.
        for column in (1, 2):
            self.table.horizontalHeader().setSectionResizeMode(
                column, QHeaderView.ResizeMode.Stretch
            )
        self.table.select(0)

    def _move(self, by: int) -> None:
        if self.derivation:
            self.table.select((self.table.selected_row or 0) + by)

    def _show_step(self, place: int) -> None:
        if derivation := self.derivation:
            step = derivation.configurations[place]
            self.tree.show_tree(derivation.tree_at(place), words=step.queue[:1] + step.stack[:1])
            self.caption.setText(derivation.explain(place, on_screen=True))
            self.back.setEnabled(place > 0)
            self.forward.setEnabled(place < len(derivation.configurations) - 1)
