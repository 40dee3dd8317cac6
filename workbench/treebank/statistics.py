"""This module counts what a corpus is made of."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.tree import non_projective


@dataclass
class Statistics:
    """These are counts over some sentences. Only whole trees count towards non-projectivity."""

    tokens: int = 0
    trees: int = 0
    tree_words: int = 0
    non_projective_trees: int = 0
    non_projective_arcs: int = 0
    lengths: Counter[int] = field(default_factory=Counter)
    forms: set[str] = field(default_factory=set)
    lemmas: set[str] = field(default_factory=set)
    tags: Counter[str] = field(default_factory=Counter)
    relations: Counter[str] = field(default_factory=Counter)
    features: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Statistics") -> "Statistics":
        both = zip(vars(self).values(), vars(other).values(), strict=True)
        sums: list[Any] = [a | b if isinstance(a, set) else a + b for a, b in both]
        return Statistics(*sums)

    @property
    def sentences(self) -> int:
        return self.lengths.total()

    @property
    def words(self) -> int:
        return sum(length * count for length, count in self.lengths.items())


def count(sentences: Iterable[Sentence]) -> Statistics:
    found = Statistics()
    bundles: Counter[str] = Counter()
    for sentence in sentences:
        words = sentence.words
        found.tokens += len(sentence.tokens)
        found.lengths[len(words)] += 1
        found.forms.update(sentence.forms)
        found.lemmas.update([word.lemma for word in words])
        found.tags.update([word.upos for word in words])
        found.relations.update([word.deprel for word in words])
        bundles.update([word.feats for word in words])
        if sentence.is_tree:
            crossing = len(non_projective(sentence.heads))
            found.trees += 1
            found.tree_words += len(words)
            if crossing:
                found.non_projective_trees += 1
            found.non_projective_arcs += crossing
    for bundle, times in bundles.items():
        found.features.update(dict.fromkeys(bundle.split("|"), times))
    found.lemmas.discard(EMPTY)
    del found.tags[EMPTY], found.relations[EMPTY], found.features[EMPTY]
    return found
