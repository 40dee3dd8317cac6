"""The shape of trees, and what a corpus is made of."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from workbench.treebank.sentence import EMPTY, ROOT, Sentence

Heads = Sequence[int | None]


def dependents(heads: Heads) -> list[list[int]]:
    """The dependents of the root and of each word, by ID."""
    below: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if head is not None:
            below[head].append(word)
    return below


def _top_down(below: list[list[int]]) -> list[int]:
    """The root and each word that hangs from it. A word's subtree directly follows it."""
    order, waiting = [], [ROOT]
    while waiting:
        order.append(word := waiting.pop())
        waiting += below[word]
    return order


def depths(heads: Heads) -> list[int | None]:
    """How many arcs each word is below the top word; None if it does not hang from the root."""
    found = {ROOT: -1}
    for word in _top_down(dependents(heads))[1:]:
        found[word] = found[heads[word - 1] or ROOT] + 1
    return list(map(found.get, range(1, len(heads) + 1)))


def non_projective(heads: Heads) -> set[int]:
    """The words whose arc passes over a word that is not below their head."""
    order = _top_down(dependents(heads))
    rank, size = [0] * (len(heads) + 1), [1] * (len(heads) + 1)
    long_arcs = []
    for place in range(len(order) - 1, 0, -1):
        word = order[place]
        head = heads[word - 1] or ROOT
        rank[word] = place
        size[head] += size[word]
        if head and not -2 < head - word < 2:
            long_arcs.append((word, head))
    return {
        word
        for word, head in long_arcs
        if min(between := rank[word + 1 : head] or rank[head + 1 : word]) < rank[head]
        or max(between) >= rank[head] + size[head]
    }


@dataclass
class Statistics:
    """Counts over one set of sentences. Only whole trees count towards non-projectivity."""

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
            found.non_projective_trees += crossing > 0
            found.non_projective_arcs += crossing
    for bundle, times in bundles.items():
        found.features.update(dict.fromkeys(bundle.split("|"), times))
    found.lemmas.discard(EMPTY)
    del found.tags[EMPTY], found.relations[EMPTY], found.features[EMPTY]
    return found
