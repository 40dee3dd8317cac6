"""This dialog applies a saved rewrite to the accepted trees, after a preview."""

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from workbench.annotation.correcting import moved_words
from workbench.annotation.rules import preview_rewrite
from workbench.annotation.words.bulk import Preview
from workbench.gui.corpus.search.changes import ChangesTable
from workbench.gui.dialogs.base import Dialog
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import label, split_vertically
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.treebank.knowledge.facts import SavedRule

_LEGEND = "Above the words: the tree as it becomes. Below, dashed: the arcs that go."


class ApplyRewriteDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, rule: SavedRule) -> None:
        super().__init__(parent, f"Apply “{rule.name}” to the accepted trees", "Change", width=1100)
        self._previewing = Latest(self, session.jobs, "Previewing the changes", quiet=False)
        self.table = ChangesTable(session)
        self.changes = self.table.changes
        self.changes.add_asking(self)
        self.tree = TreePreview(session)
        card = self.tree.in_card()
        self.legend = label(_LEGEND, "hint")
        self.legend.hide()
        card.body.addWidget(self.legend)
        self.note = label("Working out the changes…", "muted", wrap=True)
        halves = split_vertically(self.table, card, [220, 280])
        self.body.add(halves, self.table.remarks, self.note, grow=halves)
        self.resize(self.minimumWidth(), 660)
        self.go.setEnabled(False)
        self.changes.dataChanged.connect(self._count)
        self.table.selectionModel().currentRowChanged.connect(self._draw)
        self.finished.connect(self._previewing.cancel)
        self._previewing.request(
            partial(preview_rewrite, session.project, rule),
            self._show,
            lambda error: self.note.setText(str(error)),
        )

    def perform(self) -> None:
        self.changes.apply()
        self.accept()

    def _show(self, preview: Preview) -> None:
        self.table.show_preview(preview)
        self._count()

    def _count(self) -> None:
        self.changes.show_count(self.go)
        if self.changes.hits:
            self.note.setText(f"{self.changes.outlook} Clear a box to leave that place as it is.")
        else:
            self.note.setText("The rule changes nothing in the accepted trees.")

    def _draw(self, index: QModelIndex) -> None:
        preview = self.changes.preview
        if preview and index.isValid() and (entry := self.changes.entry(index.row())):
            old, words = entry.sentence, self.changes.hits[index.row()][1:]
            spared = set(range(1, len(old.words) + 1)) - {words[0]}
            new, _ = preview.replacement.apply(old, (), spared)
            has_moved = bool(moved_words(old, new))
            self.tree.show_tree(new, old if has_moved else None, words)
            self.legend.setVisible(has_moved)
