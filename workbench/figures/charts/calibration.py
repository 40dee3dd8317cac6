"""How often a model is right against how sure it was."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from workbench.figures.charts import style


def calibration_chart(bands: Sequence[tuple[int, float, float, int]], dark: bool = False) -> Figure:
    """Each band is its lowest confidence, mean confidence, share right and number of words."""
    figure, axes = style.new_chart(dark=dark, size=(5.6, 4.6))
    colours = style.palette(dark=dark)
    lows, sure, right, words = zip(*bands, strict=True)
    middles = [low + 5 for low in lows]
    axes.bar(middles, right, 9, label="Right (words on top)")
    axes.plot(middles, sure, "D--", color=colours.colour(1), label="Mean confidence")
    for middle, top, count in zip(middles, map(max, sure, right), words, strict=True):
        axes.text(middle, top + 3, f"{count:,}", ha="center", fontsize=8)
    axes.set(xlim=(0, 100), ylim=(0, 110), xticks=range(0, 101, 10), yticks=range(0, 101, 20))
    axes.set_xlabel("The model's confidence, %", fontsize=9)
    axes.set_ylabel("Head and relation right, %", fontsize=9)
    figure.legend(loc="outside upper center", ncols=2, fontsize=9)
    return style.finish(figure, dark=dark)
