"""This dialog saves a rule. Beside the form, it lists the rule's matches as they come and go."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialogButtonBox,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from workbench.annotation.rules import describe_hits, save_rule
from workbench.errors import WorkbenchError
from workbench.gui.corpus.hits import HitBrowser, HitModel, HitTable
from workbench.gui.corpus.search.changes import TYPING_MS
from workbench.gui.corpus.search.rules.applying import ApplyRewriteDialog
from workbench.gui.dialogs.base import Dialog, form
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import ColumnLayout, button, column_in, label, named, row
from workbench.project.entry import EVERYTHING
from workbench.project.searching import SearchResults, search_project
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import AVOID, CHECK, REWRITE, SEARCH, USES
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.search.query import compile_query
from workbench.treebank.search.scanner import PatternError

#: This says what each use of a rule does.
EFFECTS = {
    SEARCH: "Kept under Saved in Corpus ▸ Search. With a note, it is also a guideline.",
    CHECK: "Each match is an error among a tree's Problems.",
    AVOID: "Proposals avoid it where they can. Each match is a warning among Problems.",
    REWRITE: "Every proposal is changed like this, except for the cells that you have set.",
}


class _Matches(HitBrowser):
    def edit(self, word: int | None = None) -> None:
        """Do nothing, since the Editor would open behind the dialog."""


class RuleDialog(Dialog):
    """A subclass puts what makes the pattern in `top`, and what makes the changes in `changes`."""

    #: This carries the `SavedRule` that was stored.
    saved = Signal(object)

    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent, title, "Save", width=1120)
        self.session, self._parent = session, parent
        #: These are the rule that is being edited, and the sentence that prompted a new one.
        self.replacing: SavedRule | None = None
        self.prompted_by: int | None = None
        self._searching = Latest(self, session.jobs, "Counting the matches", delay=TYPING_MS)
        self.uses = {use: QRadioButton(name) for use, name in USES.items()}
        self._use_group = QButtonGroup(self)
        for choice in self.uses.values():
            self._use_group.addButton(choice)
        self.uses[SEARCH].setChecked(True)
        self.effect = label(role="muted", wrap=True)
        self.name = named(QLineEdit(), "Name")
        self.note = named(QPlainTextEdit(tabChangesFocus=True), "Note")
        self.note.setPlaceholderText("Why, or how to annotate such words. It joins the guidelines.")
        self.note.setFixedHeight(2 * self.note.fontMetrics().lineSpacing() + 18)
        self.error = label(role="danger", wrap=True)
        self.error.hide()
        self.count = label(role="heading")
        self.matches = _Matches(session, HitTable(session, "Matches", HitModel(session)))
        # The sentence needs the room, or its highlighted words would be cut off.
        self.matches.table.hideColumn(self.matches.table.rows.headers.index("Set"))
        self.save_and_apply = button(
            "Save, and change accepted trees…", partial(self._save, then_apply=True)
        )
        self.save_and_apply.setAutoDefault(False)
        self.buttons.addButton(self.save_and_apply, QDialogButtonBox.ButtonRole.ActionRole)
        self._lay_out()
        self._use_group.buttonToggled.connect(lambda: self.use_chosen())
        self.finished.connect(self._searching.cancel)

    def _lay_out(self) -> None:
        self.top, self.changes = ColumnLayout(), QWidget()
        self.fields = form()
        self.fields.addRow("Save as", row(*self.uses.values(), None, spacing=16))
        self.fields.addRow("", self.effect)
        self.fields.addRow("Changes", self.changes)
        self.fields.addRow("Name", self.name)
        self.fields.addRow("Note", self.note)
        left, right = QWidget(), QWidget()
        column_in(left, self.top, self.fields, self.error, spacing=10).setStretch(0, 1)
        #: A subclass may add a button here for the selected match.
        self.above_matches = row(self.count, None)
        self.beside = column_in(
            right, self.above_matches, self.matches, grow=self.matches, spacing=6
        )
        halves = row(left, right, spacing=20)
        halves.setStretch(0, 6)
        halves.setStretch(1, 5)
        self.body.add(halves, grow=halves)

    @property
    def use(self) -> str:
        return next((use for use, choice in self.uses.items() if choice.isChecked()), SEARCH)

    def pattern(self) -> str:
        raise NotImplementedError

    def rule(self) -> SavedRule:
        """Return the rule as it stands, or raise WorkbenchError."""
        raise NotImplementedError

    def use_chosen(self) -> None:
        self.effect.setText(EFFECTS[self.use])
        self.fields.setRowVisible(self.changes, self.use == REWRITE)
        self.save_and_apply.setVisible(self.use == REWRITE)

    def count_matches(self) -> None:
        project, pattern = self.session.project, self.pattern()
        readings = writing_of(self.session.knowledge).readings
        self.error.hide()
        self.count.setText("Counting…")
        self._searching.request(
            lambda progress: search_project(
                project, compile_query(pattern, readings), EVERYTHING, (), progress
            ),
            self.show_matches,
            self._cannot_count,
        )

    def show_matches(self, results: SearchResults) -> None:
        self.matches.show_hits(results.hits)
        self.count.setText(describe_hits(results) or "No stored tree has a match")

    def _cannot_count(self, error: Exception) -> None:
        self.matches.show_hits([])
        self.count.setText("Matches")
        if self.pattern().strip():
            self.fail(error)

    def fail(self, error: Exception) -> None:
        if not isinstance(error, WorkbenchError):
            self.session.show_error(error)
            return
        self.error.setText(error.summary if isinstance(error, PatternError) else str(error))
        self.error.show()

    def perform(self) -> None:
        self._save(then_apply=False)

    def _save(self, *, then_apply: bool) -> None:
        try:
            rule = save_rule(self.session.project, self.rule(), self.replacing, self.prompted_by)
        except WorkbenchError as error:
            self.fail(error)
            return
        self.session.status(f"Saved “{rule.name}”. Language ▸ Rules lists your rules.")
        self.saved.emit(rule)
        self.accept()
        if then_apply:
            ApplyRewriteDialog(self._parent, self.session, rule).open()
