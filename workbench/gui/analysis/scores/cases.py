"""This view lists the sentences behind a bar or a cell, and draws both trees of each."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from workbench.analysis.sheets.cases import Case, ChosenWords
from workbench.figures.tables import Table
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable, column_in, label, row, split_vertically, tool_button
from workbench.gui.widgets.table import sentence_cell
from workbench.gui.widgets.tree.preview import LEGEND, TreePreview
from workbench.project.entry import Change, Filter

#: No more cases than this are listed. The worst come first.
_MOST = 1000


class CasesView(Panel):
    left = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.selection: ChosenWords | None = None
        self.cases: list[Case] = []
        self._ids: Sequence[int] | None = None
        self.title = label(role="heading")
        self.count = label(role="muted")
        self.legend = label(role="hint")
        self.table = ResultTable("Sentences", stretch=3)
        self.tree = TreePreview(session)
        back = self.add_command("Back to the chart", self.left.emit, "Esc", "previous")
        self.edit_command = self.add_command("Edit the gold tree", self.edit, "E", "edit")
        self.table.row_selected.connect(self._show_case)
        self.table.row_activated.connect(lambda _: self.edit())
        self.tree.activated.connect(self.edit)
        session.changed.connect(self._changed)
        self.setFocusProxy(self.table)
        edit = tool_button(self.edit_command, text=True)
        heading = row(tool_button(back, text=True), self.title, self.count, None, edit)
        parts = split_vertically(self.table, self.tree.in_card(), [3600, 6400])
        column_in(self, heading, parts, self.legend, grow=parts, spacing=SPACING // 2)

    def show_selection(
        self, selection: ChosenWords, ids: Sequence[int] | None, system: str
    ) -> None:
        """List the cases. `ids` are those of the gold trees, if they are the project's."""
        cases = selection.cases()
        self.selection, self._ids, self.cases = selection, ids, cases[:_MOST]
        self.title.setText(selection.title[:70])
        words = sum(len(case.words) for case in cases)
        wrong = sum(len(case.wrong) for case in cases)
        count = f"Sentences: {len(cases):,}. Words: {words:,}. Wrong: {wrong:,}."
        if len(cases) > _MOST:
            count += f" The first {_MOST:,} are listed."
        self.count.setText(count)
        self.legend.setText(f"{LEGEND} The system is {system[:60]}.")
        self.edit_command.setEnabled(ids is not None)
        gold = selection.evaluation.gold.sentences
        rows = []
        for case in self.cases:
            tree = gold[case.number]
            form = tree.forms[case.first - 1]
            rows.append((len(case.wrong), len(case.words), form, sentence_cell(tree.text)))
        self.table.show_table(Table(["Wrong", "Words", "Word", "Sentence"], rows))
        self.table.select(0)

    def _show_case(self, place: int) -> None:
        assert self.selection
        case, evaluation = self.cases[place], self.selection.evaluation
        gold = evaluation.gold.sentences[case.number]
        # The user may have corrected the tree since it was scored.
        wanted = Filter(ids=[self._ids[case.number]] if self._ids else [])
        gold = next((entry.sentence for entry in self.session.project.entries(wanted)), gold)
        system = evaluation.system_sentence(case.number)
        self.tree.show_tree(gold, system, case.wrong or case.words)

    def _changed(self, change: Change) -> None:
        place = self.table.selected_row
        if self._ids and place is not None and self._ids[self.cases[place].number] in change.ids:
            self._show_case(place)

    def edit(self, word: int | None = None) -> None:
        place = self.table.selected_row
        if self._ids and self.selection and place is not None:
            queue = [self._ids[case.number] for case in self.cases]
            self.session.edit(queue, place, word or self.cases[place].first, self.selection.title)
