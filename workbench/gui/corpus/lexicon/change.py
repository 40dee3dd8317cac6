"""This dialog changes the analysis of a word in many places, after a preview."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.annotation.words.bulk import Preview
from workbench.annotation.words.occurrences import MOST_OFFERED, Occurrence, preview_tags
from workbench.gui.corpus.search.changes import TYPING_MS, ChangesTable
from workbench.gui.dialogs.base import Dialog
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import button, combo, label, named, row
from workbench.progress import Progress
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.sentence import EMPTY, TAGS, Cell
from workbench.treebank.text.direction import isolate

TITLES = dict(zip(TAGS, ("Lemma", "Tag", "XPOS", "Features"), strict=True))


def describe_analysis(analysis: WordAnalysis) -> str:
    cells = [isolate(analysis.lemma), *(cell for cell in analysis[1:] if cell != EMPTY)]
    return "\u200e" + "  ·  ".join(cells)


class ChangeWordsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        form: str,
        values: Mapping[Cell, str],
        find: Callable[[Progress], list[Occurrence]],
        others: Sequence[WordAnalysis] | None = None,
    ) -> None:
        """With `others`, the user types the new values, or takes one of these analyses."""
        super().__init__(parent, f"Change “{isolate(form)}” in these places", "Change", width=1100)
        self._session, self._is_offer = session, others is None
        self.fields = {cell: named(QLineEdit(text), TITLES[cell]) for cell, text in values.items()}
        self._places: list[Occurrence] | None = None
        self.table = ChangesTable(session)
        self.changes = self.table.changes
        self.table.setMinimumHeight(300)
        self.note = label("Looking for the word…", "muted", wrap=True)
        if others:
            titles = {n: describe_analysis(each) for n, each in enumerate(others)}
            self.others = combo("Another analysis of this form", titles)
            self.others.setMinimumWidth(200)
            self.others.activated.connect(lambda place: self._fill(others[place]))
            self.body.addLayout(row(label("Make it like"), self.others, grow=self.others))
            self._fill(others[0])
        line = row()
        for cell, field in self.fields.items():
            field.setReadOnly(self._is_offer)
            field.textChanged.connect(self._edited)
            line.addWidget(label(TITLES[cell]))
            line.addWidget(field, {Cell.LEMMA: 2, Cell.FEATS: 6}.get(cell, 1))
        every = button("All or none", self.changes.toggle_all)
        every.setAutoDefault(False)
        foot = row(self.note, every, grow=self.note)
        self.body.add(line, self.table, self.table.remarks, foot, grow=self.table)
        self.go.setEnabled(False)
        self.changes.dataChanged.connect(self._count)
        self.table.row_activated.connect(self._activated)
        if self._is_offer:
            self.table.setFocus()
        self.finding = Latest(self, session.jobs, "Looking for the word")
        self.finished.connect(self.finding.cancel)
        delay = None if self._is_offer else TYPING_MS
        self._previewing = Latest(self, session.jobs, "Previewing the changes", delay=delay)
        self.finished.connect(self._previewing.cancel)
        self.finding.request(find, self._found)

    def perform(self) -> None:
        self.changes.apply()
        self.accept()

    def _activated(self, row: int) -> None:
        """Enter in the list changes the words; a double click on a box does not."""
        if not QGuiApplication.mouseButtons():
            self.go.click()

    def _fill(self, analysis: WordAnalysis) -> None:
        for cell, value in analysis.cells().items():
            self.fields[cell].setText(value)

    def _found(self, places: list[Occurrence]) -> None:
        self._places = places
        self._edited()

    def _edited(self) -> None:
        if self._places is None:
            return
        session = self._session
        values = {cell: field.text() for cell, field in self.fields.items()}
        self._show(None)
        self.note.setText("Working out the changes…")
        work = partial(preview_tags, session.project, self._places, values, session.model)
        self._previewing.request(work, self._show, lambda error: self.note.setText(str(error)))

    def _show(self, preview: Preview | None) -> None:
        self.table.show_preview(preview)
        self._count()

    def _count(self) -> None:
        self.changes.show_count(self.go)
        if self.changes.hits:
            notes = [self.changes.outlook, "Space or a click clears a box, to leave that word."]
            if self._is_offer and len(self._places or ()) == MOST_OFFERED:
                notes.insert(0, f"These are the first {MOST_OFFERED}.")
            self.note.setText(" ".join(notes))
        elif self._is_offer:
            self.note.setText("No other word that is spelt so needs this change.")
        else:
            self.note.setText("Type a new lemma, tag or features to see what would change.")
