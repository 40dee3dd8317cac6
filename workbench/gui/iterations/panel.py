"""The Iterations panel holds its three views as tabs."""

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
        self.tabs = TitledTabs("Iterations")
        self.tabs.addTab(self.runs, "Runs")
        self._silver = self.tabs.add_later(lambda: SilverView(session), "Silver treebank")
        self._forecast = self.tabs.add_later(lambda: ForecastView(session), "Learning curve")
        self.tabs.currentChanged.connect(self.activated)
        self.setFocusProxy(self.tabs.bar)
        self.addActions(self.runs.actions())
        column_in(self, self.tabs, margins=MARGINS)

    @property
    def silver(self) -> SilverView:
        return self._silver()

    @property
    def forecast(self) -> ForecastView:
        return self._forecast()

    def closing(self) -> None:
        self.runs.setup.remember()

    def activated(self) -> None:
        if isinstance(self.tabs.currentWidget(), SilverView):
            self.silver.activated()
        elif self.tabs.currentWidget() is self.runs:
            self.runs.setup.advise()
