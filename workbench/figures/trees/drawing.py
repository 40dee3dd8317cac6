"""A tree as lines and texts at their places, ready for the screen or a file to paint.

Lengths are pixels at 100%, and y grows downwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import NamedTuple

Point = tuple[float, float]

#: An arc in doubt is dashed. If its confidence is below this, it is dotted.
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
    XPOS = "xpos"
    #: This is the right spelling of a misspelt word.
    SPELLING = "spelling"


#: Font sizes are in pixels. On the screen, the user chooses the size of the forms.
SIZES = {Style.FORM: 18.0, Style.TAG: 11.0, Style.NOTE: 12.0, Style.LABEL: 12.0}
SIZES |= {Style.LEMMA: 13.5, Style.FEATURE: 12.0, Style.NUMBER: 11.0}
SIZES |= {Style.XPOS: 11.0, Style.SPELLING: 16.0}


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
    MOVED = ("#ffe680", "#483d0c")
    FAINT = ("#7b8492", "#808998")
    ENHANCED = ("#9a4a86", "#dba0cb")

    def colour(self, dark: bool = False) -> str:
        on_light, on_dark = self.value
        return on_dark if dark else on_light


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


class Span(NamedTuple):
    """A piece of text that belongs to a word."""

    text: str
    style: Style
    ink: Ink = Ink.MUTED
    #: The last step changed it, and not by the user's hand.
    changed: bool = False


class PlacedText(NamedTuple):
    """A text that is centred on `x`, with its baseline at `y`."""

    text: str
    x: float
    y: float
    style: Style
    ink: Ink
    #: The letters are narrowed to this share of their width, where room is short.
    squeeze: float = 1.0


@dataclass(slots=True, eq=False)
class Dependency:
    """A dependency to draw. Its ends are row IDs; the head of a root is "0"."""

    dependent: str
    head: str
    relation: str
    ink: Ink = Ink.ARC
    #: The confidence is shown as a bar under the label.
    confidence: float | None = None
    #: A far arc has no line to its head. Its label gives the head's number instead.
    far: bool = False

    @property
    def label(self) -> str:
        return f"{self.head}:{self.relation}" if self.far else self.relation

    @property
    def upright(self) -> bool:
        """Return whether the arc is only a vertical line, as for a root or a far head."""
        return self.far or self.head in ("0", self.dependent)

    @property
    def strong(self) -> bool:
        """Return whether the arc is drawn thick, with a frame round its label."""
        return self.ink in (Ink.LOCKED, Ink.GOLD)

    @property
    def width(self) -> float:
        return 1.8 if self.strong else 1.2

    @property
    def dashes(self) -> tuple[float, ...]:
        """Return the lengths of dash and gap, in line widths. A solid line has none."""
        if self.ink is Ink.DOUBT and (self.confidence or 0) < UNLIKELY:
            return (1.5, 2.5)
        return (5, 3) if self.ink in (Ink.DOUBT, Ink.WRONG) else ()


@dataclass(slots=True)
class Arc:
    link: Dependency
    line: list[Point]
    #: These are the corners of the arrow's head.
    arrow: list[Point]
    label: PlacedText
    box: Box

    @property
    def bar(self) -> list[Point]:
        """Return a line under the label, whose length shows the model's confidence."""
        if self.link.confidence is None:
            return []
        x, y = self.box.x + 3, self.box.y + self.box.height - 1
        return [(x, y), (x + (self.box.width - 6) * self.link.confidence, y)]


@dataclass(slots=True)
class Drawing:
    width: float = 0
    height: float = 0
    #: Each word and empty node has its place here, under its row ID.
    words: dict[str, Box] = field(default_factory=dict)
    texts: list[PlacedText] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    #: These lie behind the texts that have just changed.
    highlights: list[Box] = field(default_factory=list)
    #: Rules are thin lines: brackets under multiword tokens, ties between words that have no space
    #: between them, and guides in the hierarchical view.
    rules: list[list[Point]] = field(default_factory=list)
