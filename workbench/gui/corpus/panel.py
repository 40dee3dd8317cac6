"""The Corpus panel has tabs for the sentences, the search, the lexicon and the problems."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QAction

from workbench.gui.corpus.browser import Browser
from workbench.gui.lazy import LazyPanel
from workbench.gui.panel import MARGINS, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import TitledTabs, button, column_in

if TYPE_CHECKING:
    from workbench.gui.corpus.search.view import SearchView


class CorpusPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.browser = Browser(session)
        self.search = LazyPanel(session, "workbench.gui.corpus.search.view:SearchView")
        self.lexicon = LazyPanel(session, "workbench.gui.corpus.lexicon.view:LexiconView")
        self.problems = LazyPanel(session, "workbench.gui.corpus.problems.view:ProblemsView")
        self.import_button = button("Import…", session.import_requested.emit, icon="import")
        self.export_button = button("Export…", session.export_requested.emit, icon="export")
        self.tabs = TitledTabs("Corpus", self.import_button, self.export_button)
        self.tabs.addTab(self.browser, "Sentences")
        self.tabs.addTab(self.search, "Search")
        self.tabs.addTab(self.lexicon, "Lexicon")
        self.tabs.addTab(self.problems, "Problems")
        self.tabs.currentChanged.connect(self._turned)
        column_in(self, self.tabs, margins=MARGINS)
        self.setFocusProxy(self.browser)
        self.add_command("Search by pattern", self.show_search)
        self.add_command("Show the lexicon", lambda: self.tabs.setCurrentWidget(self.lexicon))
        self.add_command("List the problems", lambda: self.tabs.setCurrentWidget(self.problems))

    @property
    def view(self) -> Panel:
        shown = self.tabs.currentWidget()
        return shown.panel if isinstance(shown, LazyPanel) else self.browser

    @property
    def matched_ids(self) -> Sequence[int]:
        """These are the sentences that the last search found."""
        return cast("SearchView", self.search.built).matched_ids if self.search.built else ()

    def focus_search(self) -> None:
        """Put the cursor in the search that is on show, or else in the table's filter."""
        if self.tabs.currentWidget() is self.search:
            self.show_search()
        else:
            self.tabs.setCurrentWidget(self.browser)
            self.browser.filters.text.setFocus()
            self.browser.filters.text.selectAll()

    def show_search(self) -> None:
        self.tabs.setCurrentWidget(self.search)
        self.search.panel.setFocus()

    def commands(self) -> list[QAction]:
        return self.view.commands() + self.actions()

    def activated(self) -> None:
        self.setFocusProxy(self.view)
        self.view.activated()

    def closing(self) -> None:
        self.browser.closing()
        self.search.closing()
        self.problems.closing()

    def _turned(self) -> None:
        self.activated()
        if not self.tabs.bar.hasFocus():
            self.setFocus()
