"""The Search tab finds a word or a Grew pattern, and counts and changes the matches."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter

from workbench.annotation.passes.questions.matches import match_questions
from workbench.annotation.rules import describe_hits
from workbench.errors import WorkbenchError
from workbench.figures.tables import Table
from workbench.gui.corpus.hits import HitBrowser, HitModel, HitTable
from workbench.gui.corpus.search.box import EXAMPLES, PatternBox
from workbench.gui.corpus.search.replace import ReplaceDialog, editable_combo
from workbench.gui.corpus.search.rules.typed import TypedRuleDialog
from workbench.gui.corpus.table import title_of
from workbench.gui.jobs import Latest
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    EmptyState,
    ResultTable,
    button,
    column_in,
    combo,
    label,
    row,
    stacked,
    tool_button,
)
from workbench.project.entry import EVERYTHING, OWN_SETS, Filter, Split, Status
from workbench.project.searching import Hit, SearchResults, search_project
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import SEARCH, USES, in_order
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.search.keys import offered_keys, read_keys
from workbench.treebank.search.query import Query, compile_query
from workbench.treebank.search.scanner import PatternError
from workbench.treebank.text.direction import isolate

_SCOPES = {"All sentences": EVERYTHING, "Accepted trees": Filter(status=Status.ACCEPTED)} | {
    title_of(split): Filter(split) for split in OWN_SETS
}
_SCOPES["Borrowed trees"] = Filter(Split.BORROWED)
_GROUPS_SHOWN = 5000


class SearchView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.results: SearchResults | None = None
        self._query: Query | None = None
        self._searching = Latest(self, session.jobs, "Searching", quiet=False)
        self._searching.ended.connect(self._ended)
        self.box = PatternBox()
        self.scope = combo("Where to search", {name: name for name in _SCOPES})
        self.go = button("Search", self._search_or_stop, primary=True)
        self.error = label(role="danger", wrap=True)
        self.error.hide()
        self.browser = HitBrowser(session, HitTable(session, "Matches", HitModel(session)))
        self.count_by = editable_combo("Count by", "A field, like V.lemma")
        self.counts = ResultTable("Counts")
        self.summary = label(role="muted")
        self.empty = EmptyState(
            "Search the corpus",
            "Type a word to find it as a form or a lemma, or describe a construction with a "
            "Grew pattern. Examples has some to start from.",
            icon="search",
        )
        self.edit_action = self.add_command("Open in the Editor", self.browser.edit, icon="edit")
        self.replace_action = self.add_command(
            "Change the matches…", self.replace, "Ctrl+H", "move"
        )
        self.ask_action = self.add_command("Ask one by one…", self.ask, icon="accept")
        self._lay_out()
        self._show_hits([])
        self.setFocusProxy(self.box)
        self.box.submitted.connect(self.search)
        self.scope.activated.connect(lambda: self._run())
        self.count_by.activated.connect(lambda: self._run())
        if typed := self.count_by.lineEdit():
            typed.returnPressed.connect(lambda: self._run())
        self.counts.row_selected.connect(self._show_group)
        session.changed.connect(lambda: self._refresh())

    def _lay_out(self) -> None:
        self.examples = QMenu(self)
        for title, pattern in EXAMPLES.items():
            self.examples.addAction(title, partial(self.search, pattern))
        examples = QPushButton("Examples")
        examples.setMenu(self.examples)
        self.saved = QMenu(self)
        self.saved.aboutToShow.connect(self._list_saved)
        saved = QPushButton("Saved")
        saved.setMenu(self.saved)
        top = row(self.box, self.go, self.scope, saved, examples)
        for widget in (self.go, self.scope, saved, examples):
            top.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self.go.setMinimumWidth(84)
        counting = Card("Count by")
        counting.body.add(self.count_by, self.counts, grow=self.counts)
        self.splitter = QSplitter()
        self.splitter.addWidget(self.browser)
        self.splitter.addWidget(counting)
        self.splitter.setCollapsible(0, False)
        self.splitter.setSizes([9000, 3000])
        self.pages = stacked(self.empty, self.splitter)
        foot = row(self.summary, None, *(tool_button(a, text=True) for a in self.actions()))
        column_in(self, top, self.error, self.pages, foot, grow=self.pages, spacing=SPACING)

    @property
    def matched_ids(self) -> list[int]:
        return self.results.ids if self.results else []

    def search(self, text: str | None = None) -> None:
        """Search for this text, or for what is typed."""
        if text is not None:
            self.box.setPlainText(text)
        try:
            query = compile_query(
                self.box.toPlainText(), writing_of(self.session.knowledge).readings
            )
        except WorkbenchError as error:
            self._fail(error)
            return
        if not self._query or offered_keys(query) != offered_keys(self._query):
            self.count_by.clear()
            self.count_by.addItems(offered_keys(query))
        self._query = query
        self._run()

    def save(self) -> None:
        """Ask for a name and a use for what is typed, and keep it among the rules."""
        TypedRuleDialog(self, self.session, SavedRule("", SEARCH, self.box.toPlainText())).open()

    def _list_saved(self) -> None:
        self.saved.clear()
        saving = self.saved.addAction("Save this search…", self.save)
        saving.setEnabled(bool(self.box.toPlainText().strip()))
        rules = in_order(self.session.knowledge.rules)
        for use, title in USES.items():
            self.saved.addSeparator()
            for rule in rules:
                if rule.use == use:
                    # After a tab, a menu puts the rest at its right edge.
                    text = rule.name.replace("&", "&&") + ("" if use == SEARCH else f"\t{title}")
                    self.saved.addAction(text, partial(self.search, rule.pattern))

    def replace(self) -> None:
        if self.results:
            ReplaceDialog(self, self.session, self.results, self.browser.table.rows.hits).open()

    def ask(self) -> None:
        project, hits = self.session.project, list(self.browser.table.rows.hits)
        self.session.questions_requested.emit(lambda _: match_questions(project, "Matches", hits))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if (
            self.results
            and self.isVisible()
            and self.results.revision != self.session.project.revision
        ):
            self._run(keep_place=True)

    def _search_or_stop(self) -> None:
        if self._searching.busy:
            self._searching.cancel()
            self._ended(stopped=True)
        else:
            self.search()

    def _run(self, keep_place: bool = False) -> None:
        if not (query := self._query):
            return
        fields = self.count_by.currentText()
        try:
            keys = read_keys(query, fields)
        except WorkbenchError as error:
            self._fail(error)
            return
        self.error.hide()
        self.go.setText("Stop")
        work = partial(
            search_project, self.session.project, query, _SCOPES[self.scope.currentText()], keys
        )
        names = [key.title for key in keys]
        self._searching.request(
            work, lambda found: self._show(found, names, keep_place), self._fail
        )

    def _ended(self, stopped: bool) -> None:
        self.go.setText("Search")
        if stopped:
            self._clear("The search was stopped")

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, WorkbenchError):
            self.session.show_error(error)
            return
        self.error.setText(error.summary if isinstance(error, PatternError) else str(error))
        self.error.show()
        if isinstance(error, PatternError):
            self.box.point_at(error.offset)

    def _clear(self, title: str, advice: str = "") -> None:
        self.results = None
        self.empty.say(title, advice)
        self.pages.setCurrentWidget(self.empty)
        self._show_hits([])

    def _show(self, results: SearchResults, fields: Sequence[str], keep_place: bool) -> None:
        if not results.hits:
            advice = "In a pattern, tags and features must be spelt exactly as in the trees."
            self._clear("Nothing matches", advice)
            self.results = results
            return
        self.results = results
        everything = ("(all)", *[""] * (len(fields) - 1))
        groups = [(everything, results.hits), *islice(results.groups.items(), _GROUPS_SHOWN)]
        rows: list[list[str | int]] = [[*values, len(hits)] for values, hits in groups]
        self.pages.setCurrentWidget(self.splitter)
        self.counts.show_table(Table([*fields, "Matches"], rows if fields else []))
        self._show_hits(results.hits, keep_place)

    def _show_group(self, place: int) -> None:
        if self.results:
            values, hits = [((), self.results.hits), *self.results.groups.items()][place]
            self._show_hits(hits)
            if values:
                self.summary.setText(
                    f"{len(hits):,} with {isolate(' '.join(values))}, of {self.summary.text()}"
                )

    def _show_hits(self, hits: Sequence[Hit], keep_place: bool = False) -> None:
        self.browser.show_hits(hits, keep_place)
        can_edit = bool(hits) and not self.browser.is_borrowed
        self.edit_action.setEnabled(can_edit)
        self.ask_action.setEnabled(can_edit)
        self.replace_action.setEnabled(bool(can_edit and self.results and self.results.query.names))
        self.summary.setText(describe_hits(self.results) if self.results else "")
