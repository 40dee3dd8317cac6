"""Which word of a system's output stands for which gold word.

Texts that are tokenised differently are aligned by the rules of the CoNLL 2018 shared task
(Zeman et al. 2018): by character spans, and inside multiword tokens by their longest common
subsequence of forms.
"""

import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from workbench.errors import WorkbenchError
from workbench.treebank.sentence import MAX_WORDS, Sentence

UNALIGNED = -1

_SPACES = regex.compile(r"\p{Zs}")


class TextsDiffer(WorkbenchError):
    """Two sets of trees are not of the same text. A sentence is None past the end of its set."""

    def __init__(self, gold: Sentence | None, system: Sentence | None, cause: str) -> None:
        super().__init__(gold, system, cause)
        self.gold, self.system, self.cause = gold, system, cause

    def __str__(self) -> str:
        return f"The trees to compare are not of the same text: {self.cause}."


class _Span(NamedTuple):
    """The characters of the token that a word belongs to."""

    start: int
    end: int
    in_multiword: bool
    form: str


def align(gold: Sequence[Sentence], system: Sequence[Sentence]) -> list[int]:
    """Return, for each gold word, counted through all sentences, its system word or UNALIGNED."""
    forms = [word.form for sentence in gold for word in sentence.words]
    if forms == [word.form for sentence in system for word in sentence.words]:
        return list(range(len(forms)))
    _check_texts(gold, system)
    partners = [UNALIGNED] * len(forms)
    for gold_word, system_word in _matches(_spans(gold), _spans(system)):
        partners[gold_word] = system_word
    return partners


def identities(sentences: Sequence[Sentence]) -> Iterator[tuple[int, int, int, str]]:
    """Yield, for each word, its token's start and end, its place in that token, and its form."""
    forms = (form for sentence in sentences for form in sentence.forms)
    token, place = None, 0
    for span, form in zip(_spans(sentences), forms, strict=True):
        place = place + 1 if span[:2] == token else 0
        token = span[:2]
        yield span.start, span.end, place, form


def characters(sentence: Sentence) -> str:
    """Return the text without its spaces. Trees can be aligned if they agree in it."""
    return _SPACES.sub("", "".join(token.form for token in sentence.tokens))


def can_stand_for(new: Sequence[Sentence], old: Sequence[Sentence]) -> bool:
    """Say whether the new sentences are of a size to store, and hold every letter of the old."""
    is_same_text = "".join(map(characters, new)) == "".join(map(characters, old))
    return is_same_text and all(0 < len(each.words) <= MAX_WORDS for each in new)


def _check_texts(gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
    texts = [[characters(sentence) for sentence in side] for side in (gold, system)]
    ours, theirs = ("".join(text) for text in texts)
    if ours == theirs:
        return
    differing = (at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    at = next(differing, min(len(ours), len(theirs)))
    sentences, quotes = [], []
    for side, text in zip((gold, system), texts, strict=True):
        number = bisect.bisect_right(list(accumulate(map(len, text))), at)
        ended = number == len(side)
        sentences.append(None if ended else side[number])
        quotes.append("no more sentences" if ended else f"“{side[number].spelled[:60]}”")
    cause = f"the gold has {quotes[0]} where the other has {quotes[1]}"
    raise TextsDiffer(sentences[0], sentences[1], cause)


def _spans(sentences: Sequence[Sentence]) -> list[_Span]:
    spans: list[_Span] = []
    start = end = 0
    for sentence in sentences:
        token_of = {n: t for t in sentence.multiword_tokens for n in range(t.first, t.last + 1)}
        for number, word in enumerate(sentence.words, 1):
            token = token_of.get(number)
            written = _SPACES.sub("", token.row.form if token else word.form)
            if token is None or token.first == number:
                start, end = end, end + len(written)
            form = word.form if token else written
            spans.append(_Span(start, end, in_multiword=token is not None, form=form.lower()))
    return spans


def _matches(gold: list[_Span], system: list[_Span]) -> Iterator[tuple[int, int]]:
    g = s = 0
    while g < len(gold) and s < len(system):
        if gold[g].in_multiword or system[s].in_multiword:
            ours, theirs = _multiword_stretch(gold, system, g, s)
            common = _common([gold[n].form for n in ours], [system[n].form for n in theirs])
            yield from ((ours[a], theirs[b]) for a, b in common)
            g, s = ours.stop, theirs.stop
        elif gold[g][:2] == system[s][:2]:
            yield g, s
            g, s = g + 1, s + 1
        elif gold[g].start <= system[s].start:
            g += 1
        else:
            s += 1


def _multiword_stretch(
    gold: list[_Span], system: list[_Span], g: int, s: int
) -> tuple[range, range]:
    """Return the words of each side under a chain of overlapping multiword tokens."""
    opening = gold[g] if gold[g].in_multiword else system[s]
    if not gold[g].in_multiword and gold[g].start < opening.start:
        g += 1
    if not system[s].in_multiword and system[s].start < opening.start:
        s += 1
    first_g, first_s, end = g, s, opening.end

    def inside(spans: list[_Span], n: int) -> bool:
        if n == len(spans):
            return False
        return spans[n].start < end if spans[n].in_multiword else spans[n].end <= end

    while inside(gold, g) or inside(system, s):
        if s == len(system) or (g < len(gold) and gold[g].start <= system[s].start):
            taken, g = gold[g], g + 1
        else:
            taken, s = system[s], s + 1
        if taken.in_multiword:
            end = max(end, taken.end)
    if max(g - first_g, s - first_s) > MAX_WORDS:
        raise WorkbenchError(f"Multiword tokens overlap for more than {MAX_WORDS:,} words.")
    return range(first_g, g), range(first_s, s)


def _common(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of places that make a longest common subsequence."""
    # `rest[a][b]` is the length of the longest common subsequence of `ours[a:]` and `theirs[b:]`.
    rest = [[0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for a in reversed(range(len(ours))):
        for b in reversed(range(len(theirs))):
            if ours[a] == theirs[b]:
                rest[a][b] = rest[a + 1][b + 1] + 1
            else:
                rest[a][b] = max(rest[a + 1][b], rest[a][b + 1])
    a = b = 0
    while a < len(ours) and b < len(theirs):
        if ours[a] == theirs[b]:
            yield a, b
            a, b = a + 1, b + 1
        elif rest[a][b] == rest[a + 1][b]:
            a += 1
        else:
            b += 1
