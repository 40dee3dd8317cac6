"""What the Editor shows of a tree: every annotated cell, and marks of doubt and of change."""

import math
from collections.abc import Collection, Mapping
from itertools import count

from workbench.figures.trees.content import Content, Line, content_of, short, written
from workbench.figures.trees.drawing import Ink, Span, Style
from workbench.treebank.doubt import most_doubtful
from workbench.treebank.edits.typos import correct_form
from workbench.treebank.features import compact
from workbench.treebank.io import conllu
from workbench.treebank.sentence import (
    CORRECT_SPACE,
    EMPTY,
    FIELDS,
    TAGS,
    Cell,
    Sentence,
    Word,
    pairs,
)
from workbench.treebank.text.direction import BY_WORDS, Direction

#: Features stand on lines of at most so many letters: narrow ones, or wide ones that save height.
NARROW, WIDE = 13, 24
#: Lines are longer if there would be more of them than this.
_FEATURE_LINES = 3
_MOST_FEATURES = 24
_SPACE_MARKS = {"Yes": "+space", "No": "−space"}


def annotated(
    sentence: Sentence,
    direction: Direction = BY_WORDS,
    cells: Collection[Cell] = TAGS,
    marks: bool = True,
    earlier: Mapping[int, Word] | None = None,
    feature_letters: int = NARROW,
) -> Content:
    """Return a tree with its words' numbers, their marks of spelling and language, and `cells`.

    `marks` shows which arcs a person locked, and what a model doubts. Only the few most doubtful
    words are marked, since marks on all would say nothing. `earlier` has some words as they were
    before the last step, and what differs from those is marked as changed.
    """
    content = content_of(sentence, direction)
    doubts = most_doubtful(sentence) if marks else {}
    rows = dict(conllu.rows_of(sentence))
    for name, ((form,), *others) in content.columns.items():
        row, number = rows[name], int(name) if name.isdecimal() else 0
        word = _WordLines(
            row, (earlier or {}).get(number, row), doubts.get(number, ()), rtl=content.rtl
        )
        content.columns[name] = [
            [Span(name, Style.NUMBER, Ink.FAINT)],
            word.spelling(form),
            *(line for line in others if line[0].style is Style.NOTE),
            *word.analysis(cells, feature_letters),
        ]
    content.joined = {
        name.rpartition("-")[2]
        for name, row in rows.items()
        if not row.space_after and name.rpartition("-")[2] != str(len(sentence.words))
    }
    for link in content.above if marks else ():
        row = rows[link.dependent]
        link.confidence = None if row.checked else row.confidence
        if row.checked:
            link.ink = Ink.LOCKED
        elif Cell.DEPREL in doubts.get(int(link.dependent), ()):
            link.ink = Ink.DOUBT
    return content


class _WordLines:
    def __init__(self, row: Word, before: Word, doubts: Collection[Cell], rtl: bool) -> None:
        self._row, self._before, self._doubts, self._rtl = row, before, doubts, rtl

    def spelling(self, form: Span) -> Line:
        """Return the form, followed by its right spelling, its language and its wrong space."""
        misc, spans = pairs(self._row.misc), [form]
        if correct := correct_form(self._row):
            is_new = correct != correct_form(self._before)
            spans.append(Span("←" if self._rtl else "→", Style.NOTE, Ink.GOLD))
            spans.append(Span(short(correct), Style.SPELLING, Ink.GOLD, is_new))
        if language := misc.get("Lang"):
            spans.append(Span(f"[{short(language)}]", Style.NOTE, Ink.GOLD))
        if space := _SPACE_MARKS.get(misc.get(CORRECT_SPACE, "")):
            spans.append(Span(space, Style.NOTE, Ink.GOLD))
        if Cell.SPLIT in self._doubts:
            spans[0] = form._replace(ink=Ink.DOUBT)
            spans.append(Span("split?", Style.NOTE, Ink.DOUBT))
        return spans[::-1] if self._rtl else spans

    def analysis(self, cells: Collection[Cell], feature_letters: int) -> list[Line]:
        row, lines = self._row, []
        if Cell.LEMMA in cells:
            lines.append([self._span(Cell.LEMMA, written(row.lemma, self._rtl), Style.LEMMA)])
        tags = []
        if Cell.UPOS in cells:
            tags.append(self._span(Cell.UPOS, short(row.upos), Style.TAG, Ink.TEXT))
        if Cell.XPOS in cells and (row.xpos, self._before.xpos) != (EMPTY, EMPTY):
            tags.append(self._span(Cell.XPOS, short(row.xpos), Style.XPOS))
        lines.append(tags)
        return [*lines, *self._features(feature_letters)] if Cell.FEATS in cells else lines

    def _span(self, cell: Cell, text: str, style: Style, ink: Ink = Ink.MUTED) -> Span:
        changed = getattr(self._row, FIELDS[cell]) != getattr(self._before, FIELDS[cell])
        if cell in self._doubts:
            return Span(f"{text}?", style, Ink.DOUBT, changed)
        return Span(text, style, ink, changed)

    def _features(self, most_letters: int) -> list[Line]:
        now, before = compact(self._row.feats), compact(self._before.feats)
        doubted = Cell.FEATS in self._doubts
        ink = Ink.DOUBT if doubted else Ink.MUTED
        # If features only went, all that are left are marked, or else an empty cell is.
        lost = set(now) < set(before)
        texts = now or ([EMPTY] if lost or doubted else [])
        spans = [
            Span(short(t), Style.FEATURE, ink, lost or t not in [*before, EMPTY]) for t in texts
        ]
        if len(spans) > _MOST_FEATURES:
            spans[_MOST_FEATURES:] = [Span("…", Style.FEATURE)]
        if doubted:
            spans[-1] = spans[-1]._replace(text=f"{spans[-1].text}?")
        # The lines are as even as can be, which makes the word narrow.
        most = min(len(_flowed(spans, most_letters)), _FEATURE_LINES)
        flows = (_flowed(spans, letters) for letters in count(1))
        return next(lines for lines in flows if len(lines) <= most)


def _flowed(spans: list[Span], letters: int) -> list[Line]:
    """Break spans into lines of at most so many letters. A mark of doubt moves none of them."""
    lines: list[Line] = []
    used = math.inf
    for span in spans:
        size = len(span.text.removesuffix("?"))
        used += 1 + size
        if used > letters:
            lines.append([])
            used = size
        lines[-1].append(span)
    return lines
