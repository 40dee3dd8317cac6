"""The words, tags and arcs to show in the picture of a tree, before they are laid out."""

from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.figures.text.characters import MIRRORED, shortened
from workbench.figures.trees.drawing import Dependency, Ink, Measure, Span, Style
from workbench.treebank.edits.values import edges, one_line
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Sentence, pairs
from workbench.treebank.text.direction import BY_WORDS, Direction

#: A longer form, such as a URL, is cut short so that it does not push its sentence apart.
_LONGEST = 32

#: The spans of a line of text are in order from the left.
Line = list[Span]
#: This maps the place of a line of text in its column to its ascent and its descent.
Heights = dict[int, tuple[float, float]]
#: This lies between two spans of one line of text.
SPACE = 4.0


class ColumnSize(NamedTuple):
    width: float
    heights: Heights


def line_width(line: Line, measure: Measure) -> float:
    return sum(measure(span.text, span.style).width + SPACE for span in line) - SPACE


@dataclass(slots=True)
class Content:
    rtl: bool
    #: Each row's ID maps to its lines of text. The rows are in reading order.
    columns: dict[str, list[Line]]
    above: list[Dependency]
    #: Enhanced dependencies go below the words, as do a system's arcs that differ from the gold.
    below: list[Dependency] = field(default_factory=list)
    #: Each multiword token is given as its first ID, its last ID and its form.
    tokens: list[tuple[str, str, str]] = field(default_factory=list)
    #: No space follows these words in the text.
    joined: set[str] = field(default_factory=set)
    #: This remembers the size of each column, since a page tries many ways to break its lines.
    _sizes: dict[tuple[str, Measure], ColumnSize] = field(default_factory=dict, compare=False)

    def size(self, name: str, measure: Measure) -> ColumnSize:
        """Measure a column, which must not change afterwards."""
        if (name, measure) not in self._sizes:
            lines = self.columns[name]
            heights = {}
            for place, line in enumerate(lines):
                if extents := [measure(span.text, span.style) for span in line if span.text]:
                    heights[place] = max(e.ascent for e in extents), max(e.descent for e in extents)
            widest = max(line_width(line, measure) for line in lines)
            self._sizes[name, measure] = ColumnSize(widest, heights)
        return self._sizes[name, measure]

    @property
    def forms(self) -> list[str]:
        spans = (span for lines in self.columns.values() for line in lines for span in line)
        return [span.text for span in spans if span.style is Style.FORM]


def content_of(sentence: Sentence, direction: Direction = BY_WORDS) -> Content:
    """Return what a picture shows of a tree: forms, transliterations, glosses, tags and arcs."""
    rows = {name: row for name, row in conllu.rows_of(sentence) if "-" not in name}
    notes = {name: pairs(row.misc) for name, row in rows.items()}
    keys = [key for key in ("Translit", "Gloss") if any(key in n for n in notes.values())]
    tagged = any(row.upos != EMPTY for row in rows.values())
    content = Content(rtl=direction.is_rtl(sentence), columns={}, above=[])
    for name, row in rows.items():
        empty = "." in name
        form = f"[{name if row.form == EMPTY else row.form}]" if empty else row.form
        ink = Ink.ENHANCED if empty else Ink.TEXT
        lines = [[Span(written(form, rtl=content.rtl), Style.FORM, ink)]]
        lines += [[Span(short(notes[name].get(key, "")), Style.NOTE)] for key in keys]
        if tagged:
            lines.append([Span(short(row.upos), Style.TAG)])
        content.columns[name] = lines
        if row.head is not None and not empty:
            content.above.append(Dependency(name, str(row.head), short(row.deprel)))
        content.below += [
            Dependency(name, head, short(relation), Ink.ENHANCED)
            for head, relation in edges(row.deps)
            if (head in rows or head == "0") and (head, relation) != (str(row.head), row.deprel)
        ]
    content.tokens = [
        (str(token.first), str(token.last), short(token.row.form))
        for token in sentence.multiword_tokens
    ]
    return content


def compared(
    gold: Sentence, system: Sentence | None, direction: Direction = BY_WORDS
) -> list[Content]:
    """Return the gold tree, with the system's differing arcs and tags under it.

    Trees with different numbers of words share no columns, so they are two contents.
    """
    content = content_of(gold, direction=direction)
    if system is None:
        return [content]
    if len(system.words) != len(gold.words):
        return [content, content_of(system, direction=direction)]
    content.above, content.below = [], []
    tags = {}
    for number, (right, guess) in enumerate(zip(gold.words, system.words, strict=True), 1):
        name, same = str(number), (right.head, right.deprel) == (guess.head, guess.deprel)
        if right.head is not None:
            ink = Ink.ARC if same else Ink.GOLD
            content.above.append(Dependency(name, str(right.head), short(right.deprel), ink))
        if guess.head is not None and not same:
            content.below.append(Dependency(name, str(guess.head), short(guess.deprel), Ink.WRONG))
        if guess.upos != right.upos:
            tags[name] = f"× {short(guess.upos)}"
    if tags:
        for name, lines in content.columns.items():
            lines.append([Span(tags.get(name, ""), Style.TAG, Ink.WRONG)])
    return [content]


def written(word: str, rtl: bool) -> str:
    """Return a form or a lemma as it is drawn."""
    # A bracket that stands alone has no letters to tell a renderer which way to face it.
    return word.translate(MIRRORED) if rtl and len(word) == 1 else short(word)


def short(text: str) -> str:
    text = text if text.isprintable() else one_line(text)
    return shortened(text, _LONGEST)
