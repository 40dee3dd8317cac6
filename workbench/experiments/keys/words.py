"""The fewest keys that put a sentence's words and multiword tokens right."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from workbench.annotation.dividing import Divisions
from workbench.annotation.noisy import merged
from workbench.experiments.keys.desk import Desk, Work
from workbench.experiments.keys.entering import retype
from workbench.experiments.keys.moving import go_to
from workbench.treebank import edits
from workbench.treebank.edits.dividing import Division, WrittenToken, divide, written_tokens
from workbench.treebank.sentence import Sentence


class WrongStretch(NamedTuple):
    """These tokens on the screen spell the same letters as these other tokens of the gold tree."""

    first_word: int
    shown: list[WrittenToken]
    wanted: list[WrittenToken]


class WordStep(NamedTuple):
    word: int
    keys: list[str]
    label: str
    change: Callable[[Sentence], Sentence]


def wrong_stretches(sentence: Sentence, gold: Sentence) -> list[WrongStretch]:
    """Return the shortest stretches of text that are not divided as in the gold tree."""
    sides = [written_tokens(sentence), written_tokens(gold)]
    ends = [list(accumulate(_length(token.form) for token in side)) for side in sides]
    found, starts, word = [], [0, 0], 1
    for end in sorted({*ends[0]} & {*ends[1]}):
        stops = [each.index(end) + 1 for each in ends]
        shown, wanted = (side[a:b] for side, a, b in zip(sides, starts, stops, strict=True))
        if shown != wanted:
            found.append(WrongStretch(word, shown, wanted))
        starts, word = stops, word + sum(len(token.words) for token in shown)
    return found


def _length(text: str) -> int:
    return len("".join(text.split()))


def fix_words(desk: Desk, stretch: WrongStretch) -> None:
    """Go to the stretch, and take its division from the list, or else make it step by step."""
    plans = [WordPlan(desk, stretch, merges_first=first) for first in (False, True)]
    steps = min(plans, key=lambda plan: plan.cost).steps
    if len(steps) > 1 or len(steps[0].keys) > 2:
        go_to(desk, [stretch.first_word])
        steps = _offered(desk, stretch) or steps
    for step in steps:
        go_to(desk, [step.word])
        desk.press(Work.WORDS, step.keys)
        desk.apply(step.label, step.change(desk.sentence))


def _offered(desk: Desk, stretch: WrongStretch) -> list[WordStep]:
    """Return the one step that picks the right division, at once or after typing its spaces."""
    division = Division(stretch.first_word, tuple(stretch.shown), tuple(stretch.wanted))
    divisions, form = Divisions(desk.model, desk.sentence, desk.word), desk.row.form
    spaced = " ".join(word for token in stretch.wanted for word in token.words)
    for typed in (form, spaced):
        if division in (offered := divisions.given(typed)):
            typing = retype(form, typed, is_selected=False)[:-1]
            keys = ["S", *typing, str(offered.index(division) + 1)]
            return [WordStep(desk.word, keys, "Split word", partial(divide, division=division))]
    return []


class WordPlan:
    """These are the steps that put one stretch right. No re-parse changes words, so they hold."""

    def __init__(self, desk: Desk, stretch: WrongStretch, *, merges_first: bool) -> None:
        self._desk, self._sentence = desk, desk.sentence
        self.steps: list[WordStep] = []
        first, shown, wanted = stretch
        pieces = [piece for token in wanted for piece in _pieces(token)]
        is_inside = len(shown) == len(wanted) == 1 and wanted[0].is_spelt_by_its_words
        if not (is_inside and shown[0].is_spelt_by_its_words):
            self._undo_tokens(first, shown)
        if merges_first:
            while _length(self._form(first)) < _length("".join(pieces)):
                self._merge(first)
        self._cut(first, pieces)
        word = first
        for token in wanted:
            self._make_token(word, token)
            word += len(token.words)

    @property
    def cost(self) -> int:
        places = [self._desk.word, *(step.word for step in self.steps)]
        moves = sum(min(abs(a - b), 2) for a, b in pairwise(places))
        return moves + sum(len(step.keys) for step in self.steps)

    def _form(self, word: int) -> str:
        return self._sentence.forms[word - 1]

    def _add(
        self, word: int, keys: Sequence[str], label: str, change: Callable[[Sentence], Sentence]
    ) -> None:
        self.steps.append(WordStep(word, list(keys), label, change))
        self._sentence = change(self._sentence)

    def _undo_tokens(self, word: int, shown: Sequence[WrittenToken]) -> None:
        """Leave plain words that spell the text. Merging all of a token's words gives its form."""
        for token in shown:
            if len(token.words) > 1 and token.is_spelt_by_its_words:
                ungroup = partial(edits.ungroup_words, word=word)
                self._add(word, ["Shift+G"], "Remove multiword token", ungroup)
                word += len(token.words)
                continue
            for _ in token.words[1:]:
                self._merge(word)
            word += 1

    def _cut(self, first: int, pieces: Sequence[str]) -> None:
        """Split and merge the words from `first` on until they are these pieces."""
        for place, piece in enumerate(pieces):
            word = first + place
            while _length(self._form(word)) < len(piece):
                self._merge(word)
            if (form := "".join(self._form(word).split())) != piece:
                ends = [end for end in accumulate(map(len, pieces[place:])) if end < len(form)]
                self._split(word, [form[a:b] for a, b in pairwise([0, *ends, len(form)])])

    def _make_token(self, word: int, token: WrittenToken) -> None:
        """Make a gold token of its pieces, which begin at this word."""
        if len(token.words) > 1 and token.is_spelt_by_its_words:
            if not any(each.first == word for each in self._sentence.multiword_tokens):
                self._group(word, word + len(token.words) - 1)
            return
        while _length(self._form(word)) < _length(token.form):
            self._merge(word)
        self._retype(word, token.form)
        if len(token.words) > 1:
            self._split(word, ["".join(each.split()) for each in token.words])
            for place, form in enumerate(token.words, word):
                self._retype(place, form)
            if not any(each.first == word for each in self._sentence.multiword_tokens):
                self._group(word, word + len(token.words) - 1, token.form)

    def _merge(self, word: int) -> None:
        merge = partial(merged, first=word, last=word + 1, rules=self._desk.rules)
        if len(merge(self._sentence).words) == len(self._sentence.words):
            # M would link the two by goeswith, unless the space between them goes first.
            unspace = partial(edits.toggle_space, word=word)
            self._add(word, ["W"], "Change the space after a word", unspace)
        self._add(word, ["M"], "Merge words", merge)

    def _split(self, word: int, parts: Sequence[str]) -> None:
        keys = ["S", *retype(self._form(word), " ".join(parts), is_selected=False)]
        self._add(word, keys, "Split word", partial(edits.split_word, word=word, parts=parts))

    def _retype(self, word: int, form: str) -> None:
        if self._form(word) != form:
            keys = ["E", *retype(self._form(word), form, is_selected=True)]
            change = partial(edits.set_field, row=word, column="FORM", text=form)
            self._add(word, keys, "Change FORM", change)

    def _group(self, first: int, last: int, form: str = "") -> None:
        spelt = "".join(self._sentence.forms[first - 1 : last])
        more = [f"Shift+{self._desk.arrows[0]}"] * (last - first) if last > first + 1 else []
        keys = [*more, "Shift+G", *retype(spelt, form or spelt, is_selected=False)]
        group = partial(edits.group_words, first=first, last=last, form=form)
        self._add(first, keys, "Make multiword token", group)


def _pieces(token: WrittenToken) -> list[str]:
    """Return the parts into which the text is cut on the way to this token. None has a space."""
    is_grouped = len(token.words) > 1 and token.is_spelt_by_its_words
    return list(token.words) if is_grouped else token.form.split()
