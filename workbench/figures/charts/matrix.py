"""A confusion matrix: gold label n is the row at y = n, system label n the column at x = n."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from workbench.figures.charts import style
from workbench.figures.text.characters import shortened

MAX_LABELS = 20


def matrix_chart(
    labels: Sequence[str], counts: Sequence[Sequence[int]], dark: bool = False
) -> Figure:
    """Draw the counts, by gold and then system label, of the first MAX_LABELS labels.

    Only mistakes are shaded, since the large counts on the diagonal would make them all look pale.
    """
    shown = [shortened(label, 20) for label in labels[:MAX_LABELS]]
    size = len(shown)
    cells = np.array([row[:size] for row in counts[:size]], dtype=int).reshape(size, size)
    mistakes = np.where(np.eye(size, dtype=bool), 0, cells)
    figure, axes = style.new_chart(dark=dark, size=(2.4 + 0.27 * size, 2.0 + 0.22 * size))
    colours = style.palette(dark=dark)
    shade = PowerNorm(0.6, 0, mistakes.max(initial=1))
    edges = np.arange(size + 1) - 0.5
    shaded = np.ma.masked_equal(mistakes, 0)
    axes.pcolormesh(
        edges, edges, shaded, cmap=colours.heat, norm=shade, edgecolors=colours.grid, linewidth=0.3
    )
    for row, column in zip(*np.nonzero(cells), strict=True):
        if row == column:
            colour = colours.muted
        elif shade(mistakes[row, column]) > 0.7:
            colour = colours.background
        else:
            colour = colours.text
        axes.text(
            column,
            row,
            str(cells[row, column]),
            ha="center",
            va="center",
            fontsize=7.5,
            color=colour,
            in_layout=False,
        )
    axes.set_xticks(range(size), shown, rotation=50, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(size), shown)
    axes.invert_yaxis()
    cut = f" (the commonest {size} of {len(labels)})" if len(labels) > size else ""
    axes.set_xlabel("System" + cut, fontsize=9)
    axes.set_ylabel("Gold", fontsize=9)
    return style.finish(figure, dark=dark, grid="")


def cell_at(x: float, y: float, labels: int) -> tuple[int, int] | None:
    """Return the row and the column at a point of the chart."""
    cell = round(y), round(x)
    return cell if all(0 <= place < min(labels, MAX_LABELS) for place in cell) else None
