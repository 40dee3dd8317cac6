"""The one look of all charts.

Colours and text properties are set on each figure's own artists, never in matplotlib's global
settings, because charts are built in several threads.
"""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from workbench.figures.text import labels
from workbench.figures.text.fonts import font_families

#: Series differ in marker and dash as well as colour, so they survive printing in grey.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Palette:
    background: str
    text: str
    muted: str
    grid: str
    #: These are Okabe and Ito's colours, which most colour-blind readers can tell apart.
    series: tuple[str, ...]

    def colour(self, number: int) -> str:
        return self.series[number % len(self.series)]

    @property
    def heat(self) -> Colormap:
        """Return shades from the background to the first colour, which differ only in lightness."""
        return LinearSegmentedColormap.from_list("heat", [self.background, self.series[0]])


_OTHERS = ("#E69F00", "#009E73", "#CC79A7", "#D55E00")
LIGHT = Palette(
    background="#ffffff",
    text="#1f2328",
    muted="#656d76",
    grid="#e4e7eb",
    series=("#0072B2", *_OTHERS, "#56B4E9"),
)
DARK = Palette(
    background="#1e2126",
    text="#e6e8eb",
    muted="#9aa3ad",
    grid="#363b43",
    series=("#56B4E9", *_OTHERS, "#F0E442"),
)


def palette(dark: bool) -> Palette:
    return DARK if dark else LIGHT


def new_chart(dark: bool = False, size: tuple[float, float] = (7.0, 4.2)) -> tuple[Figure, Axes]:
    """Return a figure with one set of axes. Draw on it, then return `finish(figure, dark)`."""
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    axes.set_prop_cycle(color=palette(dark=dark).series)
    return figure, axes


def finish(figure: Figure, dark: bool = False, grid: str = "y") -> Figure:
    """Give a drawn figure the shared look. `grid` is "x", "y", "both" or "".

    Text is shown as it is written (`$x$` is no formula). Text that was given a colour keeps it.
    """
    colours = palette(dark=dark)
    figure.set_facecolor(colours.background)
    for axes in figure.axes:
        axes.set_facecolor(colours.background)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(colours.grid)
        axes.tick_params(color=colours.grid, labelcolor=colours.text, labelsize=9)
        axes.tick_params(labelfontfamily=font_families())
        for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
            if grid in (name, "both"):
                axis.grid(True, color=colours.grid, linewidth=0.8)
    for legend in [*figure.legends, *(axes.get_legend() for axes in figure.axes)]:
        if legend:
            legend.set_frame_on(False)
    named = [
        (axis, axis.get_ticklabels())
        for axes in figure.axes
        for axis in (axes.xaxis, axes.yaxis)
        if isinstance(axis.get_major_locator(), FixedLocator)
    ]
    for text in figure.findobj(Text):
        labels.prepare(text)
        if text.get_color() == "black":
            text.set_color(colours.text)
    for axis, names in named:
        # Ticks take their text from the axis each time that they are drawn.
        axis.set_ticklabels([name.get_text() for name in names])
    return figure
