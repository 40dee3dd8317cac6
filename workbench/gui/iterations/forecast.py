"""This tab draws the learning curve, and says what 100 more trees would bring."""

from functools import partial
from typing import TYPE_CHECKING

from workbench.gui.iterations.results import draw_curves
from workbench.gui.panel import Panel
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    ChartView,
    EmptyState,
    button,
    column_in,
    label,
    row,
    stacked,
)
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.experiments.forecast import Forecast

_ABOUT = (
    "The project's parser is trained on more and more of your trees. "
    "The curve of its dev scores shows what 100 more would bring."
)


class ForecastView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.empty = EmptyState("", icon="iterations")
        self.answer = label(role="heading", wrap=True)
        self._chart = ChartView(session, "Learning curve")
        card = Card()
        line = row(self.answer, button("Estimate again", self._estimate), grow=self.answer)
        self._note = label(role="muted", wrap=True)
        card.body.add(line, self._chart, self._note, grow=self._chart)
        self._pages = stacked(self.empty, card)
        column_in(self, self._pages)
        self._rest()

    def _rest(self) -> None:
        self.empty.say("Are more trees worth it?", _ABOUT, "Estimate", self._estimate)
        self._pages.setCurrentIndex(1 if self.answer.text() else 0)

    def _estimate(self) -> None:
        def work(progress: Progress) -> "Forecast":
            from workbench.experiments.forecast import forecast

            return forecast(self.session.project, progress)

        self.empty.say("Drawing the learning curve…", "You can go on working meanwhile.")
        self._pages.setCurrentIndex(0)
        job = self.session.jobs.start("Drawing the learning curve", work, self._show)
        job.finished.connect(self._rest)

    def _show(self, found: "Forecast") -> None:
        self.answer.setText(str(found))
        self._note.setText(found.note)
        self._chart.show_chart(partial(draw_curves, found.curves, "Training trees"))
