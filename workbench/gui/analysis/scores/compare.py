"""This tab shows what one system fixed and broke, and whether that is more than chance."""

from workbench.analysis.sheets import views
from workbench.analysis.sheets.cases import ChosenWords
from workbench.analysis.sheets.comparison import comparison_sheet
from workbench.analysis.sheets.sheet import Sheet
from workbench.analysis.sources import JudgedSystem
from workbench.gui.analysis.scores.tab import SystemsTab
from workbench.gui.session import Session
from workbench.gui.widgets import label, row
from workbench.progress import Progress
from workbench.scoring import groupings
from workbench.scoring.significance import contrast


class CompareTab(SystemsTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, ["Before", "After"], {"Changes by": groupings.TITLES})
        self.scores = label(role="figure")
        self.verdict = label(wrap=True)
        summary = row(label("LAS", "muted"), self.scores)
        summary.addSpacing(10)
        summary.addWidget(self.verdict, 1)
        self.results_column.insertLayout(0, summary)

    def make_sheet(
        self, systems: list[JudgedSystem], view: str, progress: Progress
    ) -> Sheet[ChosenWords]:
        before, after = systems
        return comparison_sheet(
            after.evaluation, before.evaluation, views.grouping_for(after, view)
        )

    def summarise(self, systems: list[JudgedSystem]) -> list[str]:
        before, after = (system.evaluation for system in systems)
        return [f"{before.scores.las:.2f} → {after.scores.las:.2f}", str(contrast(after, before))]

    def show_summary(self, texts: list[str]) -> None:
        self.scores.setText(texts[0])
        self.verdict.setText(texts[1])
