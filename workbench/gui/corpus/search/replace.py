"""This dialog changes fields, or splits a word, at every match, after a preview."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from workbench.annotation.words.bulk import Preview, preview_change
from workbench.gui.corpus.search.changes import TYPING_MS, ChangesTable
from workbench.gui.dialogs.base import Dialog
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import ColumnLayout, button, combo, label, row
from workbench.progress import Progress
from workbench.project.checking import project_rules
from workbench.project.searching import Hit, SearchResults
from workbench.treebank.descriptions import FEATURES, RELATIONS, TAGS
from workbench.treebank.search.replace import HEAD, SPLIT, Assignment, Replacement
from workbench.treebank.sentence import EMPTY

_FIELDS = ("upos", "deprel", HEAD, "lemma", "xpos", "form", SPLIT, "feats", "misc", *FEATURES)
_HINTS = {
    HEAD: "The node that becomes the head",
    SPLIT: "The parts, like: do n't  or  * n't",
    "feats": "All features, like Case=Nom|Number=Sing",
    "misc": "All of MISC, like Gloss=dog|Lang=en",
}
_MOST_LINES = 6


def editable_combo(name: str, hint: str) -> QComboBox:
    box = combo(name, {})
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    if (typed := box.lineEdit()) and (completer := box.completer()):
        typed.setPlaceholderText(hint)
        # Inline completion would turn a typed "nmod" into "nmod:poss".
        completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
    return box


class _Line(QWidget):
    """This line of the form reads "Set FIELD of NODE to VALUE"."""

    edited = Signal()
    removed = Signal()

    def __init__(self, nodes: Sequence[str], offers: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        self._offers = offers
        self.node = combo("Node to change", {name: name for name in nodes})
        self.field = editable_combo("Field to change", "A field, like Gloss")
        self.field.addItems(_FIELDS)
        if completer := self.field.completer():
            # Otherwise leaving the box would turn the feature "Form" into the column "form".
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)
        self.value = editable_combo("New value", "")
        self.field.setMinimumWidth(160)
        self.remove = button("Remove", self.removed.emit)
        self.remove.setAutoDefault(False)
        parts = label("Set"), self.field, label("of"), self.node, label("to"), self.value
        self.setLayout(row(*parts, self.remove, grow=self.value))
        self.field.currentTextChanged.connect(self._offer_values)
        for box in (self.node, self.field, self.value):
            box.currentTextChanged.connect(self.edited)
        self._offer_values()

    @property
    def choice(self) -> tuple[str, str, str]:
        return self.node.currentText(), self.field.currentText(), self.value.currentText().strip()

    def _offer_values(self) -> None:
        field = self.field.currentText()
        self.value.clear()
        self.value.addItems(list(self._offers.get(field, ())))
        self.value.setCurrentIndex(-1)
        if typed := self.value.lineEdit():
            typed.setPlaceholderText(_HINTS.get(field, "New value"))


class ReplaceDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, results: SearchResults, hits: Sequence[Hit]
    ) -> None:
        super().__init__(parent, "Change the matches", "Change", width=1100)
        self._session, self._results, self._hits = session, results, hits
        self._previewing = Latest(self, session.jobs, "Previewing the changes", delay=TYPING_MS)
        rules = project_rules(session.project)
        self._offers: dict[str, Sequence[str]] = {
            "upos": list(rules.tags or TAGS),
            "deprel": list(rules.relations or RELATIONS),
            HEAD: results.query.names,
            **{name: [*feature.values, EMPTY] for name, feature in FEATURES.items()},
        }
        self.lines: list[_Line] = []
        self._form = ColumnLayout()
        self.more = button("Add another change", self._add_line)
        self.more.setAutoDefault(False)
        self.table = ChangesTable(session)
        self.changes = self.table.changes
        self.changes.add_asking(self)
        self.table.setMinimumHeight(300)
        self.note = label(role="muted", wrap=True)
        parts = self._form, row(self.more, None), self.table, self.table.remarks, self.note
        self.body.add(*parts, grow=self.table)
        self.changes.dataChanged.connect(self._count)
        self.finished.connect(self._previewing.cancel)
        self._add_line()
        self.lines[0].value.setFocus()

    def _add_line(self) -> None:
        line = _Line(self._results.query.names, self._offers)
        if self.lines:
            line.node.setCurrentIndex(self.lines[-1].node.currentIndex())
            line.field.setCurrentIndex(-1)
        line.edited.connect(self._edited)
        line.removed.connect(lambda: self._remove_line(line))
        self.lines.append(line)
        self._form.addWidget(line)
        line.show()
        boxes = [w for n in self.lines for w in (n.field, n.node, n.value, n.remove)]
        for first, second in pairwise([*boxes, self.more, self.table]):
            self.setTabOrder(first, second)
        line.field.setFocus()
        self._edited()

    def _remove_line(self, line: _Line) -> None:
        self.lines.remove(line)
        line.hide()
        line.deleteLater()
        self._edited()

    def perform(self) -> None:
        self.changes.apply()
        self.accept()

    def _edited(self) -> None:
        self._previewing.cancel()
        self._show(None)
        self.more.setEnabled(len(self.lines) < _MOST_LINES)
        for line in self.lines:
            line.remove.setVisible(len(self.lines) > 1)
        if choices := [line.choice for line in self.lines if line.choice[-1]]:
            self.note.setText("Working out the changes…")
            self._preview(choices)
        else:
            self.note.setText("Choose the new value to see what would change; _ removes a value.")

    def _preview(self, choices: Sequence[tuple[str, str, str]]) -> None:
        project, results, hits = self._session.project, self._results, self._hits
        model = self._session.model and self._session.model.knowing(self._session.knowledge)

        def work(progress: Progress) -> Preview:
            change = Replacement(tuple(Assignment.of(results.query, *each) for each in choices))
            return preview_change(project, results.revision, hits, change, model, progress)

        self._previewing.request(work, self._show, lambda error: self.note.setText(str(error)))

    def _show(self, preview: Preview | None) -> None:
        self.table.show_preview(preview)
        self._count()

    def _count(self) -> None:
        self.changes.show_count(self.go)
        advice = "Clear a box to leave that word as it is."
        if self.changes.hits:
            self.note.setText(f"{self.changes.outlook} {advice}")
        else:
            self.note.setText("Every match has this value already.")
