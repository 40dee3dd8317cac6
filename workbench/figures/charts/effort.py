"""What correcting trees has cost the linguist, as they add up."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from workbench.figures.charts.style import finish, new_chart


def effort_chart(rates: Sequence[float], dark: bool) -> Figure:
    """`rates` has the recent corrections per 100 words after each accepted tree."""
    figure, axes = new_chart(dark=dark)
    axes.plot(range(1, len(rates) + 1), rates, marker="o" if len(rates) < 50 else "", markersize=4)
    axes.set(xlabel="Trees accepted", ylabel="Per 100 words", ylim=(0, 1.15 * max(*rates, 1)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return finish(figure, dark=dark)
