"""The right words that an unknown form may be written for.

Candidates are ranked by how common the word is, less the cost of the slips that would turn it into
the form. Those at one slip are found through an index of each word with one letter deleted.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import combinations, pairwise

from workbench.treebank.edits.alignment import edit_distance
from workbench.treebank.knowledge.writing import Writing
from workbench.treebank.text.letters import LETTERS, usual_letters

MOST_SUGGESTED = 3
#: The costs are in the units of the logarithm of a word's count.
_LOOK_ALIKE, _SLIP, _MISSING_SPACE = 1.5, 7.0, 1.0
#: A candidate gains this much if it has been seen beside all the neighbours of the form.
_SAME_COMPANY = 6.0
#: A candidate is shown only if it scores this much, and is not far behind the best.
_LEAST_SCORE, _MOST_BEHIND = -1.5, 6.0
#: A form shorter than this is one slip away from too many words.
_SHORTEST_WITH_SLIP = 3
#: For a slip, no word counts as commoner than this, or every short form would be taken for one.
_COMMON = 20
#: A last letter that tells so many pairs of right words apart is an ending, and not a slip.
_USUAL_ENDING = 5

_EXCHANGED = str.maketrans(
    usual_letters(
        LETTERS.same
        + LETTERS.alike
        + LETTERS.inner
        + tuple(each.plain + each.letter for each in LETTERS.digraphs)
    )
)
_SAME = str.maketrans(usual_letters(LETTERS.same))
_DIGRAPH = re.compile("|".join(f"[{each.after}]{each.letter}" for each in LETTERS.digraphs))
#: The letters before this code point are Latin ones, which need no name to be told apart.
_AFTER_LATIN = 0x250
_STRETCHED = re.compile(r"(.)\1\1+")


@dataclass
class WordCounts:
    """How often each word of some text occurs, and each two neighbours."""

    words: Counter[str] = field(default_factory=Counter)
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, forms: list[str], *, with_pairs: bool = True) -> None:
        self.words.update(forms)
        if with_pairs:
            self.pairs.update(pairwise(forms))


class Speller:
    """It suggests the `right` words, and takes the company that forms keep from the `pool`."""

    def __init__(self, right: WordCounts, pool: WordCounts, writing: Writing) -> None:
        self._right, self._pool, self._writing = right, pool, writing
        self._by_outline: dict[str, list[str]] = defaultdict(list)
        self._by_deletion: dict[str, list[str]] = defaultdict(list)
        for word in right.words:
            if word[0].isalpha():
                self._by_outline[self._outline(word)].append(word)
        for outline in self._by_outline:
            for shorter in _with_deletions(outline):
                self._by_deletion[shorter].append(outline)
        #: This counts the pairs of right words that differ by each change of the last letter.
        self._endings = Counter(
            _changed_ending(first, second)
            for stem, outlines in self._by_deletion.items()
            if len(stem) > _SHORTEST_WITH_SLIP
            for first, second in combinations(outlines, 2)
        )
        del self._endings[None]
        self._pool_by_outline: dict[str, list[str]] = defaultdict(list)
        for form in pool.words:
            self._pool_by_outline[self._outline(form)].append(form)
        self._company: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for pair in pool.pairs:
            for form in pair:
                if form not in right.words:
                    self._company[form].append(pair)

    def _outline(self, word: str) -> str:
        """Return the word without accents, and with one letter for those that writers exchange."""
        exchanged = self._writing.key(word).translate(_EXCHANGED)
        letters = unicodedata.normalize("NFD", exchanged)
        bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
        return bare.translate(_EXCHANGED) or word

    def suggestions(self, form: str) -> list[str]:
        """Return the likeliest right spellings, best first. Often there is none."""
        scores: dict[str, float] = {}
        for correct, score in (*self._single_words(form), *self._two_words(form)):
            score += _SAME_COMPANY * self._shared_company(form, correct)
            if self._writing.lower(correct) != self._writing.lower(form):
                scores[correct] = max(score, scores.get(correct, -math.inf))
        ranked = sorted(scores, key=lambda correct: -scores[correct])[:MOST_SUGGESTED]
        least = max(_LEAST_SCORE, max(scores.values(), default=0) - _MOST_BEHIND)
        return [correct for correct in ranked if scores[correct] >= least]

    def _count(self, word: str) -> int:
        return self._right.words[word] + self._pool.words[word]

    def _single_words(self, form: str) -> Iterator[tuple[str, float]]:
        outline, times = self._outline(form), self._pool.words[form]
        shortened = {_STRETCHED.sub(kept, outline) for kept in (r"\1", r"\1\1")}
        for each in sorted({outline, *shortened}):
            for word in self._by_outline.get(each, ()):
                yield word, math.log(self._count(word)) + 3 - _look_alike_cost(form, word)
        # With no tree to go by, the pool's usual way to write a word is likely to be the right one.
        if outline not in self._by_outline:
            for word in self._pool_by_outline.get(outline, ()):
                if (usual := self._pool.words[word]) > times:
                    yield word, math.log(usual / times) + 1 - _look_alike_cost(form, word)
        if len(outline) < _SHORTEST_WITH_SLIP:
            return
        near = {each for short in _with_deletions(outline) for each in self._by_deletion[short]}
        for each in sorted(near - {outline}):
            if self._endings[_changed_ending(outline, each)] >= _USUAL_ENDING:
                continue
            # A long word has few neighbours, so one that is found is likelier to be meant.
            cost = _SLIP * edit_distance(outline, each) - min(len(outline), len(each), 8) + 2
            for word in self._by_outline[each]:
                yield word, math.log(min(self._count(word), _COMMON) / max(times, 1)) - cost

    def _two_words(self, form: str) -> Iterator[tuple[str, float]]:
        for cut in range(1, len(form)):
            for first in self._by_outline.get(self._outline(form[:cut]), ()):
                for second in self._by_outline.get(self._outline(form[cut:]), ()):
                    pair = first, second
                    together = self._right.pairs[pair] + self._pool.pairs[pair]
                    if together:
                        cost = _MISSING_SPACE + _look_alike_cost(form, first + second)
                        yield f"{first} {second}", math.log(together) + 1 - cost
                    elif form == first + second and min(cut, len(form) - cut) > 1:
                        expected = self._count(first) * self._count(second) / self._total
                        times = max(self._pool.words[form], 1)
                        yield f"{first} {second}", math.log(expected / times) - _MISSING_SPACE

    @property
    def _total(self) -> int:
        return len(self._right.pairs) + len(self._pool.pairs) + len(self._right.words)

    def _shared_company(self, form: str, correct: str) -> float:
        """Return the share of the form's neighbours that have also been seen beside `correct`."""
        words = correct.split(" ")
        company = self._company.get(form, [])
        shared = 0
        for left, right in company:
            pair = (words[-1], right) if left == form else (left, words[0])
            shared += pair in self._right.pairs or pair in self._pool.pairs
        return shared / (len(company) + 1)


def _look_alike_cost(form: str, word: str) -> float:
    """Price writing `form` for a word of the same outline.

    Some look-alike letters tell words apart at the end of a word or in a digraph. There they cost
    as much as any slip.
    """
    cost = _LOOK_ALIKE * min(edit_distance(form, word), 2)
    ends = {form[-1].translate(_SAME), word[-1].translate(_SAME)}
    if len(ends) == 2 and any(ends <= set(group) for group in LETTERS.inner):
        cost += _SLIP
    if len(_DIGRAPH.findall(form)) > len(_DIGRAPH.findall(word)):
        cost += _SLIP
    return cost


def difference(form: str, correct: str) -> str:
    """Say in words how a form departs from its right spelling, since the two may look the same."""
    said = []
    for kind, start, end, first, last in SequenceMatcher(None, form, correct).get_opcodes():
        written, meant = _names(form[start:end]), _names(correct[first:last])
        if kind == "replace":
            said.append(f"{written} for {meant}")
        elif kind != "equal":
            said.append(f"extra {written}" if written else f"no {meant}")
    return "; ".join(dict.fromkeys(said))


def _names(letters: str) -> str:
    names = (
        letter if letter.isalnum() and ord(letter) < _AFTER_LATIN else _short_name(letter)
        for letter in letters
    )
    return ", ".join(names)


def _short_name(letter: str) -> str:
    """Return Unicode's name for a character, without that of its script."""
    name = unicodedata.name(letter, f"U+{ord(letter):04X}").lower()
    return name.rpartition("letter ")[2]


def _changed_ending(first: str, second: str) -> frozenset[str] | None:
    """Return the last letters of two words, if they differ in nothing else. One may have none."""
    stem = max(len(first), len(second)) - 1
    if first[:stem] != second[:stem]:
        return None
    return frozenset((first[stem:], second[stem:]))


def _with_deletions(word: str) -> set[str]:
    return {word, *(word[:place] + word[place + 1 :] for place in range(len(word)))}
