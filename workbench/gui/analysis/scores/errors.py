"""This tab shows where one system goes wrong."""

from workbench.analysis.sheets import views
from workbench.analysis.sheets.cases import ChosenWords
from workbench.analysis.sheets.sheet import Sheet
from workbench.analysis.sources import JudgedSystem
from workbench.gui.analysis.scores.tab import SystemsTab
from workbench.gui.session import Session
from workbench.gui.widgets import label
from workbench.gui.widgets.basics import tooltip
from workbench.progress import Progress
from workbench.scoring import groupings
from workbench.scoring.effort import figures_of

_MEASURES = {
    "LAS": "The share of words with the right head and the right relation.",
    "UAS": "The share of words with the right head.",
    "LA": "The share of words with the right relation.",
    "To fix": "Words in 100 that are wrong in any way: splitting, lemma, tags, head or relation.",
}


class ErrorsTab(SystemsTab):
    def __init__(self, session: Session) -> None:
        sections = {"Mistakes": views.DIAGNOSES, "Scores by": groupings.TITLES}
        super().__init__(session, ["System"], sections)
        self.views.choose("deprel")
        self.figures = {name: label("–", "figure") for name in _MEASURES}
        for name, figure in self.figures.items():
            figure.setToolTip(tooltip(_MEASURES[name]))
            self.controls.addSpacing(10)
            self.controls.addWidget(label(name, "muted"))
            self.controls.addWidget(figure)
        self.pages.currentChanged.connect(self._page_changed)

    def _page_changed(self) -> None:
        if self.pages.currentWidget() is self.empty:
            self.show_summary(["–"] * len(self.figures))

    def make_sheet(
        self, systems: list[JudgedSystem], view: str, progress: Progress
    ) -> Sheet[ChosenWords]:
        return views.error_sheet(systems[0], view, progress)

    def summarise(self, systems: list[JudgedSystem]) -> list[str]:
        scores = figures_of(systems[0].evaluation)
        scores["To fix"] = scores["to_fix_per_100"]
        return [f"{scores[name]:.2f}" for name in _MEASURES]

    def show_summary(self, texts: list[str]) -> None:
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
