"""For treebanks whose lemmas list a word's morphemes, and whose XPOS lists a tag for each.

In Korean treebanks, the lemma 행사+는 has the XPOS NNG+JX. The two must have equally many parts.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import accumulate

from workbench.models.tagger.lemmas.guesser import Lemmas
from workbench.models.tagger.lemmas.rewrites import Lemmatised
from workbench.treebank.sentence import EMPTY

#: A sign parts morphemes if so many examples have it equally often in the lemma and in the XPOS,
#: and if those are this share of the examples that have it in either.
_EXAMPLES, _AGREEING = 3, 0.8
#: Each letter of a morpheme that was never seen has this probability.
_NEW_LETTER = 0.01
#: A lemma that had to be cut anew keeps this share of its probability.
_RECUT = 0.3
#: Only so many of a word's likeliest lemmas are cut anew.
_RECUT_LEMMAS = 3
#: A longer lemma is not cut anew, which takes time by the square of its length.
_LONGEST = 40


def separator_of(lemmas_and_xpos: Collection[tuple[str, str]]) -> str:
    """Return the sign that parts the morphemes in both columns, or "" if there is none."""
    signs = {sign for xpos in {xpos for _, xpos in lemmas_and_xpos} for sign in xpos}
    for sign in sorted(sign for sign in signs if not sign.isalnum() and sign != EMPTY):
        counts = [
            (lemma.count(sign), xpos.count(sign))
            for lemma, xpos in lemmas_and_xpos
            if (sign in lemma or sign in xpos) and EMPTY not in (lemma, xpos)
            if lemma.strip(sign) == lemma
        ]
        agreeing = sum(of_lemma == of_xpos for of_lemma, of_xpos in counts)
        if agreeing >= max(_EXAMPLES, _AGREEING * len(counts)):
            return sign
    return ""


class Morphemes:
    """Knows the morphemes that each tag has had, and cuts a lemma to fit an XPOS."""

    def __init__(self, examples: Iterable[Lemmatised]) -> None:
        analysed = {(each.lemma, each.xpos) for each in examples if each.xpos != EMPTY}
        #: This is empty if the treebank does not list morphemes.
        self.separator = separator_of(analysed)
        self._of_tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for lemma, xpos in analysed:
            if self.separator and self.agree(lemma, xpos):
                for part, tag in zip(self.parts(lemma), self.parts(xpos), strict=True):
                    self._of_tags[tag][part] += 1
        self._totals = {tag: counts.total() for tag, counts in self._of_tags.items()}

    def agree(self, lemma: str, xpos: str) -> bool:
        if not self.separator or EMPTY in (lemma, xpos):
            return True
        return len(self.parts(lemma)) == len(self.parts(xpos))

    def fitting(self, lemmas: Lemmas, xpos: str) -> Lemmas:
        """Return those of a word's lemmas that agree with its XPOS, and the others cut anew."""
        if all(self.agree(lemma, xpos) for lemma in lemmas):
            return lemmas
        found = {lemma: share for lemma, share in lemmas.items() if self.agree(lemma, xpos)}
        for lemma in sorted(lemmas, key=lemmas.__getitem__, reverse=True)[:_RECUT_LEMMAS]:
            if not self.agree(lemma, xpos) and (recut := self._cut(lemma, xpos)):
                found[recut] = found.get(recut, 0) + _RECUT * lemmas[lemma]
        return dict(sorted(found.items(), key=lambda item: -item[1])) or lemmas

    def parts(self, text: str) -> list[str]:
        """A word that is itself the sign, as "+" is, has one part."""
        return [part for part in text.split(self.separator) if part] or [text]

    def _cut(self, lemma: str, xpos: str) -> str:
        """Return the lemma's letters in the likeliest parts for these tags, or "" if too few."""
        letters = "".join(self.parts(lemma))
        if len(letters) > _LONGEST:
            return ""
        # For each number of letters used so far, this has the best score and its parts.
        best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
        for tag in self.parts(xpos):
            longer: dict[int, tuple[float, list[str]]] = {}
            for start, (score, parts) in best.items():
                for end, part in enumerate(accumulate(letters[start:]), start + 1):
                    path = score + self._score(part, tag), [*parts, part]
                    longer[end] = max(path, longer.get(end, path))
            best = longer
        return self.separator.join(best[len(letters)][1]) if len(letters) in best else ""

    def _score(self, part: str, tag: str) -> float:
        """Return the log probability of a morpheme, with Witten-Bell smoothing for new ones."""
        counts = self._of_tags.get(tag, Counter())
        kinds = len(counts) + 1
        seen = counts[part] + kinds * _NEW_LETTER ** len(part)
        return math.log(seen / (self._totals.get(tag, 0) + kinds))
