"""The Analysis panel shows where parsers and gold trees go wrong, and what the corpus holds."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

from PySide6.QtGui import QAction

from workbench.gui.analysis.release import ReleaseDialog
from workbench.gui.analysis.review.annotators import AnnotatorsTab
from workbench.gui.analysis.review.suspects import SuspectsTab
from workbench.gui.analysis.scores.compare import CompareTab
from workbench.gui.analysis.scores.errors import ErrorsTab
from workbench.gui.analysis.statistics import StatisticsTab
from workbench.gui.analysis.tab import AnalysisTab
from workbench.gui.analysis.team.tab import TeamTab
from workbench.gui.panel import MARGINS, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import TitledTabs, button, column_in

T = TypeVar("T", bound=AnalysisTab)

_TABS: dict[str, Callable[[Session], AnalysisTab]] = {
    "Parser errors": ErrorsTab,
    "Compare": CompareTab,
    "Likely errors in gold": SuspectsTab,
    "Two annotators": AnnotatorsTab,
    "Statistics": StatisticsTab,
    "Team": TeamTab,
}


class AnalysisPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        release = button("Make a UD release…", lambda: ReleaseDialog(self, session).open())
        self.tabs = TitledTabs("Analysis", release)
        for place, (name, kind) in enumerate(_TABS.items()):
            self.tabs.add_later(partial(kind, session), name)
            self.add_command(name, partial(self.show_tab, kind), f"Alt+{place + 1}")
        self.tabs.currentChanged.connect(lambda: self._tab.activated())
        column_in(self, self.tabs, margins=MARGINS)

    @property
    def _tab(self) -> AnalysisTab:
        return cast(AnalysisTab, self.tabs.currentWidget())

    def show_tab(self, kind: Callable[[Session], T]) -> T:
        self.tabs.bar.setCurrentIndex(list(_TABS.values()).index(kind))
        self.session.show_panel("analysis")
        self.activated()
        return cast(T, self._tab)

    def activated(self) -> None:
        self._tab.activated()
        if page := self._tab.pages.currentWidget():
            page.setFocus()

    def commands(self) -> list[QAction]:
        return [*self.actions(), *self._tab.commands()]
