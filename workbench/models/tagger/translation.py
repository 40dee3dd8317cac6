"""Putting a borrowed tagger's analyses into the user's terms.

Her habits show in how her analyses differ from what that tagger says of the same words.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tagger.inventory import Analysis
from workbench.models.tagger.parts import TaggerParts
from workbench.treebank.edits.values import joined
from workbench.treebank.knowledge.dictionary import features_of
from workbench.treebank.sentence import EMPTY, Sentence, pairs

#: A borrowed feature is dropped if it is advised for so many words, and the user has never used it.
_REFUSALS = 3
#: A borrowed value that she has never used gives way once she has so often put one other instead.
_REPLACEMENTS = 2

#: This is her analysis of a word, and the borrowed tagger's.
_Compared = tuple[Analysis, Analysis]


@dataclass(frozen=True)
class Translation:
    #: This has each of the borrowed tagger's analyses as she would write it, or None.
    analyses: list[Analysis | None]
    shares_xpos: bool = True
    #: Each of these is a UPOS and a feature that she often gives it, but the borrowed trees never.
    lacking: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(
        cls, borrowed: TaggerParts, trees: Sequence[Sentence], found: list[Analysis | None]
    ) -> Self:
        """`found` has her analysis of each word, where it is known.

        All the analyses are None if most of her words have a UPOS that the tagger does not know.
        """
        known = borrowed.inventory.analyses
        advice = borrowed.tag_freely(borrowed.read([tree.forms for tree in trees])).best.analyses
        both = [(own, known[number]) for own, number in zip(found, advice, strict=True) if own]
        if 2 * sum(own[0] in borrowed.inventory.tags for own, _ in both) <= len(both):
            return cls([None] * len(known))

        same_xpos = [own[1] == theirs[1] for own, theirs in both if own[1] != EMPTY]
        shares_xpos = 3 * sum(same_xpos) > len(same_xpos)
        # The commonest pair comes last, and so replaces the others with its UPOS.
        paired = Counter(own[:2] for own, _ in both)
        usual_xpos = {upos: xpos for (upos, xpos), _ in reversed(paired.most_common())}
        unwanted, values = _unwanted_features(both, known), _replaced_values(both)

        translated: list[Analysis] = []
        for upos, xpos, feats in known:
            kept = {
                name: values.get((name, value), value)
                for name, value in features_of(feats).items()
                if (upos, name) not in unwanted
            }
            xpos = xpos if shares_xpos else usual_xpos.get(upos, EMPTY)
            translated.append((upos, xpos, joined(map("=".join, kept.items()))))

        # An analysis that leaves out something of hers, such as Gender, is not one that she would
        # write. Her commonest one with the same gist stands for it.
        lacking = _usual_features([own for own, _ in both]) - _features_given(known)
        gist = cls([], shares_xpos, lacking).gist
        commonest_last = reversed(Counter(own for own, _ in both).most_common())
        hers = {gist(own): own for own, _ in commonest_last}
        return cls([hers.get(gist(each), each) for each in translated], shares_xpos, lacking)

    def gist(self, analysis: Analysis) -> Analysis:
        """Return as much of one of her analyses as the borrowed tagger can have an opinion on."""
        upos, xpos, feats = analysis
        features = features_of(feats).items()
        kept = [f"{name}={value}" for name, value in features if (upos, name) not in self.lacking]
        return upos, xpos if self.shares_xpos else EMPTY, "|".join(kept)

    def gist_numbers(self, analyses: Sequence[Analysis]) -> Array:
        """Return numbers [analysis] that are equal where the gists are."""
        numbers: dict[Analysis, int] = {}
        gists = map(self.gist, analyses)
        return np.array([numbers.setdefault(gist, len(numbers)) for gist in gists], np.int32)


def _features_given(analyses: list[Analysis]) -> set[tuple[str, str]]:
    return {(upos, name) for upos, _, feats in analyses for name in pairs(feats)}


def _usual_features(of_words: list[Analysis]) -> frozenset[tuple[str, str]]:
    """Return each UPOS and feature that several words, and a third of those with the tag, have."""
    tags = Counter(upos for upos, _, _ in of_words)
    counts = Counter((upos, name) for upos, _, feats in of_words for name in pairs(feats))
    return frozenset(key for key, n in counts.items() if n > 1 and 3 * n >= tags[key[0]])


def _unwanted_features(both: list[_Compared], known: list[Analysis]) -> set[tuple[str, str]]:
    """Return each UPOS and feature of the `known` analyses that she has shown she goes without."""
    used = _features_given([own for own, _ in both])
    used_names = {name for _, name in used}
    advised = Counter(name for _, theirs in both for name in pairs(theirs[2]))
    advised_with_tag = Counter(
        (own[0], name) for own, theirs in both if own[0] == theirs[0] for name in pairs(theirs[2])
    )
    goes_without_features = bool(advised) and not used

    def is_unwanted(upos: str, name: str) -> bool:
        if name not in used_names:
            return goes_without_features or advised[name] >= _REFUSALS
        return (upos, name) not in used and advised_with_tag[upos, name] >= _REFUSALS

    return {each for each in _features_given(known) if is_unwanted(*each)}


def _replaced_values(both: list[_Compared]) -> dict[tuple[str, str], str]:
    """Map each borrowed feature and value that she calls otherwise to her name for the value."""
    used = {feature for own, _ in both for feature in features_of(own[2]).items()}
    instead: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for own, theirs in both:
        hers = features_of(own[2])
        for name, value in features_of(theirs[2]).items():
            if name in hers and (name, value) not in used:
                instead[name, value][hers[name]] += 1
    replaced = {}
    for feature, values in instead.items():
        ((value, count),) = values.most_common(1)
        if count >= _REPLACEMENTS and 2 * count > values.total():
            replaced[feature] = value
    return replaced
