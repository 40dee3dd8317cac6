"""Changing the analysis of a word in many places, after a preview."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.annotation.words.occurrences import MOST_OFFERED, Occurrence, change_all
from workbench.gui.corpus.hits import HitModel, HitTable
from workbench.gui.dialogs.base import Dialog
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import button, combo, label, named, row
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.table import DISPLAY, TOOLTIP, Index
from workbench.progress import Progress
from workbench.project.entry import Change
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.sentence import EMPTY, TAGS, Cell
from workbench.treebank.text.direction import isolate
from workbench.wording import counted

_CHECKED = Qt.ItemDataRole.CheckStateRole
TITLES = dict(zip(TAGS, ("Lemma", "Tag", "XPOS", "Features"), strict=True))


def describe_analysis(analysis: WordAnalysis) -> str:
    cells = [isolate(analysis.lemma), *(cell for cell in analysis[1:] if cell != EMPTY)]
    return "\u200e" + "  ·  ".join(cells)


class _Places(HitModel):
    """The words to change, each with a box that leaves it out when cleared."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, ("Now",), self._now)
        self.places: Sequence[Occurrence] = []
        self.left_out: set[int] = set()

    @property
    def chosen(self) -> list[Occurrence]:
        return [place for n, place in enumerate(self.places) if n not in self.left_out]

    def show_places(self, places: Sequence[Occurrence]) -> None:
        self.places, self.left_out = places, set()
        self.show([(place.id, place.word) for place in places])

    def toggle_all(self) -> None:
        self.left_out = set() if self.left_out else set(range(len(self.places)))
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.places) - 1, 0))

    def _now(self, row: int, column: int, role: int) -> Any:
        if role == _CHECKED:
            return Qt.CheckState.Unchecked if row in self.left_out else Qt.CheckState.Checked
        now = self.places[row].analysis
        text = "not tagged yet" if now.upos == EMPTY else describe_analysis(now)
        return text if role == DISPLAY else tooltip(text) if role == TOOLTIP else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.column():
            return super().flags(index)
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def setData(self, index: Index, value: Any, role: int = _CHECKED) -> bool:
        self.left_out ^= {index.row()}
        self.dataChanged.emit(index, index)
        return True


class ChangeWordsDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, form: str, values: Mapping[Cell, str],
        find: Callable[[Progress], list[Occurrence]], others: Sequence[WordAnalysis] | None = None,
    ) -> None:  # fmt: skip
        """With `others`, the user types the new values, or takes one of these analyses."""
        super().__init__(parent, f"Change “{isolate(form)}” in these places", "Change", width=940)
        self._session, self._is_offer = session, others is None
        self.fields = {cell: named(QLineEdit(text), TITLES[cell]) for cell, text in values.items()}
        self.places = _Places(session)
        self.table = HitTable(session, "Preview of the changes", self.places, (320,))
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
            line.addWidget(label(TITLES[cell]))
            line.addWidget(field, {Cell.LEMMA: 2, Cell.FEATS: 6}.get(cell, 1))
        every = button("All or none", self.places.toggle_all)
        every.setAutoDefault(False)
        self.body.add(line, self.table, row(self.note, every, grow=self.note), grow=self.table)
        self.go.setEnabled(False)
        self.places.dataChanged.connect(self._count)
        self.table.row_activated.connect(self._activated)
        if self._is_offer:
            self.table.setFocus()
        self.finding = Latest(self, session.jobs, "Looking for the word")
        self.finished.connect(self.finding.cancel)
        self.finding.request(find, self._show)

    def perform(self) -> None:
        session, chosen = self._session, self.places.chosen
        values = {cell: field.text() for cell, field in self.fields.items()}

        def done(result: tuple[Change, int]) -> None:
            change, reopened = result
            session.status(changed_in_bulk(change, reopened))

        if not values.get(Cell.UPOS, "kept").strip("_ "):
            self.note.setText("A word needs a tag.")
        elif chosen:
            work = partial(change_all, session.project, chosen, values, session.model)
            session.jobs.start("Changing the words", work, done)
            self.accept()

    def _activated(self, row: int) -> None:
        """Enter in the list changes the words; a double click on a box does not."""
        if not QGuiApplication.mouseButtons():
            self.go.click()

    def _fill(self, analysis: WordAnalysis) -> None:
        for cell, value in analysis.cells().items():
            self.fields[cell].setText(value)

    def _show(self, places: list[Occurrence]) -> None:
        self.places.show_places(places)
        self.table.setCurrentIndex(self.places.index(0, 0))
        self._count()

    def _count(self) -> None:
        listed, chosen = len(self.places.places), len(self.places.chosen)
        self.go.setEnabled(chosen > 0)
        self.go.setText(f"Change {counted(chosen, 'word')}" if chosen else "Change")
        cut = f"These are the first {listed}. " * (self._is_offer and listed == MOST_OFFERED)
        self.note.setText(
            f"{cut}Space or a click clears a box, to leave that word. One Undo takes back all."
            if listed
            else "No other word that is spelt so needs this change."
        )


def changed_in_bulk(change: Change, reopened: int) -> str:
    check = f" Other tags had to follow: check and accept {counted(reopened, 'tree')} again."
    return f"{change.label}: done.{check * bool(reopened)} Edit ▸ Undo takes it back."
