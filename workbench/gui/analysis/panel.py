"""Why the parser fails, where the gold trees may, and what the corpus holds."""

from functools import partial
from typing import cast

from PySide6.QtGui import QAction

from workbench.gui.analysis.release import ReleaseDialog
from workbench.gui.analysis.review.annotators import AnnotatorsTab
from workbench.gui.analysis.review.suspects import SuspectsTab
from workbench.gui.analysis.scores.compare import CompareTab
from workbench.gui.analysis.scores.errors import ErrorsTab
from workbench.gui.analysis.statistics import StatisticsTab
from workbench.gui.analysis.tab import AnalysisTab
from workbench.gui.panel import MARGINS, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import TitledTabs, button, column_in


class AnalysisPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.errors = ErrorsTab(session)
        self.compare = CompareTab(session)
        self.suspects = SuspectsTab(session)
        self.annotators = AnnotatorsTab(session)
        self.statistics = StatisticsTab(session)
        release = button("Make a UD release…", lambda: ReleaseDialog(self, session).open())
        self.tabs = TitledTabs("Analysis", release)
        named = {
            "Parser errors": self.errors,
            "Compare": self.compare,
            "Likely errors in gold": self.suspects,
            "Two annotators": self.annotators,
            "Statistics": self.statistics,
        }
        for number, (name, tab) in enumerate(named.items(), 1):
            self.tabs.addTab(tab, name)
            self.add_command(name, partial(self.show_tab, tab), f"Alt+{number}")
        self.tabs.currentChanged.connect(lambda: self._tab.activated())
        column_in(self, self.tabs, margins=MARGINS)

    @property
    def _tab(self) -> AnalysisTab:
        return cast(AnalysisTab, self.tabs.currentWidget())

    def show_tab(self, tab: AnalysisTab) -> None:
        self.tabs.setCurrentWidget(tab)
        self.session.show_panel("analysis")
        self.activated()

    def activated(self) -> None:
        self._tab.activated()
        if page := self._tab.pages.currentWidget():
            page.setFocus()

    def commands(self) -> list[QAction]:
        return [*self.actions(), *self._tab.commands()]
