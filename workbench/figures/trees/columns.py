"""A line of words, each with its texts under it."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from workbench.figures.trees.content import SPACE, Content, Heights, Line, line_width
from workbench.figures.trees.drawing import (
    MARGIN,
    Box,
    Dependency,
    Drawing,
    Ink,
    Measure,
    PlacedText,
    Style,
)

LABEL_HEIGHT = 17.0
_GAP = 8.0
_PADDING = 4.0
#: This much of an arc shows beside its label.
_BARE = 10.0
#: Before a word gives way to a longer text, the text is narrowed to this share of its width.
_TIGHTEST = 0.75


class Stretch(NamedTuple):
    """Two words must lie far enough apart for a text of this width, and for `more` besides."""

    left: str
    right: str
    width: float
    more: float


class WordColumns:
    """The words from left to right on the page. None is narrower than `narrowest`."""

    def __init__(self, content: Content, measure: Measure, narrowest: float = 0) -> None:
        self._content, self._measure, self.rtl = content, measure, content.rtl
        self._names = list(content.columns)[:: -1 if content.rtl else 1]
        self.index = {name: index for index, name in enumerate(self._names)}
        sizes = {name: content.size(name, measure) for name in content.columns}
        self.widths = {n: max(size.width + 2 * _PADDING, narrowest) for n, size in sizes.items()}
        for first, last, form in content.tokens:
            share = measure(form, Style.FORM).width / (int(last) - int(first) + 1)
            for word in range(int(first), int(last) + 1):
                self.widen(str(word), share)
        self.heights: Heights = {}
        # Most words have the same heights.
        heights = chain.from_iterable(size.heights.items() for size in sizes.values())
        for place, height in dict.fromkeys(heights):
            self.heighten(place, *height)
        self.x: dict[str, float] = {}
        self.width = 0.0

    def widen(self, name: str, width: float) -> None:
        self.widths[name] = max(self.widths[name], width)

    def heighten(self, place: int, ascent: float, descent: float) -> None:
        above, below = self.heights.get(place, (0, 0))
        self.heights[place] = max(above, ascent), max(below, descent)

    @property
    def height(self) -> float:
        """This is the height of the words' texts, with the multiword tokens under them."""
        extents = [self._measure(form, Style.FORM) for _, _, form in self._content.tokens]
        tokens = max((9 + extent.ascent + extent.descent for extent in extents), default=0)
        return self._words_height + tokens

    @property
    def _words_height(self) -> float:
        return _PADDING + sum(ascent + descent + 1 for ascent, descent in self.heights.values()) + 2

    def place(self, stretches: Sequence[Stretch]) -> None:
        """Set the words as close together as they can be."""
        apart = [(s.left, s.right, s.width + _BARE + s.more) for s in stretches]
        apart += [(a, b, self._reach(a, b) + _GAP) for a, b in pairwise(self._names)]
        least = {name: MARGIN + self.widths[name] / 2 for name in self._names}
        self.x = self._pushed_right(least, apart)
        last = self._names[-1]
        self.width = self.x[last] + self.widths[last] / 2 + MARGIN

    def shift(self, by: float) -> None:
        self.x = {name: x + by for name, x in self.x.items()}

    def spread(self, extra: float) -> None:
        """Give each word so much more room."""
        self.x = {name: x + extra * (self.index[name] + 0.5) for name, x in self.x.items()}
        self.width += extra * len(self.x)

    def hold(self, wanted: Mapping[str, float], stretches: Sequence[Stretch], width: float) -> bool:
        """Set the words at these places, or as near as can be. Return whether they fit `width`.

        Texts are narrowed first. If that is not enough, the words on both sides give way equally.
        """
        apart = [(s.left, s.right, _TIGHTEST * s.width + s.more) for s in stretches]
        apart += [(a, b, _TIGHTEST * self._reach(a, b) + 1) for a, b in pairwise(self._names)]
        half = {name: _TIGHTEST * each / 2 for name, each in self.widths.items()}
        leftmost = self._pushed_right(half, apart)
        rightmost = self._pushed_left({name: width - half[name] for name in half}, apart)
        if any(leftmost[name] > rightmost[name] for name in half):
            return False
        near = {name: min(max(wanted[name], leftmost[name]), rightmost[name]) for name in half}
        right, left = self._pushed_right(near, apart), self._pushed_left(near, apart)
        self.x, self.width = {name: (right[name] + left[name]) / 2 for name in half}, width
        shares = {n: min(1, 2 * min(x, width - x) / self.widths[n]) for n, x in self.x.items()}
        for a, b in pairwise(self._names):
            share = (self.x[b] - self.x[a] - 1) / self._reach(a, b)
            shares[a], shares[b] = min(shares[a], share), min(shares[b], share)
        self.widths = {name: self.widths[name] * shares[name] for name in shares}
        return True

    def _reach(self, left: str, right: str) -> float:
        return (self.widths[left] + self.widths[right]) / 2

    def _pushed_right(
        self, start: Mapping[str, float], apart: Sequence[tuple[str, str, float]]
    ) -> dict[str, float]:
        """Move each word to the right as far as it takes to keep these pairs so far apart."""
        x = dict(start)
        for left, right, distance in sorted(apart, key=lambda pair: self.index[pair[1]]):
            x[right] = max(x[right], x[left] + distance)
        return x

    def _pushed_left(
        self, start: Mapping[str, float], apart: Sequence[tuple[str, str, float]]
    ) -> dict[str, float]:
        x = dict(start)
        for left, right, distance in sorted(apart, key=lambda pair: -self.index[pair[0]]):
            x[left] = min(x[left], x[right] - distance)
        return x

    def draw(self, drawing: Drawing, top: float) -> float:
        """Add the words' texts; return where they end."""
        y = top + _PADDING
        for place, (ascent, descent) in sorted(self.heights.items()):
            for name, lines in self._content.columns.items():
                if place < len(lines):
                    self._draw_line(drawing, name, lines[place], y + ascent)
            y += ascent + descent + 1
        height = self._words_height
        for name, width in self.widths.items():
            drawing.words.setdefault(name, Box(self.x[name] - width / 2, top, width, height))
        self._draw_tokens(drawing, top + height)
        return top + self.height

    def _draw_line(self, drawing: Drawing, name: str, line: Line, y: float) -> None:
        whole = line_width(line, self._measure)
        squeeze = min(1, (self.widths[name] - _PADDING) / max(whole, 1))
        left = self.x[name] - squeeze * whole / 2
        for text, style, ink, changed in line:
            extent = self._measure(text, style)
            width = squeeze * extent.width
            if text:
                drawing.texts.append(PlacedText(text, left + width / 2, y, style, ink, squeeze))
            if changed:
                height = extent.ascent + extent.descent
                drawing.highlights.append(Box(left - 2, y - extent.ascent, width + 4, height))
            if style is Style.FORM and name in self._content.joined:
                self._draw_tie(drawing, name, y)
            left += width + squeeze * SPACE

    def _draw_tie(self, drawing: Drawing, name: str, y: float) -> None:
        """Draw a small bow between a word and the next, which may be on another line."""
        way = -1 if self.rtl else 1
        x = self.x[name] + way * self.widths[name] / 2
        if 0 <= (place := self.index[name] + way) < len(self._names):
            other = self._names[place]
            x = (x + self.x[other] - way * self.widths[other] / 2) / 2
        drawing.rules.append([(x + step, y + 3 - step**2 / 12) for step in range(-7, 8, 2)])

    def _draw_tokens(self, drawing: Drawing, top: float) -> None:
        for first, last, form in self._content.tokens:
            left, right = sorted((first, last), key=self.index.__getitem__)
            start, end = self.x[left] - _GAP, self.x[right] + _GAP
            drawing.rules.append([(start, top), (start, top + 5), (end, top + 5), (end, top)])
            y = top + 7 + self._measure(form, Style.FORM).ascent
            drawing.texts.append(
                PlacedText(text=form, x=(start + end) / 2, y=y, style=Style.FORM, ink=Ink.MUTED)
            )

    def label_width(self, link: Dependency) -> float:
        return self._measure(link.label, Style.LABEL).width + 2 * _PADDING

    def label(
        self, link: Dependency, x: float, y: float, room: float = math.inf
    ) -> tuple[PlacedText, Box]:
        squeeze = min(1, room / self.label_width(link))
        width = squeeze * self.label_width(link)
        box = Box(x - width / 2, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT)
        return PlacedText(link.label, x, y + 3.5, Style.LABEL, link.ink, squeeze), box
