"""Where everything in the picture of a tree goes. No two labels or words ever overlap."""

import math
from collections import defaultdict
from collections.abc import Sequence

from workbench.figures.trees.content import Content
from workbench.figures.trees.drawing import (
    MARGIN,
    Arc,
    Box,
    Dependency,
    Drawing,
    Ink,
    Measure,
    PlacedText,
    Point,
    Style,
)

_GAP = 8.0
_PADDING = 4.0
_PORT = 6.0
_LEVEL, _TIGHT_LEVEL = 23.0, 19.0
_TIGHT_MARGIN = 3.0
#: The label of a long arc stays this near its dependent, so that both are on the screen.
_LABEL_REACH = 260.0
_DEPTH = 52.0
_LABEL_HEIGHT = 17.0
_CORNER = [(6 - 6 * math.cos(n * math.pi / 8), 6 - 6 * math.sin(n * math.pi / 8)) for n in range(5)]


def arc_layout(contents: Sequence[Content], measure: Measure, tight: bool = False) -> Drawing:
    """Lay out arcs over a line of words. Several contents are drawn one under another."""
    lines = []
    for content in contents:
        columns = _Columns(content, measure)
        above, below = (
            _Tier(content.above, columns, tight=tight),
            _Tier(content.below, columns, tight=tight),
        )
        columns.place([*above.spans(), *below.spans()])
        lines.append((columns, above, below))
    drawing = Drawing(max((columns.width for columns, _, _ in lines), default=0))
    margin = _TIGHT_MARGIN if tight else MARGIN
    for columns, above, below in lines:
        columns.align(drawing.width)
        top = drawing.height + margin + above.height
        bottom = columns.draw(drawing, top)
        drawing.arcs += above.arcs(top, up=-1) + below.arcs(bottom, up=1)
        drawing.height = bottom + below.height + margin
    return drawing


def hierarchy_layout(content: Content, measure: Measure) -> Drawing:
    """Lay out each word's relation above the word, at its depth in the tree, as TrEd does."""
    columns = _Columns(content, measure)
    links = {link.dependent: link for link in content.above}
    for name, link in links.items():
        columns.widen(name, columns.label_width(link))
    columns.place([])
    depths = _depths(links)
    y = {name: MARGIN + _LABEL_HEIGHT / 2 + _DEPTH * depths.get(name, 0) for name in columns.x}
    top = max(y.values()) + _DEPTH * 0.7
    drawing = Drawing(columns.width)
    drawing.height = columns.draw(drawing, top) + MARGIN
    half = _LABEL_HEIGHT / 2
    for name, link in links.items():
        x = columns.x[name]
        line = []
        if link.head != "0":
            line = [(columns.x[link.head], y[link.head] + half), (x, y[name] - half)]
        drawing.arcs.append(Arc(link, line, [], *columns.label(link, x, y[name])))
        drawing.rules.append([(x, y[name] + half), (x, top)])
    return drawing


def levels(links: list[Dependency], places: dict[str, int]) -> dict[Dependency, int]:
    """Return how high each arc goes, counting from 1.

    Arcs that overlap get different heights, and roots are the highest.
    """
    stretches = {
        link: sorted((places[link.dependent], places[link.head]))
        for link in links
        if not link.upright
    }
    found, heights = {}, [0] * (len(places) + 1)
    for link, (start, end) in sorted(stretches.items(), key=lambda s: s[1][1] - s[1][0]):
        found[link] = level = max(heights[start:end]) + 1
        heights[start:end] = [level] * (end - start)
    tops = dict.fromkeys(places, max(heights))
    for link in links:
        if link.upright:
            tops[link.dependent] += 1
            found[link] = tops[link.dependent]
    return found


def _depths(links: dict[str, Dependency]) -> dict[str, int]:
    """Return how many arcs lie between each word and the top of its tree.

    In an unfinished tree, the top may be a word with no head or a word on a cycle.
    """
    depths = {"0": -1}
    for name in links:
        path: dict[str, None] = {}
        while name in links and name not in depths and name not in path:
            path[name] = None
            name = links[name].head
        depth = depths.get(name, -1 if name in path else 0)
        depths.update((below, depth + arcs) for arcs, below in enumerate(reversed(path), 1))
    return depths


class _Columns:
    """The words from left to right on the page."""

    def __init__(self, content: Content, measure: Measure) -> None:
        self._content, self._measure = content, measure
        self._names = list(content.columns)[:: -1 if content.rtl else 1]
        self.index = {name: index for index, name in enumerate(self._names)}
        self._extents = {
            name: [measure(text, style) for text, style, _ in lines]
            for name, lines in content.columns.items()
        }
        self._widths = {
            name: max(extent.width for extent in extents) + 2 * _PADDING
            for name, extents in self._extents.items()
        }
        for first, last, form in content.tokens:
            share = measure(form, Style.FORM).width / (int(last) - int(first) + 1)
            for word in range(int(first), int(last) + 1):
                self.widen(str(word), share)
        self.x: dict[str, float] = {}
        self.width = 0.0

    def widen(self, name: str, width: float) -> None:
        self._widths[name] = max(self._widths[name], width)

    def place(self, spans: list[tuple[str, str, float]]) -> None:
        """Set the words as close together as they can be.

        Each span is two words and the least distance that must lie between them.
        """
        ending = defaultdict(list)
        for left, right, distance in spans:
            ending[right].append((left, distance))
        edge = MARGIN
        for name in self._names:
            half = self._widths[name] / 2
            self.x[name] = max([edge + half, *(self.x[left] + d for left, d in ending[name])])
            edge = self.x[name] + half + _GAP
        self.width = edge - _GAP + MARGIN

    def align(self, width: float) -> None:
        """Move a right-to-left sentence to the right edge of a page of this width."""
        if self._content.rtl:
            self.x = {name: x + width - self.width for name, x in self.x.items()}

    def draw(self, drawing: Drawing, top: float) -> float:
        """Add the words' texts; return where they end."""
        y = top + _PADDING
        for line, extents in enumerate(zip(*self._extents.values(), strict=True)):
            y += max(extent.ascent for extent in extents)
            for name, lines in self._content.columns.items():
                text, style, ink = lines[line]
                if text:
                    drawing.texts.append(PlacedText(text, self.x[name], y, style, ink))
            y += max(extent.descent for extent in extents) + 2
        for name, width in self._widths.items():
            drawing.words.setdefault(name, Box(self.x[name] - width / 2, top, width, y + 2 - top))
        return self._draw_tokens(drawing, y + 2)

    def _draw_tokens(self, drawing: Drawing, top: float) -> float:
        bottom = top
        for first, last, form in self._content.tokens:
            left, right = sorted((first, last), key=self.index.__getitem__)
            start, end = self.x[left] - _GAP, self.x[right] + _GAP
            drawing.rules.append([(start, top), (start, top + 5), (end, top + 5), (end, top)])
            extent = self._measure(form, Style.FORM)
            y = top + 7 + extent.ascent
            drawing.texts.append(
                PlacedText(text=form, x=(start + end) / 2, y=y, style=Style.FORM, ink=Ink.MUTED)
            )
            bottom = max(bottom, y + extent.descent + 2)
        return bottom

    def label_width(self, link: Dependency) -> float:
        return self._measure(link.label, Style.LABEL).width + 2 * _PADDING

    def label(self, link: Dependency, x: float, y: float) -> tuple[PlacedText, Box]:
        width = self.label_width(link)
        box = Box(x - width / 2, y - _LABEL_HEIGHT / 2, width, _LABEL_HEIGHT)
        return PlacedText(text=link.label, x=x, y=y + 3.5, style=Style.LABEL, ink=link.ink), box


class _Tier:
    """The arcs on one side of the words."""

    def __init__(self, links: list[Dependency], columns: _Columns, tight: bool) -> None:
        self._columns = columns
        self._links = links
        self._ends = {
            link: sorted((link.dependent, link.head), key=columns.index.__getitem__)
            for link in links
            if not link.upright
        }
        self._levels = levels(links, columns.index)
        for link in links:
            if link.upright:
                columns.widen(link.dependent, columns.label_width(link))
        highest = max(self._levels.values(), default=0)
        self._step = _LEVEL if highest < 9 and not tight else _TIGHT_LEVEL
        self.height = self._step * highest + _LABEL_HEIGHT / 2 if links else 0.0
        self._ports = self._spread_ports()

    def _spread_ports(self) -> dict[tuple[Dependency, str], float]:
        """Return how far from its word's middle each arc meets it. Higher arcs meet it nearer."""
        meeting = defaultdict(list)
        for link, level in self._levels.items():
            if link in self._ends:
                left, right = self._ends[link]
                meeting[right].append(((0, level), link))
                meeting[left].append(((2, -level), link))
            else:
                meeting[link.dependent].append(((1, level), link))
        ports = {}
        for name, arcs in meeting.items():
            self._columns.widen(name, _PORT * len(arcs))
            for place, (_, link) in enumerate(sorted(arcs, key=lambda arc: arc[0])):
                ports[link, name] = _PORT * (place - (len(arcs) - 1) / 2)
        return ports

    def spans(self) -> list[tuple[str, str, float]]:
        """Return how far apart each arc's words must be for its label to fit."""
        ports, width = self._ports, self._columns.label_width
        return [
            (left, right, width(link) + 10 + ports[link, left] - ports[link, right])
            for link, (left, right) in self._ends.items()
        ]

    def arcs(self, base: float, up: int) -> list[Arc]:
        """Return the arcs, standing on the line y = `base`. `up` is -1 above it and 1 below."""
        arcs = []
        for link in self._links:
            y = base + up * self._step * self._levels[link]
            start = end = self._foot(link, link.dependent)
            line: list[Point] = [(end, y)]
            if link in self._ends:
                start = self._foot(link, link.head)
                along = math.copysign(1, end - start)
                line = [
                    (start, base),
                    *((start + along * dx, y - up * dy) for dx, dy in _CORNER),
                    *((end - along * dx, y - up * dy) for dx, dy in reversed(_CORNER)),
                ]
            line.append((end, base + up * 5))
            arrow = [(end, base), (end - 3.2, base + up * 7), (end + 3.2, base + up * 7)]
            x = end + min(max((start - end) / 2, -_LABEL_REACH), _LABEL_REACH)
            arcs.append(Arc(link, line, arrow, *self._columns.label(link, x, y)))
        return arcs

    def _foot(self, link: Dependency, name: str) -> float:
        return self._columns.x[name] + self._ports[link, name]
