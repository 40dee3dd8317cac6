"""The Progress tab shows what the accepted trees cost, and when the pool will be done."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.annotation.meter import MEASURES, Meter, Trend, per_100
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.timekeeper import Timekeeper
from workbench.gui.editor.views.tabs import EditorTab
from workbench.gui.jobs import Latest
from workbench.gui.widgets import ChartView, ResultTable, column_in, combo, label, row, stacked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NO_TREES = "Accept some trees, and this will show what they cost you."


class ProgressTab(EditorTab):
    def __init__(self, state: EditorState, timekeeper: Timekeeper) -> None:
        super().__init__(state)
        self._timekeeper = timekeeper
        self._meter: Meter | None = None
        self._reading = Latest(self, state.session.jobs, "Reading the meter", delay=200)
        self.figures = {measure: label(role="heading") for measure in MEASURES}
        self.captions = {measure: label(wrap=True) for measure in MEASURES}
        self.forecast, self.left_out = label(wrap=True), label(role="hint", wrap=True)
        titles = {measure.key: measure.title for measure in MEASURES}
        self.view = combo("What to show", titles | {"": "Each tree"})
        self.chart = ChartView(state.session, "Cost per 100 words")
        self.chart.setMinimumSize(200, 70)
        self.table = ResultTable("Cost of each tree")
        self._details = stacked(self.chart, self.table)
        layout = row(self._summary(), self._details, spacing=16)
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        self.setLayout(layout)
        self.setFocusProxy(self.view)
        self.view.currentIndexChanged.connect(self._show_details)
        for signal in (state.opened, state.session.knowledge_changed):
            signal.connect(self.refresh)

    def _summary(self) -> QWidget:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        grid.addWidget(label("Per 100 words", "muted"), 0, 0, 1, 2)
        for place, measure in enumerate(MEASURES, 1):
            grid.addWidget(self.figures[measure], place, 0, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(self.captions[measure], place, 1)
        summary = QWidget()
        below = row(self.left_out, self.view, grow=self.left_out)
        below.setAlignment(self.view, Qt.AlignmentFlag.AlignBottom)
        column_in(summary, grid, self.forecast, spacing=4, margins=(8, 4)).add(None, below)
        return summary

    def fill(self) -> None:
        self._timekeeper.save()
        self._reading.request(lambda _: Meter.of(self.state.project), self._show)

    def _show(self, meter: Meter) -> None:
        self._meter = meter
        for measure, trend in meter.trends.items():
            caption = measure.title.lower()
            if trend.recent is None:
                self.figures[measure].setText("–")
                self.captions[measure].setText(caption)
            else:
                self.figures[measure].setText(trend.worded(trend.recent))
                self.captions[measure].setText(f"{caption} {trend.basis}")
        self.forecast.setText(str(meter.forecast) if meter.trees else _NO_TREES)
        self.left_out.setText(meter.left_out)
        self.view.setVisible(bool(meter.trees))
        self._details.setVisible(bool(meter.trees))
        self._show_details()

    def _show_details(self) -> None:
        if not self._meter:
            return
        trends = {measure.key: trend for measure, trend in self._meter.trends.items()}
        if trend := trends.get(self.view.currentData()):
            self.chart.show_chart(partial(_chart, trend) if trend.amounts else None)
        else:
            self.table.show_table(self._meter.table())
        self._details.setCurrentWidget(self.chart if trend else self.table)


def _chart(trend: Trend, dark: bool) -> "Figure":
    from workbench.figures.charts.effort import effort_chart

    trees = [(each.number, per_100([each])) for each in trend.amounts]
    return effort_chart(trees, trend.running, dark)
