"""This view shows a run's curves and tables, and can lay other runs over them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QTabWidget

from workbench.experiments.bootstrap import views
from workbench.figures.charts.series import Curve
from workbench.gui.session import Session
from workbench.gui.widgets import Card, ChartView, ResultTable, combo, label, row, tool_button
from workbench.project.stored.runs import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ALL_MEASURES = "LAS, UAS and LA"
_NO_CURVES = "The curves begin when the baseline has been trained and scored."


def draw_curves(curves: list[Curve], axis: str, dark: bool) -> "Figure":
    from workbench.figures.charts.curves import learning_curves

    return learning_curves(curves, axis, dark)


class RunResults(QSplitter):
    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._every: list[Run] = []
        self._run: Run | None = None
        self._drawn: tuple[list[Curve], str] = [], ""
        self._overlaid: set[int] = set()
        self._measure_chosen = False
        self.measure = combo("Score", {name: name for name in (_ALL_MEASURES, *views.MEASURES)})
        self.axis = combo("Against", {name: name for name in views.AXES})
        self.compare = QPushButton("Compare with")
        self.compare.setMenu(QMenu(self.compare))
        self.chart = ChartView(session, "Learning curves")
        self._summary = label(role="muted", wrap=True)
        card = Card()
        save = tool_button(self.chart.save_action)
        card.body.addLayout(
            row(self.measure, label("against", "muted"), self.axis, None, self.compare, save)
        )
        card.body.add(self.chart, self._summary, grow=self.chart)
        self.iterations = ResultTable("Iterations", stretch=0)
        self.test = ResultTable("Test", stretch=0)
        self.settings = ResultTable("Settings", stretch=1)
        self.all_runs = ResultTable("All runs", stretch=1)
        self.tables = QTabWidget()
        for table in (self.iterations, self.test, self.settings, self.all_runs):
            self.tables.addTab(table, table.accessibleName())
        self.addWidget(card)
        self.addWidget(self.tables)
        self.setSizes([300, 190])
        self.axis.currentIndexChanged.connect(self._draw)
        self.measure.activated.connect(self._keep_measure)
        self.chart.clicked.connect(self._select_nearest)

    def show_run(self, run: Run, every: list[Run]) -> None:
        if (run, every) == (self._run, self._every):
            return
        chosen = self.iterations.selected_row if self._run and self._run.id == run.id else None
        if self._run and chosen == len(self._run.iterations) - 1:
            chosen = None
        self._run, self._every = run, every
        self.iterations.show_table(views.iteration_table(run))
        self.test.show_table(tested := views.test_table(run))
        self.tables.setTabVisible(self.tables.indexOf(self.test), bool(tested.rows))
        self.settings.show_table(views.settings_table(run))
        self.all_runs.show_table(views.runs_table(every))
        if run.iterations:
            self.iterations.select(len(run.iterations) - 1 if chosen is None else chosen)
        self._list_others()
        self._draw()

    def overlay(self, ids: set[int]) -> None:
        self._overlaid = ids
        self._list_others()
        self._draw()

    def _list_others(self) -> None:
        menu = self.compare.menu()
        menu.clear()
        for other in self._every:
            if other != self._run:
                item = menu.addAction(f"Run {other.id}: {other.name}")
                item.setCheckable(True)
                item.setChecked(other.id in self._overlaid)
                # The connection is queued, because the choice rebuilds the menu that it was made
                # in.
                item.triggered.connect(
                    partial(self._toggle, other.id), Qt.ConnectionType.QueuedConnection
                )
        self.compare.setEnabled(not menu.isEmpty())

    def _toggle(self, run: int, _: bool = False) -> None:
        self.overlay(self._overlaid ^ {run})

    def _keep_measure(self) -> None:
        self._measure_chosen = True
        self._draw()

    def _draw(self) -> None:
        if not self._run:
            return
        others = [run for run in self._every if run.id in self._overlaid and run != self._run]
        shown, axis = [self._run, *others], self.axis.currentText()
        if not self._measure_chosen:
            # Three scores of several parsers or runs are too many lines to read.
            crowded = len(views.curves_of(shown)) > 1
            with QSignalBlocker(self.measure):
                self.measure.setCurrentText("LAS" if crowded else _ALL_MEASURES)
        measure = self.measure.currentText()
        measures = views.MEASURES if measure == _ALL_MEASURES else [measure]
        curves = views.curves_of(shown, axis, measures)
        if (curves, axis) != self._drawn:
            self._drawn = curves, axis
            self.chart.show_chart(partial(draw_curves, curves, axis) if curves else None)
        self._summary.setText(views.comparison_note(shown) if curves else _NO_CURVES)

    def _select_nearest(self, x: float, _: float) -> None:
        if self._run and self._run.iterations:
            field = views.AXES[self.axis.currentText()]
            nearest = min(self._run.iterations, key=lambda each: abs(getattr(each, field) - x))
            self.iterations.select(nearest.number)
