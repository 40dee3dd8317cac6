"""New trees to tune on, made by swapping a phrase for one that has the same role in another tree.

A few hundred trees are soon known by heart, and these are not (Shi et al. 2021, "Substructure
substitution").
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.examples import UNKNOWN

_LONGEST_PHRASE = 10


class Tree(NamedTuple):
    forms: Sequence[str]
    #: These are the `Labels.targets`, whose first two columns are the head and the relation.
    targets: Array
    weight: float


class _Phrase(NamedTuple):
    """The words of a tree from `start` up to `end`, which all hang from the one at `top`."""

    tree: int
    start: int
    top: int
    end: int
    #: Phrases can be swapped if they have the same relation, to the same side and kind of head.
    role: tuple[int, bool, int]


class Grafts:
    def __init__(self, trees: Sequence[Tree], upos_column: int) -> None:
        self._trees = trees
        self._phrases = [_phrases(n, tree.targets, upos_column) for n, tree in enumerate(trees)]
        self._by_role = defaultdict(list)
        for phrase in (phrase for own in self._phrases for phrase in own):
            self._by_role[phrase.role].append(phrase)

    def of(self, number: int, random: np.random.Generator) -> Tree:
        """The tree of this number, with one of its phrases swapped if it has any."""
        tree, own = self._trees[number], self._phrases[number]
        if not own:
            return tree
        # A longer phrase is chosen more often, since it changes more.
        sizes = np.array([phrase.end - phrase.start for phrase in own])
        old = own[random.choice(len(own), p=sizes / sizes.sum())]
        others = self._by_role[old.role]
        new = others[random.integers(len(others))]
        donor = self._trees[new.tree]
        graft = donor.targets[new.start : new.end].copy()
        graft[:, 0] += old.start - new.start
        stock = tree.targets.copy()
        stock[stock[:, 0] > old.end, 0] += len(graft) - (old.end - old.start)
        graft[new.top - new.start, 0] = stock[old.top, 0]
        forms = *tree.forms[: old.start], *donor.forms[new.start : new.end], *tree.forms[old.end :]
        targets = np.concatenate([stock[: old.start], graft, stock[old.end :]])
        return Tree(forms, targets, min(tree.weight, donor.weight))


def _phrases(number: int, targets: Array, upos_column: int) -> list[_Phrase]:
    """The unbroken phrases of a tree. Of a partial tree, none is known to be whole."""
    if (targets[:, :2] == UNKNOWN).any():
        return []
    heads = targets[:, 0].tolist()
    below: list[list[int]] = [[] for _ in heads]
    for word in range(len(heads)):
        above = word
        while above >= 0:
            below[above].append(word)
            above = heads[above] - 1
    return [
        _Phrase(number, words[0], top, words[-1] + 1, role)
        for top, words in enumerate(below)
        if heads[top] and words[-1] + 1 - words[0] == len(words) <= _LONGEST_PHRASE
        for role in [(targets[top, 1], heads[top] > top, targets[heads[top] - 1, upos_column])]
    ]
