"""The classifier study's charts."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from workbench.figures.charts.style import MARKERS, finish, new_chart, palette

#: With more columns than this there is no room for a number in each square.
_NUMBERED = 14


def heat_map(
    columns: Sequence[tuple[str, str]],
    rows: Sequence[str],
    values: Mapping[tuple[int, int], float | None],
    measure: str,
    chosen: tuple[int, int] | None = None,
    dark: bool = False,
) -> Figure:
    """Draw a square for each cell of the study.

    A column is a classifier and a window. `values` is keyed by column and row, and holds None for a
    cell that was stopped before it finished.
    """
    figure, axes = new_chart(dark=dark, size=(10.0, 4.4))
    colours, grid = palette(dark=dark), np.full((len(rows), len(columns)), np.nan)
    for (x, y), value in values.items():
        if value is None:
            axes.plot(x, y, marker="x", color=colours.muted)
        else:
            grid[y, x] = value
    image = axes.imshow(grid, cmap="viridis", aspect="auto")
    figure.colorbar(image, label=f"{measure} (%)", pad=0.015, aspect=30).outline.set_visible(False)
    for (x, y), value in values.items():
        if value is not None and len(columns) <= _NUMBERED:
            ink = "#111111" if value > (np.nanmin(grid) + np.nanmax(grid)) / 2 else "#ffffff"
            axes.text(x, y, f"{value:.1f}", ha="center", va="center", fontsize=8, color=ink)
    start = 0
    for title, group in itertools.groupby(columns, key=lambda column: column[0]):
        end = start + len(list(group))
        middle, above = (start + end - 1) / 2, axes.get_xaxis_transform()
        fitted = title if end - start > len(columns) / 7 else title.replace(" ", "\n")
        axes.text(middle, 1.015, fitted, transform=above, ha="center", va="bottom", fontsize=9)
        if start:
            axes.axvline(start - 0.5, color=colours.background, linewidth=4)
        start = end
    if chosen:
        corner = chosen[0] - 0.5, chosen[1] - 0.5
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=colours.colour(4), lw=2.5, zorder=3))
    windows = [window for _, window in columns]
    axes.set_xticks(range(len(columns)), windows, rotation=90 if len(columns) > _NUMBERED else 0)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_xlabel("Window (queue × stack)")
    return finish(figure, dark=dark, grid="")


def scatter(
    series: Mapping[str, Sequence[tuple[float, float]]],
    measure: str,
    chosen: tuple[float, float] | None = None,
    dark: bool = False,
) -> Figure:
    """Plot each cell's classification accuracy against a parsing score, by classifier."""
    figure, axes = new_chart(dark=dark)
    for (title, points), marker in zip(series.items(), itertools.cycle(MARKERS)):
        axes.plot(*zip(*points, strict=True), marker, label=title, markersize=5, alpha=0.75, mew=0)
    if chosen:
        axes.plot(*chosen, "o", markersize=13, mfc="none", mec=palette(dark=dark).text, mew=1.5)
    if series:
        axes.legend(loc="upper left", fontsize=9)
    axes.set_xlabel("Classification accuracy (%)")
    axes.set_ylabel(f"Parsing: {measure} (%)")
    return finish(figure, dark=dark, grid="both")
