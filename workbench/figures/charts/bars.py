"""Bar charts with one row for each group: row n lies at y = n, from the top."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from workbench.figures.charts import style
from workbench.figures.text.characters import shortened
from workbench.figures.text.labels import directed
from workbench.treebank.text.direction import is_rtl

MAX_ROWS = 16

_THICKNESS = 0.84
_LONGEST_NAME = 50


def bar_chart(
    names: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    measure: str,
    dark: bool = False,
    rates: bool = True,
) -> Figure:
    """Draw the first MAX_ROWS groups, with a bar for each series. `rates` are out of 100."""
    shown = [shortened(name, _LONGEST_NAME) for name in names[:MAX_ROWS]]
    figure, axes = style.new_chart(
        dark=dark, size=(6.4, 1.4 + len(shown) * (0.14 + 0.1 * len(series)))
    )
    colours = style.palette(dark=dark)
    height = _THICKNESS / max(len(series), 1)
    for number, (name, values) in enumerate(series.items()):
        rows = [row + (number + 0.5) * height - _THICKNESS / 2 for row in range(len(shown))]
        bars = axes.barh(rows, [value or 0 for value in values[: len(shown)]], height, label=name)
        if len(series) * len(shown) <= 2 * MAX_ROWS:
            pattern = "{:.1f}" if rates else "{:,.0f}"
            size = 7.5 if len(series) == 1 else 6.5
            labels = ["" if v is None else pattern.format(v) for v in values[: len(shown)]]
            axes.bar_label(bars, labels, padding=3, fontsize=size, color=colours.muted)
    axes.set_yticks(range(len(shown)), [_from_the_left(name) for name in shown])
    axes.set_ylim(max(len(shown), 4) - 0.5, -0.5)
    axes.margins(x=0.1)
    if rates:
        axes.set_xticks(range(0, 101, 20))
        axes.set_xlim(0, 110)
    else:
        axes.set_xlim(0, max(axes.get_xlim()[1], 1))
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    cut = f" (the first {MAX_ROWS} of {len(names):,})" if len(names) > MAX_ROWS else ""
    axes.set_xlabel(measure + cut, fontsize=9)
    if len(series) > 1:
        figure.legend(loc="outside upper center", ncols=len(series), fontsize=9)
    return style.finish(figure, dark=dark, grid="x")


def _from_the_left(name: str) -> str:
    """Make a name run from the left, so that a count after it stays last.

    Right-to-left words in it are isolated, which keeps their signs and digits with them.
    """
    if "\u2069" in name:
        return directed(name, rtl=False)
    phrases = ((rtl, " ".join(words)) for rtl, words in groupby(name.split(" "), is_rtl))
    text = " ".join(f"\u2067{words}\u2069" if rtl else words for rtl, words in phrases)
    return directed(text, rtl=False)


def bar_at(y: float, rows: int, series: int) -> tuple[int, int] | None:
    """Return the row and the series of the bar at a height of the chart."""
    row = round(y)
    if not 0 <= row < min(rows, MAX_ROWS):
        return None
    number = int((y - row + _THICKNESS / 2) / _THICKNESS * series)
    return row, max(0, min(number, series - 1))
