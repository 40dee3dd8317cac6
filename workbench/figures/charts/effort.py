"""What correcting trees has cost the linguist, as they add up."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from workbench.figures.charts.style import finish, new_chart, palette

#: A point is a tree's number, and a cost per 100 words.
Point = tuple[int, float]


def effort_chart(trees: Sequence[Point], trend: Sequence[Point], dark: bool) -> Figure:
    """Draw a dot for each of the `trees`, and their `trend` as a line."""
    figure, axes = new_chart(dark=dark)
    colour = palette(dark=dark).colour(0)
    numbers, costs = zip(*trees, strict=True)
    axes.plot(numbers, costs, "o", markersize=3, color=colour, alpha=0.35 if trend else 1)
    if trend:
        axes.plot(*zip(*trend, strict=True), color=colour)
    # One short and costly tree must not flatten the line.
    highest = min(max(costs), 2.5 * max(cost for _, cost in trend or trees))
    axes.set(xlabel="Trees accepted", ylabel="Per 100 words", ylim=(0, 1.15 * max(highest, 1)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    return finish(figure, dark=dark)
