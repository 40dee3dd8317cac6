"""A tree as lines and texts at their places, ready for the screen or a file to paint.

Lengths are pixels at 100%, and y grows downwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import NamedTuple

Point = tuple[float, float]

#: An arc in doubt is dashed, and below this confidence dotted.
UNLIKELY = 0.5
MARGIN = 16.0


class Style(StrEnum):
    FORM = "form"
    TAG = "tag"
    NOTE = "note"
    LABEL = "label"
    LEMMA = "lemma"
    FEATURE = "feature"
    NUMBER = "number"


#: Font sizes in pixels. On the screen, the user chooses that of the forms.
SIZES = {Style.FORM: 18.0, Style.TAG: 11.0, Style.NOTE: 12.0, Style.LABEL: 12.0}
SIZES |= {Style.LEMMA: 14.0, Style.FEATURE: 11.0, Style.NUMBER: 11.0}


class Extent(NamedTuple):
    width: float
    ascent: float
    descent: float


Measure = Callable[[str, Style], Extent]


class Ink(Enum):
    """What a colour means; its value is the colour on a light and on a dark ground."""

    TEXT = ("#1c2129", "#e4e7ec")
    MUTED = ("#5b6472", "#9ca5b3")
    ARC = ("#4a5361", "#aab2bf")
    LOCKED = ("#0b7a5a", "#5cc9a0")
    DOUBT = ("#a15c00", "#e8b04e")
    GOLD = ("#0072b2", "#56b4e9")
    WRONG = ("#c24a00", "#ff9560")
    MOVED = ("#ffe680", "#6b5a14")
    ENHANCED = ("#9a4a86", "#dba0cb")

    def colour(self, dark: bool = False) -> str:
        return self.value[dark]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


class PlacedText(NamedTuple):
    """Centred on `x`, with its baseline at `y`."""

    text: str
    x: float
    y: float
    style: Style
    ink: Ink


@dataclass(slots=True, eq=False)
class Dependency:
    """A dependency to draw. Its ends are row IDs; the head of a root is "0"."""

    dependent: str
    head: str
    relation: str
    ink: Ink = Ink.ARC
    #: Shown as a bar under the label.
    confidence: float | None = None
    #: Its label names the head, and no line leads there.
    far: bool = False

    @property
    def label(self) -> str:
        return f"{self.head}:{self.relation}" if self.far else self.relation

    @property
    def upright(self) -> bool:
        """A straight line with no second end, as for a root or a word that heads itself."""
        return self.far or self.head in ("0", self.dependent)

    @property
    def strong(self) -> bool:
        """Drawn thick, with a frame round its label."""
        return self.ink in (Ink.LOCKED, Ink.GOLD)

    @property
    def width(self) -> float:
        return 1.8 if self.strong else 1.2

    @property
    def dashes(self) -> tuple[float, ...]:
        """Lengths of dash and gap, in line widths; none for a solid line."""
        if self.ink is Ink.DOUBT and (self.confidence or 0) < UNLIKELY:
            return (1.5, 2.5)
        return (5, 3) if self.ink in (Ink.DOUBT, Ink.WRONG) else ()


@dataclass(slots=True)
class Arc:
    link: Dependency
    line: list[Point]
    #: The corners of the arrow's head.
    arrow: list[Point]
    label: PlacedText
    box: Box

    @property
    def bar(self) -> list[Point]:
        """A line under the label, as long as the model is sure."""
        if self.link.confidence is None:
            return []
        x, y = self.box.x + 3, self.box.y + self.box.height - 1
        return [(x, y), (x + (self.box.width - 6) * self.link.confidence, y)]


@dataclass(slots=True)
class Drawing:
    width: float = 0
    height: float = 0
    #: The place of each word and empty node, by row ID.
    words: dict[str, Box] = field(default_factory=dict)
    texts: list[PlacedText] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    #: Thin lines: the brackets of multiword tokens, and the leads of the hierarchical view.
    rules: list[list[Point]] = field(default_factory=list)
