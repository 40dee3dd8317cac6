"""The arcs above or below a line of words: how high each goes, and where its label stands."""

import math
from collections import defaultdict

from workbench.figures.trees.columns import LABEL_HEIGHT, Stretch, WordColumns
from workbench.figures.trees.drawing import Arc, Dependency, Point

#: One arc stands this far above another, or a little less where height is short.
LEVEL, TIGHT_LEVEL = 23.0, 18.0
_PORT = 6.0
#: The label of a long arc stays this near its dependent, so that both are on the screen.
_LABEL_REACH = 260.0
_CORNER = [(6 - 6 * math.cos(n * math.pi / 8), 6 - 6 * math.sin(n * math.pi / 8)) for n in range(5)]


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


class Tier:
    """The arcs on one side of the words. They stand closer together if `room` is short."""

    def __init__(
        self, links: list[Dependency], columns: WordColumns, room: float = math.inf
    ) -> None:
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
        fitting = (room - LABEL_HEIGHT / 2) / max(highest, 1)
        self._step = min(max(fitting, TIGHT_LEVEL), LEVEL) if highest < 9 else TIGHT_LEVEL
        self.height = self._step * highest + LABEL_HEIGHT / 2 if links else 0.0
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

    def stretches(self) -> list[Stretch]:
        """Return how far apart each arc's words must be for its label to fit."""
        ports, width = self._ports, self._columns.label_width
        return [
            Stretch(left, right, width(link), ports[link, left] - ports[link, right])
            for link, (left, right) in self._ends.items()
        ]

    def arcs(self, base: float, up: int) -> list[Arc]:
        """Return the arcs, standing on the line y = `base`. `up` is -1 above it and 1 below."""
        arcs = []
        for link in self._links:
            y = base + up * self._step * self._levels[link]
            start = end = self._foot(link, link.dependent)
            line: list[Point] = [(end, y)]
            room = self._columns.widths[link.dependent]
            if link in self._ends:
                start = self._foot(link, link.head)
                room = abs(end - start)
                along = math.copysign(1, end - start)
                line = [
                    (start, base),
                    *((start + along * dx, y - up * dy) for dx, dy in _CORNER),
                    *((end - along * dx, y - up * dy) for dx, dy in reversed(_CORNER)),
                ]
            line.append((end, base + up * 5))
            arrow = [(end, base), (end - 3.2, base + up * 7), (end + 3.2, base + up * 7)]
            x = end + min(max((start - end) / 2, -_LABEL_REACH), _LABEL_REACH)
            arcs.append(Arc(link, line, arrow, *self._columns.label(link, x, y, room)))
        return arcs

    def _foot(self, link: Dependency, name: str) -> float:
        return self._columns.x[name] + self._ports[link, name]
