"""The lemmas that an unseen form might have: its ends are rewritten as those of seen forms were.

The example "geliebt" with the lemma "lieben" teaches two rewrites: a start "ge" may be dropped, and
an ending "t" may become "en". Rewrites are learnt and applied in small letters and without vowel
points, which `bare` removes.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from workbench.models.spelling import Spelling, unpointed
from workbench.treebank.knowledge.writing import Capitals, Writing
from workbench.treebank.sentence import EMPTY
from workbench.treebank.text import folding

#: A rewrite is the letters that are taken off one end of a word, and those put in their place.
Rewrite = tuple[str, str]
KEEP: Rewrite = ("", "")

#: These flags say how a lemma is written: in small letters, with the capitals of its form, or with
#: a first capital. One spelling may be several of these at once.
LOWER, AS_FORM, CAPITAL = 1, 2, 4
#: A candidate may come from rewriting, from a look-alike form with another UPOS or with the same,
#: or from a borrowed tagger. NONE_OF_THESE stands for every lemma that is no candidate.
REWRITTEN, FROM_OTHER_UPOS, FROM_SAME_UPOS, NONE_OF_THESE, ADVISED = range(5)

#: A longer word is not rewritten.
_LONGEST_WORD = 40
#: A rewrite takes off at most so many letters.
_LONGEST_END = 8
#: Only so many of the commonest replacements of the same letters are tried.
_PER_END = 12
#: At most so many lemmas of look-alike forms become candidates.
_RELATED = 3
#: Leaving an end as it is counts as having been seen so often.
_MANY = 99


class Lemmatised(NamedTuple):
    form: str
    upos: str
    feats: str
    lemma: str
    #: This is given only where it lists the lemma's morphemes.
    xpos: str = EMPTY


class LemmaCandidate(NamedTuple):
    """A possible lemma, with what the ranker is told about it."""

    lemma: str
    #: These are the numbers of the rewrites of its start and end, or 0 if it is no rewriting.
    start: int = 0
    end: int = 0
    #: Each of the two was seen in so many words with this UPOS.
    starts_seen: int = 0
    ends_seen: int = 0
    #: These are the flags LOWER, AS_FORM and CAPITAL.
    writing: int = 0
    #: These say how well it is known as a lemma, in any spelling and in this one: see `_level`.
    known: int = 0
    exact: int = 0
    source: int = REWRITTEN


class _Attested(NamedTuple):
    """A lemma of the training trees, with the UPOS and the form that it had."""

    lemma: str
    upos: str
    form: str


class _Replacement(NamedTuple):
    """What one rewrite puts at an end of a word."""

    number: int
    new: str
    #: This is `new` in the loose spelling under which known lemmas are filed.
    loose: str
    #: It was seen in so many words with the UPOS in question.
    with_upos: int
    #: This is true if it was seen more than once, and at least once with that UPOS.
    is_common: bool


class _Cut(NamedTuple):
    """The rewrites that take the same letters off an end of a word."""

    size: int
    every: list[_Replacement]
    common: list[_Replacement]


class _WordEnd:
    """The rewrites of one end of words. It is given letters in order from that end inwards."""

    def __init__(self, seen: Iterable[tuple[str, str, str]], spelling: Spelling) -> None:
        """Each item of `seen` has the folded letters that went, those that came, and the UPOS."""
        self._loose = spelling.loose
        tags_of: defaultdict[Rewrite, Counter[str]] = defaultdict(Counter)
        for old, new, upos in seen:
            tags_of[old, new][upos] += 1
        tags_of.pop(KEEP, None)
        # The stored weights refer to these numbers. KEEP is 1, and the commonest rewrite is 2.
        self._by_old: dict[str, list[tuple[int, str, Counter[str]]]] = {"": []}
        ordered = sorted(tags_of.items(), key=lambda item: -item[1].total())
        for number, ((old, new), tags) in enumerate(ordered, 2):
            self._by_old.setdefault(old, []).append((number, new, tags))
        self._beginnings = {old[:n] for old in self._by_old for n in range(_LONGEST_END + 1)}
        self._cuts = functools.cache(self._cuts_within)

    def cuts(self, inwards: str, upos: str, own: Rewrite | None) -> list[_Cut]:
        """Return the rewrites that fit a word, the shortest first. One use of `own` is ignored."""
        size = 0
        if len(inwards) <= _LONGEST_WORD:
            while size + 1 < len(inwards) and inwards[: size + 1] in self._beginnings:
                size += 1
        return self._cuts(inwards[:size], upos, own)

    def _cuts_within(self, letters: str, upos: str, own: Rewrite | None) -> list[_Cut]:
        cuts = []
        for size in range(len(letters) + 1):
            every = []
            if size == 0:
                every.append(_Replacement(1, new="", loose="", with_upos=_MANY, is_common=True))
            for number, new, tags in self._by_old.get(letters[:size], [])[:_PER_END]:
                ignored = int(own is not None and len(own[0]) == size and own[1] == new)
                seen, with_upos = tags.total() - ignored, tags[upos] - ignored
                if seen:
                    is_common = seen > 1 and with_upos > 0
                    every.append(_Replacement(number, new, self._loose(new), with_upos, is_common))
            if every:
                cuts.append(_Cut(size, every, [each for each in every if each.is_common]))
        return cuts


class Rewrites:
    """Proposes lemmas for forms, from the rewrites and the lemmas of some examples."""

    def __init__(
        self, examples: Iterable[Lemmatised], spelling: Spelling, lower: Callable[[str], str]
    ) -> None:
        self._spelling = spelling
        # The lemmas are filed under their loose spelling, and also under their normalised form.
        self._by_lemma: dict[str, list[_Attested]] = {}
        self._by_form: dict[str, list[_Attested]] = {}
        starts, ends = [], []
        done = set()
        for form, upos, lemma in dict.fromkeys((e.form, e.upos, e.lemma) for e in examples):
            word, target = bare(form, lower), bare(lemma, lower)
            by_lemma = self._by_lemma.setdefault(spelling.loose(target), [])
            by_lemma.append(_Attested(lemma, upos, word))
            by_form = self._by_form.setdefault(spelling.normalise(lower(form)), [])
            by_form.append(_Attested(lemma, upos, form))
            if (word, upos, target) not in done and (both := _rewrites(word, target)):
                done.add((word, upos, target))
                folded = spelling.fold(word)
                (old_start, new_start), (old_end, new_end) = both
                starts.append((folded[: len(old_start)], new_start, upos))
                ends.append((folded[::-1][: len(old_end)], new_end, upos))
        self._starts, self._ends = _WordEnd(starts, spelling), _WordEnd(ends, spelling)
        # Every known lemma begins with one of these stems.
        self._stems = {
            lemma[:size]
            for lemma in self._by_lemma
            for size in range(1, min(len(lemma), _LONGEST_WORD) + 1)
        }

    def candidates(
        self,
        forms: Sequence[str],
        tags: Sequence[str],
        writing: Writing,
        held_out: Sequence[str] | None = None,
    ) -> list[list[LemmaCandidate]]:
        """Return the candidates for each form with its UPOS. The first is the form itself.

        In training, `held_out` has each form's right lemma, and that example is then ignored.
        """
        words = of_each(functools.partial(bare, lower=writing.lower), forms)
        folded, loose = of_each(self._spelling.fold, words), of_each(self._spelling.loose, words)
        found = []
        for n, (form, upos) in enumerate(zip(forms, tags, strict=True)):
            right = held_out[n] if held_out else None
            own = self._rewritings(form, upos, words[n], folded[n], loose[n], writing, right)
            if related := self._by_form.get(self._spelling.normalise(writing.lower(form))):
                if writing.case is Capitals.DISTINCT:
                    cased = self._spelling.cased
                    related = [each for each in related if cased(each.form) == cased(form)]
                if right:
                    related = [each for each in related if (each.upos, each.form) != (upos, form)]
                own += self._of_look_alikes(form, upos, related)
            found.append(own)
        return found

    def _rewritings(
        self,
        form: str,
        upos: str,
        word: str,
        folded: str,
        loose: str,
        writing: Writing,
        held_out: str | None,
    ) -> list[LemmaCandidate]:
        """Join each rewrite of the start with each of the end. `word` is the bare form.

        Two rewrites that are not both common count only if they give a known lemma.
        """
        own_start = own_end = None
        if held_out and (both := _rewrites(word, bare(held_out, writing.lower))):
            own_start, own_end = both
        found = []
        end_cuts = self._ends.cuts(folded[::-1], upos, own_end)
        for first, starts, _ in self._starts.cuts(folded, upos, own_start):
            for cut, all_ends, common_ends in end_cuts:
                last = len(word) - cut
                if first >= last:
                    break
                for start in starts:
                    stem = start.loose + loose[first:last]
                    if stem in self._stems:
                        ends = all_ends
                    elif start.is_common:
                        ends = common_ends
                    else:
                        continue
                    for end in ends:
                        known = self._by_lemma.get(stem + end.loose, [])
                        if known and held_out:
                            known = [each for each in known if each.form != word]
                        if known or (start.is_common and end.is_common):
                            lemma = start.new + word[first:last] + end.new
                            if lemma == word or lemma == lemma.strip():
                                writings = _writings(form, word, lemma, writing)
                                for each in known:
                                    if bare(each.lemma, writing.lower) == lemma:
                                        writings.setdefault(each.lemma, 0)
                                found += _written(writings, upos, start, end, known)
        return found

    def _of_look_alikes(
        self, form: str, upos: str, related: list[_Attested]
    ) -> list[LemmaCandidate]:
        """Return the lemmas of forms that normalise as this one does.

        If some of them differ from it only in their capitals, the others are left out.
        """
        if len(related) > 1:
            exact = folding.fold(form)
            related = [each for each in related if folding.fold(each.form) == exact] or related
        return [
            LemmaCandidate(
                self._spelling.plainer(each.lemma, form),
                source=FROM_SAME_UPOS if each.upos == upos else FROM_OTHER_UPOS,
            )
            for each in related[:_RELATED]
        ]


def bare(text: str, lower: Callable[[str], str]) -> str:
    """Return the text in small letters and without vowel points."""
    if text.isascii():
        return lower(text)
    return unpointed(lower(text))


def of_each(respell: Callable[[str], str], texts: Sequence[str]) -> list[str]:
    """Respell many words as the lines of one text, which is much quicker than one by one."""
    lines = respell("\n".join(texts)).split("\n")
    if len(lines) == len(texts) and all(lines):
        return lines
    # A word held a line break or nothing but vowel points, so it must be seen by itself.
    return [respell(text) for text in texts]


def _writings(form: str, word: str, lemma: str, writing: Writing) -> dict[str, int]:
    """Return each way to give a bare lemma capitals, with its flags. `word` is the bare form."""
    if form == word:
        return {lemma: LOWER | AS_FORM}
    capital = writing.upper(lemma[:1]) + lemma[1:]
    if lemma == word:
        as_form = form
    elif form.isupper():
        as_form = writing.upper(lemma)
    elif form[:1].isupper():
        as_form = capital
    else:
        as_form = lemma
    writings = {as_form: AS_FORM}
    writings[lemma] = writings.get(lemma, 0) | LOWER
    if not form.islower():
        writings[capital] = writings.get(capital, 0) | CAPITAL
    return writings


def _written(
    writings: dict[str, int],
    upos: str,
    start: _Replacement,
    end: _Replacement,
    known: list[_Attested],
) -> list[LemmaCandidate]:
    """Return a candidate for each of the `writings` of a bare lemma."""
    level = _level(known, upos)
    found = []
    for spelt, flags in writings.items():
        exact = _level([each for each in known if each.lemma == spelt], upos) if known else 0
        found.append(
            LemmaCandidate(
                spelt, start.number, end.number, start.with_upos, end.with_upos, flags, level, exact
            )
        )
    return found


def _level(known: list[_Attested], upos: str) -> int:
    """Return 0 for a new lemma, and 1 for one known only with another UPOS.

    A lemma that is known with this UPOS gets 2, or 3 if it has several examples.
    """
    if not known:
        return 0
    for each in known:
        if each.upos == upos:
            return 3 if len(known) > 1 else 2
    return 1


@functools.lru_cache(1 << 15)
def _rewrites(form: str, lemma: str) -> tuple[Rewrite, Rewrite] | None:
    """Return the rewrites before and after the longest stretch that the form and the lemma share.

    The result is None if they share too little, as "went" and "go" do.
    """
    if (here := form.find(lemma)) >= 0:
        return (form[:here], ""), (form[here + len(lemma) :], "")
    if len(form) + len(lemma) > 2 * _LONGEST_WORD:
        return None
    here, there, size = SequenceMatcher(a=form, b=lemma, autojunk=False).find_longest_match()
    if size < (2 if len(form) > 3 else 1):
        return None
    return (form[:here], lemma[:there]), (form[here + size :], lemma[there + size :])
