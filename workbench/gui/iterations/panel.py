"""The Iterations panel."""

from workbench.gui.iterations.forecast import ForecastView
from workbench.gui.iterations.runs import RunsView
from workbench.gui.iterations.silver import SilverView
from workbench.gui.panel import MARGINS, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import TitledTabs, column_in


class IterationsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.runs = RunsView(session)
        self.silver = SilverView(session)
        self.forecast = ForecastView(session)
        self.tabs = TitledTabs("Iterations")
        self.tabs.addTab(self.runs, "Runs")
        self.tabs.addTab(self.silver, "Silver treebank")
        self.tabs.addTab(self.forecast, "Learning curve")
        self.tabs.currentChanged.connect(self.activated)
        self.setFocusProxy(self.tabs.bar)
        self.addActions(self.runs.actions())
        column_in(self, self.tabs, margins=MARGINS)

    def activated(self) -> None:
        if self.tabs.currentWidget() is self.silver:
            self.silver.activated()
