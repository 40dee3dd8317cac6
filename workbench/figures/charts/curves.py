"""Learning curves."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from workbench.figures.charts import style
from workbench.figures.charts.series import Curve


def learning_curves(
    curves: Sequence[Curve],
    x_label: str,
    dark: bool = False,
    y_label: str = "Score on dev (%)",
    chosen: float | None = None,
) -> Figure:
    """Draw curves with their intervals, and a vertical line at the `chosen` x."""
    figure, axes = style.new_chart(dark=dark)
    if chosen is not None:
        axes.axvline(chosen, color=style.palette(dark=dark).muted, linewidth=1)
    for curve in curves:
        colour = style.palette(dark=dark).colour(curve.colour)
        axes.plot(
            curve.x,
            curve.y,
            label=curve.name,
            color=colour,
            markersize=4.5,
            linewidth=1.8,
            linestyle=style.DASHES[curve.dash % len(style.DASHES)],
            marker=style.MARKERS[curve.dash % len(style.MARKERS)] if len(curve.x) < 40 else "",
        )
        if curve.band:
            low, high = zip(*curve.band, strict=True)
            axes.fill_between(curve.x, low, high, color=colour, alpha=0.13, linewidth=0)
            # At a single x the band would have no width, so it is drawn as a thick line.
            if len(set(curve.x)) == 1:
                axes.vlines(curve.x[0], low[0], high[0], color=colour, alpha=0.13, linewidth=14)
    if any(curve.band for curve in curves):
        muted = style.palette(dark=dark).muted
        axes.fill_between([], [], [], color=muted, alpha=0.2, linewidth=0, label="95% interval")
    if len({x for curve in curves for x in curve.x}) < 2:
        axes.set_xlim(-0.1, 1.1)
    axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", steps=[1, 2, 5, 10], integer=True))
    # The number of ticks is fixed. If it followed the chart's height, the labels could grow wider
    # after their room had been measured.
    axes.yaxis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 5, 10]))
    axes.set(xlabel=x_label, ylabel=y_label)
    if curves:
        figure.legend(loc="outside right upper", fontsize=9)
    return style.finish(figure, dark=dark)
