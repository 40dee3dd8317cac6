"""The lemmas that an unseen form might have: its ends are rewritten as those of seen forms were."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from workbench.models.spelling import Spelling, unpointed

#: The letters taken off one end of a word, and those put in their place.
Rewrite = tuple[str, str]

KEEP: Rewrite = ("", "")
#: How a lemma is written: in small letters, with the form's capitals, or with a first capital.
LOWER, AS_FORM, CAPITAL = 1, 2, 4
_LONGEST_WORD = 40
_LONGEST_END = 8
_PER_END = 12
_RELATED = 3
_MANY = 99


class Lemmatised(NamedTuple):
    form: str
    upos: str
    feats: str
    lemma: str


#: A lemma, and then: the numbers of the rewrites of its start and end; in how many words of the
#: UPOS each was seen; the ways of writing that give it; from 0 to 3, how well known it is as a
#: lemma, in any spelling and in this one; and its source, if it is no rewriting. Sources 1 and 2
#: are other spellings of the form, with another UPOS and with the same.
Candidate = tuple[str, int, int, int, int, int, int, int, int]
#: How many letters are cut, all the rewrites that cut them, and the common ones.
_Group = tuple[int, list["_Match"], list["_Match"]]
_UNKNOWN: list[tuple[str, str, str]] = []


class _Match(NamedTuple):
    """A rewrite of one end."""

    number: int
    new: str
    loose: str
    #: In how many words it was seen, and in how many with the UPOS in question.
    seen: int
    alike: int


class _Side:
    """The rewrites of one end of words."""

    def __init__(self, seen: Iterable[tuple[str, str, str]], spelling: Spelling) -> None:
        """Each of `seen` is the old letters, folded, the new ones, and a UPOS."""
        self._loose = spelling.loose
        by_tag: defaultdict[Rewrite, Counter[str]] = defaultdict(Counter)
        for old, new, upos in seen:
            by_tag[old, new][upos] += 1
        by_tag.pop(KEEP, None)
        self._by_old: dict[str, list[tuple[int, str, Counter[str]]]] = {"": []}
        ordered = sorted(by_tag.items(), key=lambda item: -item[1].total())
        for number, ((old, new), tags) in enumerate(ordered, 2):
            self._by_old.setdefault(old, []).append((number, new, tags))
        self._matches = functools.cache(self._all)

    def matching(self, ends: list[str], upos: str, own: Rewrite | None) -> list[_Group]:
        """The rewrites of each of these ends, as if a word with the rewrite `own` were unseen."""
        return [
            self._matches(old, upos, own[1] if own and len(own[0]) == len(old) else None)
            for old in ends
            if old in self._by_old
        ]

    def _all(self, old: str, upos: str, own: str | None) -> _Group:
        found = [] if old else [_Match(1, "", "", _MANY, _MANY)]
        for number, new, tags in self._by_old[old][:_PER_END]:
            seen, alike = tags.total() - (new == own), tags[upos] - (new == own)
            if seen:
                found.append(_Match(number, new, self._loose(new), seen, alike))
        return len(old), found, [each for each in found if each.seen > 1 and each.alike > 0]


class Rewrites:
    def __init__(self, examples: Iterable[Lemmatised], spelling: Spelling) -> None:
        self._spelling = spelling
        starts, ends = [], []
        #: Lemmas by their loose spelling, and by the normalised form. Each has its UPOS and form.
        self._lemmas: dict[str, list[tuple[str, str, str]]] = {}
        self._related: dict[str, list[tuple[str, str, str]]] = {}
        done = set()
        for form, upos, lemma in dict.fromkeys((e.form, e.upos, e.lemma) for e in examples):
            word, target = bare(form), bare(lemma)
            self._lemmas.setdefault(spelling.loose(target), []).append((lemma, upos, word))
            self._related.setdefault(spelling.normalise(form), []).append((lemma, upos, form))
            if (word, upos, target) not in done and (both := _rewrites(word, target)):
                done.add((word, upos, target))
                folded, (start, end) = spelling.fold(word), both
                starts.append((folded[: len(start[0])], start[1], upos))
                ends.append((folded[len(word) - len(end[0]) :], end[1], upos))
        self._starts, self._ends = _Side(starts, spelling), _Side(ends, spelling)
        self._stems = {
            lemma[:size]
            for lemma in self._lemmas
            for size in range(1, min(len(lemma), _LONGEST_WORD) + 1)
        }

    def candidates(self, form: str, upos: str, held_out: str | None = None) -> list[Candidate]:
        """The first is the form itself. With its lemma `held_out`, as if it had not been seen."""
        word, found = bare(form), []
        for lemma, start, end, known in self._rewritings(word, upos, held_out):
            writings = _writings(form, word, lemma)
            for spelt, _, _ in known:
                if spelt not in writings and bare(spelt) == lemma:
                    writings[spelt] = 0
            level = _level(known, upos)
            for spelt, writing in writings.items():
                exact = level and _level([each for each in known if each[0] == spelt], upos)
                found.append(
                    (
                        spelt,
                        start.number,
                        end.number,
                        start.alike,
                        end.alike,
                        writing,
                        level,
                        exact,
                        0,
                    )
                )
        related = self._related.get(self._spelling.normalise(form), [])
        others = [each for each in related if not held_out or each[1:] != (upos, form)]
        for lemma, tag, other in others[:_RELATED]:
            found.append(whole(respelt(lemma, other, form, self._spelling), 1 + (tag == upos)))
        return found

    def _rewritings(
        self, word: str, upos: str, held_out: str | None
    ) -> Iterator[tuple[str, _Match, _Match, list[tuple[str, str, str]]]]:
        """A rare rewrite, or one new to the UPOS, counts only where it gives a known lemma."""
        folded, loose, size = self._spelling.fold(word), self._spelling.loose(word), len(word)
        own_start, own_end = (held_out and _rewrites(word, bare(held_out))) or (None, None)
        sizes = range(min(size, _LONGEST_END + 1) if size <= _LONGEST_WORD else 1)
        all_ends = self._ends.matching([folded[size - n :] for n in sizes], upos, own_end)
        for cut, starts, _ in self._starts.matching([folded[:n] for n in sizes], upos, own_start):
            for cut_end, ends, common_ends in all_ends:
                if cut + cut_end >= size:
                    break
                middle = loose[cut : size - cut_end]
                for start in starts:
                    stem, common = start.loose + middle, start.seen > 1 and start.alike > 0
                    for end in ends if stem in self._stems else common_ends if common else ():
                        known = self._lemmas.get(stem + end.loose, _UNKNOWN)
                        if known and held_out:
                            known = [each for each in known if each[2] != word]
                        if known or (common and end.seen > 1 and end.alike > 0):
                            lemma = start.new + word[cut : size - cut_end] + end.new
                            if lemma == word or lemma == lemma.strip():
                                yield lemma, start, end, known


def whole(lemma: str, source: int) -> Candidate:
    """A candidate that is not made by rewriting."""
    return lemma, 0, 0, 0, 0, 0, 0, 0, source


def bare(text: str) -> str:
    """In small letters, and without vowel points."""
    return text.lower() if text.isascii() else unpointed(text.lower())


def respelt(lemma: str, seen: str, form: str, spelling: Spelling) -> str:
    """The lemma of the form `seen`, with the letter variants of `form` where it copies the form."""
    if lemma == seen and spelling.cased(form) == spelling.cased(seen):
        return form
    old, new = unpointed(seen), unpointed(form)
    if old == new or spelling.fold(old) != spelling.fold(new):
        return lemma
    letters = list(lemma)
    for here, there, size in SequenceMatcher(None, old, lemma, False).get_matching_blocks():
        letters[there : there + size] = new[here : here + size]
    return "".join(letters)


def _writings(form: str, word: str, lemma: str) -> dict[str, int]:
    if form == word:
        return {lemma: LOWER | AS_FORM}
    capital = lemma[:1].upper() + lemma[1:]
    if lemma == word:
        as_form = form
    else:
        as_form = lemma.upper() if form.isupper() else capital if form[:1].isupper() else lemma
    writings = {as_form: AS_FORM}
    writings[lemma] = writings.get(lemma, 0) | LOWER
    if not form.islower():
        writings[capital] = writings.get(capital, 0) | CAPITAL
    return writings


def _level(known: list[tuple[str, str, str]], upos: str) -> int:
    if not known:
        return 0
    return 2 + (len(known) > 1) if any(each[1] == upos for each in known) else 1


@functools.lru_cache(1 << 15)
def _rewrites(form: str, lemma: str) -> tuple[Rewrite, Rewrite] | None:
    """What lies around the longest stretch that the two share; None if they share little."""
    if (here := form.find(lemma)) >= 0:
        return (form[:here], ""), (form[here + len(lemma) :], "")
    if len(form) + len(lemma) > 2 * _LONGEST_WORD:
        return None
    here, there, size = SequenceMatcher(None, form, lemma, False).find_longest_match()
    if size < (2 if len(form) > 3 else 1):
        return None
    return (form[:here], lemma[:there]), (form[here + size :], lemma[there + size :])
