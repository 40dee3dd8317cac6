"""The likeliest other ways to divide the text around a word into words and multiword tokens."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import accumulate
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import regex

from workbench.treebank.edits.dividing import Division, WrittenToken, written_tokens
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.models.tokenizer.pieces import PieceOdds

#: There is one division for each digit key.
_OFFERED = 9
#: A division may begin this many tokens before the selected one, and end this many after it.
_TOKENS_BEFORE, _TOKENS_AFTER = 2, 4
#: A division has at most this many letters, and this many words.
_MOST_LETTERS, _MOST_WORDS = 40, 6
#: No cut, and no lack of one, is taken to be less likely than this.
_DOUBT = 0.03
#: The same holds for a cut's being inside a multiword token, by whether the model knows of any.
_DOUBT_OF_JOINING = {True: 0.15, False: 0.003}
#: This share of a piece's probability comes from its gaps alone.
_BY_GAPS = 0.2
#: A division counts this much if it begins before the selected token.
_IF_EARLIER = 0.1


class _Path(NamedTuple):
    """This is a division as far as it has got. Each word has whether its token goes on."""

    likelihood: float
    words: tuple[tuple[str, bool], ...]


class _Likelihoods:
    """The tokenizer's probabilities, softened, since the user asks only where it was wrong."""

    def __init__(self, odds: "PieceOdds") -> None:
        self._odds = odds
        self._cuts: defaultdict[int, float] = defaultdict(float)
        self._joins: defaultdict[int, float] = defaultdict(float)
        for (_, end), (likely, joined) in odds.items():
            self._cuts[end] += likely
            self._joins[end] += joined
        self._least_joined = _DOUBT_OF_JOINING[any(self._joins.values())]

    def cut(self, place: int) -> float:
        return _DOUBT + (1 - 2 * _DOUBT) * min(self._cuts[place], 1)

    def joined(self, place: int) -> float:
        """Return the probability that a cut here is inside a multiword token."""
        share = self._joins[place] / (self._cuts[place] or 1)
        return min(max(share, self._least_joined), 1 - _DOUBT)

    def piece(self, start: int, end: int) -> float:
        uncut = prod(1 - self.cut(place) for place in range(start + 1, end))
        by_gaps = self.cut(start) * uncut * self.cut(end)
        return (1 - _BY_GAPS) * self._odds.get((start, end), (0, 0))[0] + _BY_GAPS * by_gaps


def likely_divisions(model: "Model | None", sentence: Sentence, word: int) -> list[Division]:
    """Return the other divisions of this word's token and those that touch it, best first."""
    tokens, rows = written_tokens(sentence), sentence.tokens
    firsts = list(accumulate((len(token.words) for token in tokens), initial=1))
    starts = list(accumulate((len(token.form.replace(" ", "")) for token in tokens), initial=0))
    own = max(place for place, first in enumerate(firsts) if first <= word)
    likelihoods = _Likelihoods(model.tokenizer.piece_odds(sentence.spelled) if model else {})

    def is_unbroken(run: range) -> bool:
        text = "".join(rows[place].form + " " * rows[place].space_after for place in run)
        return " " not in text.rstrip() and len(text) <= _MOST_LETTERS

    scores = {}
    for first in range(max(own - _TOKENS_BEFORE, 0), own + 1):
        stops = range(own + 1, min(own + _TOKENS_AFTER + 1, len(tokens)) + 1)
        if runs := [stop for stop in stops if is_unbroken(range(first, stop))]:
            run = tokens[first : runs[-1]]
            for count, path in _paths(run, starts[first], likelihoods):
                division = Division(firsts[first], tuple(run[:count]), _tokens_of(path))
                if first + count > own and division.new != division.old:
                    scores[division] = path.likelihood * (1 if first == own else _IF_EARLIER)
    return nlargest(_OFFERED, scores, key=scores.__getitem__)


def _paths(
    tokens: Sequence[WrittenToken], offset: int, likelihoods: _Likelihoods
) -> Iterator[tuple[int, _Path]]:
    """Yield the best divisions that begin with these tokens, each with how many it replaces.

    A division ends at the first place where it ends a token and the old tokens do too.
    """
    text = "".join(token.form for token in tokens)
    counts = {end: n for n, end in enumerate(accumulate(len(token.form) for token in tokens), 1)}
    # A letter is never cut from its accents.
    places = sorted({0, *counts, *(letter.end() for letter in regex.finditer(r"\X", text))})
    open_paths = {0: [_Path(1.0, ())]}
    for end in places[1:]:
        ending: list[_Path] = []
        going_on: list[_Path] = []
        joined = likelihoods.joined(offset + end)
        for start, paths in open_paths.items():
            form = text[start:end]
            factor = likelihoods.piece(offset + start, offset + end)
            # A cut between two pieces is in the probability of both, and must count once.
            factor /= likelihoods.cut(offset + start) if start else 1
            for likelihood, words in paths:
                ending.append(_Path(likelihood * factor * (1 - joined), (*words, (form, False))))
                going_on.append(_Path(likelihood * factor * joined, (*words, (form, True))))
        if end in counts:
            yield from ((counts[end], path) for path in nlargest(_OFFERED + 1, ending))
        else:
            going_on += ending
        short = (path for path in going_on if len(path.words) < _MOST_WORDS)
        open_paths[end] = nlargest(_OFFERED + 1, short)


def _tokens_of(path: _Path) -> tuple[WrittenToken, ...]:
    tokens, words = [], []
    for form, is_joined in path.words:
        words.append(form)
        if not is_joined:
            tokens.append(WrittenToken("".join(words), tuple(words)))
            words = []
    return tuple(tokens)


class Divisions:
    """The divisions on offer while the user has a word in the line of text, to split it."""

    def __init__(self, model: "Model | None", sentence: Sentence, word: int) -> None:
        self._sentence, self._word = sentence, word
        self._likely = likely_divisions(model, sentence, word)

    def given(self, typed: str) -> list[Division]:
        """Return the likely ones, or once she has typed spaces, words and a multiword token."""
        word, parts = self._word, tuple(typed.split())
        form = self._sentence.forms[word - 1]
        if typed == form:
            return self._likely
        is_in_token = any(t.first <= word <= t.last for t in self._sentence.multiword_tokens)
        if is_in_token or len(parts) < 2 or "".join(parts) != form:
            return []
        old = (WrittenToken(form, (form,)),)
        apart = tuple(WrittenToken(part, (part,)) for part in parts)
        return [Division(word, old, apart), Division(word, old, (WrittenToken(form, parts),))]


def moved(division: Division, sentence: Sentence, first_word: int) -> Division | None:
    """Return the same division at another word, if the same tokens begin there."""
    tokens = written_tokens(sentence)
    firsts = list(accumulate((len(token.words) for token in tokens), initial=1))
    if first_word not in firsts:
        return None
    run = slice(firsts.index(first_word), firsts.index(first_word) + len(division.old))
    has_space = any(row.space_after for row in sentence.tokens[run][:-1])
    is_same = tuple(tokens[run]) == division.old and not has_space
    return division._replace(first_word=first_word) if is_same else None
