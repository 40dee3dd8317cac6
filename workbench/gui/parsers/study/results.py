"""This view shows the study's cells as tables, a heat map and a scatter chart."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.experiments.classifier_study.results import COLUMNS, MEASURES, CellResults
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    ChartView,
    EmptyState,
    ResultTable,
    button,
    column_in,
    combo,
    label,
    row,
    stacked,
)
from workbench.project.stored.study import GridCell

_HINT = (
    "The study trains the best-first parser with each classifier, feature set and window, and "
    "scores it on the dev trees. The classifier that is right most often need not parse best."
)


class StudyResults(Card):
    #: The user wants this `GridCell` as the project's parser.
    adopted = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.results = CellResults({})
        self._picked: GridCell | None = None
        self.summary = label(wrap=True)
        self.table = ResultTable("Classifier study", stretch=1)
        self.by_window = ResultTable("Features by windows", stretch=1)
        self.heat_map = ChartView(session, "Heat map")
        self.scatter = ChartView(session, "Classifying against parsing")
        self.measure = combo("Measure", MEASURES)
        self.views = QTabWidget()
        self.views.addTab(self.table, "Table")
        for view in (self.by_window, self.heat_map, self.scatter):
            self.views.addTab(view, view.accessibleName())
        self._detail = label(role="muted", wrap=True)
        self.export_button = button("Export…", self._export, icon="export")
        self.adopt_button = button("Use as the project's parser", self._adopt)
        controls = self.measure, self.export_button, self.adopt_button
        line = row(self._detail, *controls, grow=self._detail)
        filled = QWidget()
        column_in(filled, self.summary, self.views, line, grow=self.views)
        self._pages = stacked(EmptyState("Which classifier parses best?", _HINT, "table"), filled)
        self.body.addWidget(self._pages)
        self.table.row_selected.connect(self._row_selected)
        self.table.row_activated.connect(self._adopt)
        self.heat_map.clicked.connect(lambda x, y: self._pick(self.results.cell_at(x, y)))
        self.scatter.clicked.connect(
            lambda x, y: self._pick(self.results.cell_near(x, y, self.measure.currentData()))
        )
        self.measure.currentIndexChanged.connect(self._show_measure)
        self.views.currentChanged.connect(lambda place: self.measure.setVisible(place > 0))
        self.measure.hide()

    @property
    def chosen(self) -> GridCell | None:
        """This is the selected cell, or else the one that parses best."""
        return self._picked if self._picked in self.results.outcomes else self.results.best("las")

    def show_results(self, results: CellResults) -> None:
        self.results = results
        self._pages.setCurrentIndex(1 if results.cells else 0)
        self.summary.setText(results.summary)
        scrolled = self.table.verticalScrollBar().value()
        table = results.table()
        self.table.show_table(table, [COLUMNS[name] for name in table.headers])
        self._pick(self._picked)
        self.table.verticalScrollBar().setValue(scrolled)
        self._show_measure()

    def _show_measure(self) -> None:
        scrolled = self.by_window.verticalScrollBar().value()
        self.by_window.show_table(self.results.by_window(self.measure.currentData()))
        self.by_window.verticalScrollBar().setValue(scrolled)
        self._draw()

    def _pick(self, cell: GridCell | None) -> None:
        if cell and cell in self.results.outcomes:
            self.table.select(self.results.cells.index(cell))

    def _row_selected(self, place: int) -> None:
        self._picked = self.results.cells[place]
        self._draw()

    def _draw(self) -> None:
        results, measure, cell = self.results, self.measure.currentData(), self.chosen
        self.adopt_button.setEnabled(cell in results.finished)
        self._detail.setText(results.detail(cell) if cell else "")
        if results.cells:
            self.heat_map.show_chart(lambda dark: results.heat_map(measure, cell, dark))
            self.scatter.show_chart(lambda dark: results.scatter(measure, cell, dark))

    def _export(self) -> None:
        views = self.table, self.by_window, self.heat_map, self.scatter
        views[self.views.currentIndex()].save_as()

    def _adopt(self) -> None:
        if self.chosen in self.results.finished:
            self.adopted.emit(self.chosen)
