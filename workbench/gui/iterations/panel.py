"""The Iterations panel."""

from PySide6.QtWidgets import QTabWidget, QVBoxLayout

from workbench.gui.iterations.forecast import ForecastView
from workbench.gui.iterations.runs import RunsView
from workbench.gui.iterations.silver import SilverView
from workbench.gui.panel import MARGIN, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import label


class IterationsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.runs = RunsView(session)
        self.silver = SilverView(session)
        self.forecast = ForecastView(session)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Iterations")
        self.tabs.addTab(self.runs, "Runs")
        self.tabs.addTab(self.silver, "Silver treebank")
        self.tabs.addTab(self.forecast, "Learning curve")
        self.tabs.currentChanged.connect(self.activated)
        self.setFocusProxy(self.tabs)
        self.addActions(self.runs.actions())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        layout.addWidget(label("Iterations", "title"))
        layout.addWidget(self.tabs, 1)

    def activated(self) -> None:
        if self.tabs.currentWidget() is self.silver:
            self.silver.activated()
