"""One view of an analysis: a table, its chart, and the way from either to the words behind them.

matplotlib is imported only when a chart is drawn, so that printing a table does not wait for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from workbench.figures.tables import Table
from workbench.figures.text.characters import shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
#: A place is a row and a column of a sheet's table.
Place = tuple[int, int]


class Chart(Protocol):
    def draw(self, dark: bool) -> "Figure": ...

    def place_at(self, x: float, y: float) -> Place | None:
        """Return the cell of the table that is drawn at this point."""


@dataclass(frozen=True)
class Sheet(Generic[T]):
    title: str
    #: The note says how to read the sheet, or why it is empty.
    note: str
    table: Table
    chart: Chart | None
    #: Given a row and a column, this returns the words or sentences that the cell counts.
    select: Callable[[int, int], T]

    def hidden(self, hide: Callable[[str], str] | None) -> "Sheet[T]":
        """Return the sheet with each text passed through `hide`, which replaces private words."""
        chart = self.chart
        # Of the charts, only a bar chart can have the user's words as labels.
        if hide and isinstance(chart, Bars):
            chart = chart.hidden(hide)
        return replace(self, table=self.table.hidden(hide), chart=chart)


@dataclass(frozen=True)
class Bars:
    """Some columns of a table as bars, beside the name of each row."""

    table: Table
    names: Sequence[str]
    columns: Sequence[int]
    measure: str
    rates: bool = True

    def hidden(self, hide: Callable[[str], str]) -> "Bars":
        # A bar's name may be cut short, so it is made again from the whole name in the table.
        names = []
        for name, (whole, *_) in zip(self.names, self.table.rows, strict=True):
            if isinstance(whole, str) and (hidden := hide(whole)) != whole:
                _, bracket, count = name.rpartition(" (")
                name = shortened(hidden, 30) + bracket + count if bracket else hidden
            names.append(name)
        return replace(self, names=names)

    def draw(self, dark: bool) -> "Figure":
        from workbench.figures.charts.bars import bar_chart

        series: dict[str, Any] = {
            self.table.headers[column]: [row[column] for row in self.table.rows]
            for column in self.columns
        }
        return bar_chart(self.names, series, self.measure, dark, self.rates)

    def place_at(self, x: float, y: float) -> Place | None:
        from workbench.figures.charts.bars import bar_at

        bar = bar_at(y, len(self.names), len(self.columns))
        return (bar[0], self.columns[bar[1]]) if bar else None


@dataclass(frozen=True)
class Matrix:
    """A confusion matrix, for a table whose first column names the rows."""

    labels: Sequence[str]
    counts: Sequence[Sequence[int]]

    def draw(self, dark: bool) -> "Figure":
        from workbench.figures.charts.matrix import matrix_chart

        return matrix_chart(self.labels, self.counts, dark)

    def place_at(self, x: float, y: float) -> Place | None:
        from workbench.figures.charts.matrix import cell_at

        cell = cell_at(x, y, len(self.labels))
        return (cell[0], cell[1] + 1) if cell else None


@dataclass(frozen=True)
class Reliability:
    #: Each band is its lowest confidence, mean confidence, share right and number of words.
    bands: Sequence[tuple[int, float, float, int]]

    def draw(self, dark: bool) -> "Figure":
        from workbench.figures.charts.calibration import calibration_chart

        return calibration_chart(self.bands, dark)

    def place_at(self, x: float, y: float) -> Place | None:
        return next(((n, 0) for n, (low, *_) in enumerate(self.bands) if low <= x < low + 10), None)


def bar_label(name: str, count: int) -> str:
    """Return the label of a bar: its name, cut short if need be, and its count."""
    return f"{shortened(name, 30)} ({count:,})"
