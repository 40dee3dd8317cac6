"""This dialog lists the sentences that one iteration added, each with the tree that was learnt."""

from PySide6.QtWidgets import QWidget

from workbench.figures.tables import Cell, Table
from workbench.gui.dialogs.base import Dialog
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable, split_vertically
from workbench.gui.widgets.table import sentence_cell
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.project.entry import Filter
from workbench.project.stored.runs import Trees


class AddedDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, title: str, added: list[tuple[str, Trees]]
    ) -> None:
        super().__init__(parent, title)
        self._session = session
        found = [(entry, kind, tree) for kind, trees in added for entry, tree in trees.items()]
        self._ids = [entry for entry, _, _ in found]
        rows: list[list[Cell]] = [
            [kind, len(t.words) - t.heads.count(None), len(t.words), sentence_cell(t.text)]
            for _, kind, t in found
        ]
        self.table = ResultTable("Added sentences", stretch=3)
        self.table.show_table(Table(["Origin", "Arcs", "Words", "Sentence"], rows))
        preview = TreePreview(session)
        self.table.row_selected.connect(lambda place: preview.show_tree(found[place][2]))
        self.table.row_activated.connect(self._edit)
        self.body.addWidget(
            split_vertically(self.table, preview.in_card(), [260, 260], collapsible=True), 1
        )
        self.resize(960, 640)
        if found:
            self.table.select(0)

    def _edit(self, place: int) -> None:
        present = self._session.project.ids(Filter(ids=self._ids))
        if self._ids[place] in present:
            self._session.edit(present, present.index(self._ids[place]), title=self.windowTitle())
            self.accept()
