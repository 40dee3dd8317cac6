"""The Editor's page: a tree on as many lines as suit the window, which holds still when edited.

`plan_page` chooses the zoom, the lines and each word's place when a tree is opened. `Page.draw`
then draws every later state of that tree in the same places.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from typing import NamedTuple

from workbench.figures.trees.columns import LABEL_HEIGHT, WordColumns
from workbench.figures.trees.content import Content, Heights
from workbench.figures.trees.drawing import Dependency, Drawing, Measure
from workbench.figures.trees.tiers import LEVEL, TIGHT_LEVEL, Tier, levels

#: A tree shrinks as far as `LEGIBLE` if that shows it whole. Otherwise it scrolls, at `READABLE`.
LEGIBLE, READABLE, ROOMY = 0.65, 0.8, 1.15
_EASY = 0.85
_ZOOM_STEP = 0.025
#: These limits on how many arcs may stand one above another are tried. The last is the lowest.
_LEVELS = (40, 6, 4, 3, 2)
_SCROLLING_LEVELS = 4
#: Where there is height to spare, a line keeps room for so many more levels than it uses.
_SPARE_LEVELS = 4
#: This is the width of a word's number with its hint beside it.
_NARROWEST = 44.0
#: A word gets between these two amounts of spare width, in which its texts can grow.
_LEAST_SLACK, _MOST_SLACK = 3.0, 45.0
#: This lies between one line and the arcs of the next.
_LEADING = 7.0
#: This stays free under the last line, for one more line of features.
_FOOT = 11.0
_USUAL_LINE_HEIGHT = 170.0
#: Plans are compared by their zoom, less these costs: for each line, and for all arcs being far.
_LINE_COST, _FAR_COST = 0.06, 0.6


class Room(NamedTuple):
    """What a page must suit: a size in the screen's pixels, and the range of the zoom."""

    width: float
    height: float
    smallest: float = LEGIBLE
    largest: float = ROOMY
    wraps: bool = True


class _Seat(NamedTuple):
    line: int
    x: float


class _PageLine:
    """The part of a tree that is on one line, with at most so many levels `above` and `below`.

    An arc that leaves the line, or is too high, becomes an arrow labelled with its head's number.
    """

    def __init__(
        self, content: Content, names: list[str], measure: Measure, above: float, below: int
    ) -> None:
        self.names = names
        self._places = {name: place for place, name in enumerate(names)}
        part = replace(
            content,
            columns={name: content.columns[name] for name in names},
            tokens=[token for token in content.tokens if token[0] in self._places],
        )
        self.columns = WordColumns(part, measure, _NARROWEST)
        links, self.levels = self._shown(content.above, _levels_in(above))
        self.far = sum(link.far for link in links)
        self.above = Tier(links, self.columns, room=above)
        self.below = Tier(self._shown(content.below, below)[0], self.columns, room=0)
        self.stretches = [*self.above.stretches(), *self.below.stretches()]

    def _shown(self, links: list[Dependency], most: int) -> tuple[list[Dependency], int]:
        """Return this line's arcs, and how many levels they would take if there were no limit."""
        own = [link for link in links if link.dependent in self._places]
        near = [link for link in own if link.head in self._places and not link.upright]
        heights = levels(near, self._places)
        shown = [
            link if link.upright or heights.get(link, math.inf) <= most else replace(link, far=True)
            for link in own
        ]
        return shown, max(heights.values(), default=0)

    @property
    def depth(self) -> float:
        """This is the height from the top of the words to the arcs of the next line."""
        return self.columns.height + self.below.height + _LEADING


def _headroom(levels: int) -> float:
    """Return the least height for so many levels of arcs, and the arrows that stand above them."""
    return (levels + 1) * TIGHT_LEVEL + LABEL_HEIGHT / 2


def _levels_in(headroom: float) -> int:
    return int((headroom - _headroom(0)) / TIGHT_LEVEL + 0.01)


@dataclass
class Page:
    """The zoom, and the place of each word. Lengths are the drawing's."""

    scale: float
    width: float
    height: float
    #: This is the place, among those given to `plan_page`, of the version that was chosen.
    version: int
    _levels_below: int
    _forms: list[str]
    _seats: list[_Seat]
    #: For each line, these have the top of its words, and the heights of their texts.
    _tops: list[float]
    _heights: list[Heights]

    def draw(self, content: Content, measure: Measure) -> Drawing | None:
        """Draw the tree with its words where they were, or return None if they no longer fit.

        Arcs that need more height than their line has become far arcs. A word gives way only to a
        new word, or to a text that cannot be narrowed enough.
        """
        seats = dict(zip(content.columns, self._seats_of(content.forms), strict=True))
        lines = [list(names) for _, names in groupby(seats, lambda name: seats[name].line)]
        is_parted = any(seats[first].line != seats[last].line for first, last, _ in content.tokens)
        if len(lines) != len(self._tops) or is_parted:
            return None
        drawing, bottom = Drawing(self.width), _LEADING
        for number, names in enumerate(lines):
            top = self._tops[number] = max(self._tops[number], bottom + _headroom(1))
            line = _PageLine(content, names, measure, top - bottom, self._levels_below)
            columns = line.columns
            if not columns.hold({n: seats[n].x for n in names}, line.stretches, self.width):
                return None
            seats |= {name: _Seat(number, columns.x[name]) for name in names}
            for place, height in self._heights[number].items():
                columns.heighten(place, *height)
            self._heights[number] = columns.heights
            end = columns.draw(drawing, top)
            drawing.arcs += line.above.arcs(top, up=-1) + line.below.arcs(end, up=1)
            bottom = top + line.depth
        self._forms, self._seats = content.forms, list(seats.values())
        drawing.height = max(self.height, bottom)
        return drawing

    def _seats_of(self, forms: list[str]) -> list[_Seat]:
        """Return where each word wants to be. A new word wants the seat of the one it came from."""
        if len(forms) == len(self._forms):
            return self._seats
        seats = []
        matcher = SequenceMatcher(None, self._forms, forms, autojunk=False)
        for _, start, end, first, last in matcher.get_opcodes():
            olds = self._seats[start:end] or [self._seats[max(start - 1, 0)]]
            seats += [olds[n * len(olds) // (last - first)] for n in range(last - first)]
        return seats


class _PagePlan:
    """One way to set a tree: on about `count` even lines, with at most `most` levels of arcs."""

    def __init__(self, words: "_Words", count: int, most: int) -> None:
        self.words, self.most = words, most
        self.lines = [words.line(names, _headroom(most), most) for names in words.broken(count)]
        self.width = max(line.columns.width + _LEAST_SLACK * len(line.names) for line in self.lines)
        self.headrooms = [_headroom(min(max(line.levels, 1), most)) for line in self.lines]
        self.height = _LEADING + sum(self.headrooms) + sum(n.depth for n in self.lines) + _FOOT

    def scale_in(self, room: Room) -> float:
        """Return the largest zoom at which all of it is seen."""
        fitting = min(room.width / self.width, room.height / self.height)
        stepped = round(fitting // _ZOOM_STEP * _ZOOM_STEP, 3) or fitting
        return room.largest if fitting >= room.largest else stepped

    def merit(self, room: Room) -> float:
        scale = self.scale_in(room)
        far = sum(line.far for line in self.lines) / sum(len(line.names) for line in self.lines)
        # Letters gain less by growing once they are easy to read, and nothing past 100%.
        size = (min(scale, 1) + min(scale, _EASY) + min(scale, READABLE)) / 2
        return size - _LINE_COST * len(self.lines) - _FAR_COST * far


class _Words:
    """A tree that is to be broken into lines."""

    def __init__(self, content: Content, measure: Measure, version: int) -> None:
        self.content, self._measure, self.version = content, measure, version
        self._names = list(content.columns)
        whole = self.line(self._names, _headroom(_LEVELS[0]), _LEVELS[0]).columns
        self.width = whole.width
        self._middles = {n: self.width - x if content.rtl else x for n, x in whole.x.items()}

    def line(self, names: list[str], above: float, below: int) -> _PageLine:
        line = _PageLine(self.content, names, self._measure, above, below)
        line.columns.place(line.stretches)
        return line

    def broken(self, count: int) -> list[list[str]]:
        """Return the IDs on each of about `count` even lines. A multiword token stays on one."""
        names = self._names
        line_of = {name: int(count * x / self.width) for name, x in self._middles.items()}
        for first, last, _ in self.content.tokens:
            within = names[names.index(first) : names.index(last) + 1]
            line_of |= dict.fromkeys(within, line_of[first])
        return [list(line) for _, line in groupby(names, line_of.__getitem__)]

    def whole_plans(self, room: Room) -> Iterator[_PagePlan]:
        """Give the plans that might be best among those that show the tree whole."""
        # With about so many lines, the tree has the shape of the room.
        even = math.sqrt(self.width * room.height / (room.width * _USUAL_LINE_HEIGHT))
        for count in range(max(int(even) - 1, 1), int(even) + 3) if room.wraps else [1]:
            too_wide = self.width / count * room.smallest > 1.2 * room.width
            too_tall = count * _USUAL_LINE_HEIGHT / 2 * room.smallest > room.height
            for most in () if too_wide or too_tall else _LEVELS:
                plan = _PagePlan(self, count, most)
                if plan.scale_in(room) >= room.smallest:
                    yield plan
                if room.height / plan.height >= min(room.width / plan.width, room.largest):
                    break  # The height is not what limits it, so lower arcs would gain nothing.
            else:
                continue
            if plan.scale_in(room) >= min(room.largest, 1):
                return

    def scrolling_plan(self, room: Room, scale: float) -> _PagePlan:
        if not room.wraps:
            plans = (_PagePlan(self, 1, most) for most in _LEVELS)
            fitting = (plan for plan in plans if plan.height * scale <= room.height)
            return next(fitting, None) or _PagePlan(self, 1, _LEVELS[-1])
        count = math.ceil(self.width * scale / room.width)
        while True:
            plan = _PagePlan(self, count, _SCROLLING_LEVELS)
            if plan.width * scale <= room.width or count >= len(self._names):
                return plan
            count += 1 + count // 8


def _best_plan(
    versions: Iterable[Content], measure: Measure, room: Room
) -> tuple[_PagePlan, float]:
    """Return the best plan and its zoom."""
    tried: list[_Words] = []
    plans: list[_PagePlan] = []
    for content in versions:
        tried.append(_Words(content, measure, version=len(tried)))
        plans += tried[-1].whole_plans(room)
        best = max(plans, key=lambda plan: plan.merit(room), default=None)
        if best and best.scale_in(room) >= min(room.largest, 1):
            break
    if best:
        return best, best.scale_in(room)
    scale = min(max(READABLE, room.smallest), room.largest)
    return tried[0].scrolling_plan(room, scale), scale


def plan_page(versions: Iterable[Content], measure: Measure, room: Room) -> tuple[Page, Drawing]:
    """Set a tree as large, on as few lines and with as few far arcs as the room allows.

    `versions` are ways to show the same tree. The later ones are tried if the first must shrink.
    """
    plan, scale = _best_plan(versions, measure, room)
    words, content = plan.words, plan.words.content
    width, height = max(room.width / scale, plan.width), max(room.height / scale, plan.height)
    headrooms = _shared_height(plan, height - plan.height)
    lines = [
        words.line(line.names, headroom, plan.most)
        for line, headroom in zip(plan.lines, headrooms, strict=True)
    ]
    width = max(width, *(line.columns.width for line in lines))
    seats = []
    for number, line in enumerate(lines):
        columns, is_alone = line.columns, len(lines) == 1
        most = _MOST_SLACK / 2 if is_alone else _MOST_SLACK
        columns.spread(min((width - columns.width) / len(line.names), most))
        columns.shift((width - columns.width) * (0.5 if is_alone else columns.rtl))
        seats += [_Seat(number, columns.x[name]) for name in line.names]
    # The height that the arcs cannot use lies half above the tree and half below it.
    margin = _LEADING + (height - plan.height - sum(headrooms) + sum(plan.headrooms)) / 2
    ends = accumulate(headroom + n.depth for headroom, n in zip(headrooms, lines, strict=True))
    tops = [margin + end - line.depth for end, line in zip(ends, lines, strict=True)]
    page = Page(
        scale=scale,
        width=width,
        height=height,
        version=words.version,
        _levels_below=plan.most,
        _forms=content.forms,
        _seats=seats,
        _tops=tops,
        _heights=[{} for _ in lines],
    )
    # The first line's arcs may use the margin too, which seldom needs more width than was planned.
    while (drawing := page.draw(content, measure)) is None:
        page.width *= 1.1
    return page, drawing


def _shared_height(plan: _PagePlan, spare: float) -> list[float]:
    """Return the height above each line, with the spare height dealt out a little at a time.

    The line that is furthest from having room for all its arcs comes first.
    """
    headrooms = list(plan.headrooms)
    wanted = [(line.levels + 1 + _SPARE_LEVELS) * LEVEL for line in plan.lines]
    while spare > 0:
        number = max(range(len(wanted)), key=lambda n: wanted[n] - headrooms[n])
        if headrooms[number] >= wanted[number]:
            break
        headrooms[number] += min(spare, TIGHT_LEVEL)
        spare -= TIGHT_LEVEL
    return headrooms
