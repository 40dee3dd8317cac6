"""A study's outcomes as JSON, as a table, in words, and as what its charts show."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from workbench.figures.tables import Table
from workbench.models.classifiers import CLASSIFIERS
from workbench.models.parsers.best_first.settings import FEATURE_SETS
from workbench.project.stored.study import CellScores, GridCell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Charts can show these fields of an outcome, under these names.
MEASURES = {"las": "LAS", "uas": "UAS", "la": "LA", "accuracy": "Classification accuracy"}
COLUMNS = {
    "Classifier": "What recommends each action.",
    "Features": "What it knows of each item.",
    "Window": "Items of the queue × items of the stack.",
    "Note": "Whether the cell ran past its time budget.",
    "Accuracy": "The share of the dev trees' states in which it recommends the right action.",
    "UAS": "The share of dev words with the right head.",
    "LAS": "The share of dev words with the right head and relation.",
    "LA": "The share of dev words with the right relation.",
    "Training (s)": "Processor seconds to train.",
    "µs per relation": "Processor time to parse one word, in millionths of a second.",
}


class CellResults:
    def __init__(self, outcomes: Mapping[GridCell, CellScores]) -> None:
        classifiers = list(CLASSIFIERS)
        self.outcomes = dict(outcomes)
        self.cells = sorted(
            outcomes,
            key=lambda c: (
                classifiers.index(c.classifier),
                FEATURE_SETS.index(c.features),
                c.window,
            ),
        )
        self.finished = [cell for cell in self.cells if outcomes[cell].stopped_after is None]
        #: The heat map's columns are windows within classifiers, and its rows feature sets.
        self.columns = sorted(
            {(cell.classifier, cell.window) for cell in self.cells},
            key=lambda column: (classifiers.index(column[0]), column[1]),
        )
        self.rows = [name for name in FEATURE_SETS if any(c.features == name for c in self.cells)]

    def value(self, cell: GridCell, measure: str) -> float:
        return float(getattr(self.outcomes[cell], measure))

    def best(self, measure: str) -> GridCell | None:
        return max(self.finished, key=lambda cell: self.value(cell, measure), default=None)

    def describe(self, cell: GridCell) -> str:
        return f"{CLASSIFIERS[cell.classifier].title}, {cell.features}, {cell.window}"

    def detail(self, cell: GridCell) -> str:
        if cell not in self.finished:
            return f"{self.describe(cell)}: stopped at its time budget"
        accuracy, las = self._point(cell, "las")
        return f"{self.describe(cell)}: accuracy {accuracy:.1f}, LAS {las:.1f}"

    @property
    def summary(self) -> str:
        parser, classifier = self.best("las"), self.best("accuracy")
        if not (parser and classifier):
            return "No cell finished within its time budget."
        said = f"Best parser: {self.describe(parser)} (LAS {self.value(parser, 'las'):.1f})."
        if parser == classifier:
            return f"{said} It also classifies best."
        las = self.value(classifier, "las")
        return f"{said} Best classifier: {self.describe(classifier)} (LAS {las:.1f})."

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "classifier": cell.classifier,
                "features": cell.features,
                "window": cell.window,
                "accuracy": outcome.accuracy,
                "UAS": outcome.uas,
                "LAS": outcome.las,
                "LA": outcome.la,
                "training_seconds": outcome.training_seconds,
                "seconds_per_relation": outcome.seconds_per_relation,
                "stopped": outcome.stopped_after is not None,
            }
            for cell in self.cells
            for outcome in [self.outcomes[cell]]
        ]

    def table(self) -> Table:
        """Tabulate `cells`. The column of notes is there only if a cell was stopped."""
        noted = len(self.finished) < len(self.cells)
        rows = []
        for cell in self.cells:
            got = self.outcomes[cell]
            row: list[Any] = [CLASSIFIERS[cell.classifier].title, cell.features, cell.window]
            if noted:
                row.append(f"stopped after {got.stopped_after:g} s" if got.stopped_after else "")
            microseconds = got.seconds_per_relation and 1e6 * got.seconds_per_relation
            row += [got.accuracy, got.uas, got.las, got.la, got.training_seconds, microseconds]
            rows.append(tuple(row))
        return Table([name for name in COLUMNS if noted or name != "Note"], rows)

    def by_window(self, measure: str) -> Table:
        """Tabulate one measure, by classifier and feature set in rows and window in columns."""
        windows = sorted({cell.window for cell in self.cells})
        rows: dict[tuple[str, str], dict[str, float | None]] = {}
        for cell in self.cells:
            row = rows.setdefault((CLASSIFIERS[cell.classifier].title, cell.features), {})
            row[cell.window] = getattr(self.outcomes[cell], measure)
        return Table(
            ["Classifier", "Features", *windows],
            [[*names, *map(row.get, windows)] for names, row in rows.items()],
        )

    def heat_map(self, measure: str, chosen: GridCell | None, dark: bool) -> "Figure":
        from workbench.figures.charts.study import heat_map

        values = {self._square(c): getattr(self.outcomes[c], measure) for c in self.cells}
        columns = [(CLASSIFIERS[name].title, window) for name, window in self.columns]
        square = self._square(chosen) if chosen else None
        return heat_map(columns, self.rows, values, MEASURES[measure], chosen=square, dark=dark)

    def cell_at(self, x: float, y: float) -> GridCell | None:
        """Return the cell at a point of the heat map."""
        return next((c for c in self.cells if self._square(c) == (round(x), round(y))), None)

    def scatter(self, measure: str, chosen: GridCell | None, dark: bool) -> "Figure":
        from workbench.figures.charts.study import scatter

        series: dict[str, list[tuple[float, float]]] = {}
        for cell in self.finished:
            title = CLASSIFIERS[cell.classifier].title
            series.setdefault(title, []).append(self._point(cell, measure))
        point = self._point(chosen, measure) if chosen and chosen in self.finished else None
        return scatter(series, MEASURES[measure], point, dark)

    def cell_near(self, x: float, y: float, measure: str) -> GridCell | None:
        """Return the cell nearest to a point of the scatter chart."""
        return min(
            self.finished,
            key=lambda cell: math.dist(self._point(cell, measure), (x, y)),
            default=None,
        )

    def _square(self, cell: GridCell) -> tuple[int, int]:
        return self.columns.index((cell.classifier, cell.window)), self.rows.index(cell.features)

    def _point(self, cell: GridCell, measure: str) -> tuple[float, float]:
        return self.value(cell, "accuracy"), self.value(cell, measure)
