"""The sentences that one iteration added, each with the tree that was learnt."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QSplitter, QVBoxLayout, QWidget

from workbench.figures.tables import Table
from workbench.gui.editor.preview import TreePreview
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable
from workbench.project.entry import Filter
from workbench.project.runs import Trees
from workbench.treebank.direction import isolate


class AddedDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, title: str, added: list[tuple[str, Trees]]
    ) -> None:
        super().__init__(parent, windowTitle=title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        found = [(entry, kind, tree) for kind, trees in added for entry, tree in trees.items()]
        self._ids = [entry for entry, _, _ in found]
        rows = [
            [kind, len(tree.words) - tree.heads.count(None), len(tree.words), isolate(tree.text)]
            for _, kind, tree in found
        ]
        self.table = ResultTable("Added sentences", stretch=3)
        self.table.show_table(Table(["Origin", "Arcs", "Words", "Sentence"], rows))
        preview = TreePreview(session)
        self.table.row_selected.connect(lambda place: preview.show_tree(found[place][2]))
        self.table.row_activated.connect(self._edit)
        halves = QSplitter(Qt.Orientation.Vertical)
        halves.addWidget(self.table)
        halves.addWidget(preview)
        halves.setSizes([260, 260])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(halves, 1)
        layout.addWidget(buttons)
        self.resize(960, 600)
        if found:
            self.table.select(0)

    def _edit(self, place: int) -> None:
        present = self._session.project.ids(Filter(ids=self._ids))
        if self._ids[place] in present:
            self._session.edit(present, present.index(self._ids[place]), title=self.windowTitle())
            self.accept()
