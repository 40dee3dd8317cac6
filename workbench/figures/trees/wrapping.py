"""A long tree on several lines, so that it can be seen whole."""

import math
from dataclasses import replace
from itertools import accumulate, compress, groupby

from workbench.figures.trees.content import Content
from workbench.figures.trees.drawing import Dependency, Drawing, Measure
from workbench.figures.trees.layout import arc_layout, levels

#: These limits on how many arcs may stand one above another are tried in turn, until one fits.
_LEVELS = (8, 5, 4, 3, 2)
#: No word gets less width than this, which is about that of a short word and its arc's label.
_NARROWEST = 36.0
_SPACE = 16.0


def wrapped_layout(content: Content, measure: Measure, width: float, height: float) -> Drawing:
    """Lay a tree out on lines of at most `width`, with as many levels of arcs as `height` allows.

    An arc that leaves its line, or is too high, becomes an arrow labelled with its head's number.
    """
    widths = _widths(content, measure)
    count = max(2, math.ceil(sum(widths) / width))
    for most in _LEVELS:
        while True:
            lines = [_line(content, names, most) for names in _broken(content, widths, count)]
            drawing = arc_layout(lines, measure, tight=True)
            if drawing.width <= width or count >= len(widths):
                break
            count += 1 + count // 8
        if drawing.height <= height:
            break
    return drawing


def _widths(content: Content, measure: Measure) -> list[float]:
    """Return the width of each word.

    Only forms are measured, so that correcting an arc or a tag seldom moves a word off its line.
    """
    forms = (lines[0] for lines in content.columns.values())
    return [max(measure(text, style).width, _NARROWEST) + _SPACE for text, style, _ in forms]


def _broken(content: Content, widths: list[float], count: int) -> list[list[str]]:
    """Return the IDs on each of about `count` even lines. A multiword token stays on one."""
    names, share = list(content.columns), sum(widths) / count
    line_of = {
        name: int((end - width / 2) / share)
        for name, end, width in zip(names, accumulate(widths), widths, strict=True)
    }
    for first, last, _ in content.tokens:
        line_of |= dict.fromkeys(names[names.index(first) : names.index(last) + 1], line_of[first])
    return [list(line) for _, line in groupby(names, line_of.__getitem__)]


def _line(content: Content, names: list[str], most: int) -> Content:
    """Return the part of a tree that is on one line, with at most `most` levels of arcs."""
    places = {name: place for place, name in enumerate(names)}

    def shown(links: list[Dependency]) -> list[Dependency]:
        own = [link for link in links if link.dependent in places]
        heights = levels([link for link in own if link.head in places], places)
        return [
            link if link.upright or heights.get(link, math.inf) <= most else replace(link, far=True)
            for link in own
        ]

    rows = zip(*(content.columns[name] for name in names), strict=True)
    used = [any(text for text, _, _ in row) for row in rows]
    return Content(
        rtl=content.rtl,
        columns={name: list(compress(content.columns[name], used)) for name in names},
        above=shown(content.above),
        below=shown(content.below),
        tokens=[token for token in content.tokens if token[0] in places],
    )
