"""Why the parser fails, where the gold trees may, and what the corpus holds."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QTabBar, QVBoxLayout

from workbench.gui.analysis.annotators import AnnotatorsTab
from workbench.gui.analysis.compare import CompareTab
from workbench.gui.analysis.errors import ErrorsTab
from workbench.gui.analysis.release import ReleaseDialog
from workbench.gui.analysis.statistics import StatisticsTab
from workbench.gui.analysis.suspects import SuspectsTab
from workbench.gui.analysis.tab import Tab
from workbench.gui.panel import MARGIN, SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import button, label, row


class AnalysisPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.errors = ErrorsTab(session)
        self.compare = CompareTab(session)
        self.suspects = SuspectsTab(session)
        self.annotators = AnnotatorsTab(session)
        self.statistics = StatisticsTab(session)
        self._tabs: dict[str, Tab] = {
            "Parser errors": self.errors,
            "Compare": self.compare,
            "Likely errors in gold": self.suspects,
            "Two annotators": self.annotators,
            "Statistics": self.statistics,
        }
        self.bar = QTabBar(expanding=False)
        self.bar.setAccessibleName("Analyses")
        self._stack = QStackedWidget()
        for number, (name, tab) in enumerate(self._tabs.items(), 1):
            self.bar.addTab(name)
            self._stack.addWidget(tab)
            self.add_command(name, partial(self.show_tab, tab), f"Alt+{number}")
        self.bar.currentChanged.connect(self._turn)
        release = button("Make a UD release…", lambda: ReleaseDialog(self, session).open())
        top = row(label("Analysis", "title"), self.bar, None, release)
        top.insertSpacing(1, MARGIN)
        column = QVBoxLayout(self)
        column.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        column.setSpacing(SPACING)
        column.addLayout(top)
        column.addWidget(self._stack, 1)
        self.setTabOrder(self.bar, release)

    @property
    def _tab(self) -> Tab:
        return [*self._tabs.values()][self.bar.currentIndex()]

    def show_tab(self, tab: Tab) -> None:
        self.bar.setCurrentIndex(self._stack.indexOf(tab))
        self.activated()

    def _turn(self) -> None:
        self._stack.setCurrentWidget(self._tab)
        self.activated()

    def activated(self) -> None:
        self._tab.activated()
        self._tab.pages.currentWidget().setFocus()
