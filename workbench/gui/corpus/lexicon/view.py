"""The Lexicon tab lists the forms of the accepted trees, their analyses, and their uses."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSplitter

from workbench.annotation.words.lexicon import ACCEPTED, Headword, headwords
from workbench.annotation.words.occurrences import Occurrence, occurrences
from workbench.figures.tables import Table
from workbench.gui.corpus.hits import HitBrowser, HitModel, HitTable
from workbench.gui.corpus.lexicon.change import TITLES, ChangeWordsDialog
from workbench.gui.jobs import Latest
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import (
    EmptyState,
    ResultTable,
    button,
    column_in,
    label,
    named,
    row,
    split_vertically,
    stacked,
)
from workbench.progress import Progress
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.text.folding import readings
from workbench.wording import counted


class LexiconView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._every: list[Headword] = []
        self.listed: list[Headword] = []
        self._form, self._stale = "", True
        self._analyses: list[WordAnalysis] = []
        self._listed_as: dict[WordAnalysis, WordAnalysis] = {}
        self._reading = Latest(self, session.jobs, "Reading the lexicon", delay=0)
        self._finding = Latest(self, session.jobs, "Finding the word", delay=60)
        self.text = named(QLineEdit(placeholderText="Find a form"), "Find a form")
        self.text.setClearButtonEnabled(True)
        self.text.setFixedWidth(240)
        self.inconsistent = QCheckBox("Only those that look inconsistent")
        self.summary = label(role="muted")
        self.forms = ResultTable("Lexicon", stretch=3)
        self.analyses = ResultTable("Analyses of the form", stretch=4)
        self.browser = HitBrowser(session, HitTable(session, "Uses of the word", HitModel(session)))
        change = self.add_command("Change this analysis everywhere…", self.change, icon="edit")
        self.change_action, self.change_button = change, button("Change…", change.trigger)
        self.change_button.setToolTip("Change the selected analysis wherever it is used")
        self.tables = QSplitter(childrenCollapsible=False)
        self.tables.addWidget(self.forms)
        self.tables.addWidget(split_vertically(self.analyses, self.browser, [1300, 4700]))
        self.tables.setSizes([4200, 5800])
        self.empty = EmptyState("Reading the lexicon…")
        self.pages = stacked(self.empty, self.tables)
        top = row(self.text, self.inconsistent, None, self.summary, self.change_button)
        column_in(self, top, self.pages, grow=self.pages, spacing=SPACING)
        self.setFocusProxy(self.text)
        self.text.textChanged.connect(self._list)
        self.text.returnPressed.connect(self.forms.setFocus)
        self.inconsistent.toggled.connect(self._list)
        self.forms.row_selected.connect(self._show_form)
        self.forms.row_activated.connect(lambda: self.analyses.setFocus())
        self.analyses.row_selected.connect(self._show_uses)
        self.analyses.row_activated.connect(self.change)
        session.changed.connect(self._outdate)
        session.knowledge_changed.connect(self._outdate)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def change(self) -> None:
        if (place := self.analyses.selected_row) is not None:
            now = self._analyses[place]
            others = [each for each in self._analyses if each != now]
            find = partial(self._uses, self._form, now)
            ChangeWordsDialog(self, self.session, self._form, now.cells(), find, others).open()

    def _outdate(self) -> None:
        self._stale = True
        self._refresh()

    def _refresh(self) -> None:
        def show(found: list[Headword]) -> None:
            self._every = found
            self._list()

        if self._stale and self.isVisible():
            self._stale = False
            self._reading.request(partial(headwords, self.session.project), show)

    def _list(self) -> None:
        wanted, doubted = readings(self.text.text().strip()), self.inconsistent.isChecked()
        self.listed = [
            each
            for each in self._every
            if (each.inconsistency or not doubted) and each.contains(wanted)
        ]
        rows = [
            (each.form, each.analyses.total(), " ".join(each.tags), each.inconsistency)
            for each in self.listed
        ]
        self.forms.show_table(Table(["Form", "Times", "Tags", "Inconsistent"], rows))
        faulty = sum(bool(each.inconsistency) for each in self._every)
        self.summary.setText(f"{counted(len(self._every), 'form')}, {faulty:,} inconsistent")
        self.pages.setCurrentWidget(self.tables if rows else self.empty)
        for control in (self.change_action, self.change_button):
            control.setEnabled(bool(rows))
        if rows:
            self.forms.select(next((n for n, r in enumerate(rows) if r[0] == self._form), 0))
        elif self._every:
            self.empty.say("No such form", "No accepted tree has a form that fits.")
        else:
            self.empty.say("No words yet", "The words of the trees that you accept appear here.")

    def _show_form(self, place: int) -> None:
        counts = self.listed[place].analyses.most_common()
        self._form, self._analyses = self.listed[place].form, [each for each, _ in counts]
        self._listed_as = self.listed[place].listed_as
        rows = [(times, *analysis) for analysis, times in counts]
        self.analyses.show_table(Table(["Times", *TITLES.values()], rows))
        self.analyses.select(0)

    def _show_uses(self, place: int) -> None:
        self._finding.request(
            partial(self._uses, self._form, self._analyses[place]),
            lambda found: self.browser.show_hits([(each.id, each.word) for each in found]),
        )

    def _uses(self, form: str, analysis: WordAnalysis, progress: Progress) -> list[Occurrence]:
        every = occurrences(self.session.project, form, ACCEPTED, progress)
        return [each for each in every if self._listed_as.get(each.analysis) == analysis]
