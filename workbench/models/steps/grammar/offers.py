"""Weighing the heads and relations that the Editor offers by the rules that proposals keep.

An arc that breaks a rule counts only as much as the likeliest tree that keeps the rule with it. So
a second subject is still offered high if the first one is in doubt.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.graph.faults import HEAD, LABEL, is_under
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import ArcOdds
from workbench.models.steps.grammar.choices import SentenceChoices, odds_of, open_arcs
from workbench.models.steps.grammar.tables import Laws, TreeTables
from workbench.models.steps.parser.builder import TreeBuilder
from workbench.treebank.knowledge.rules.book import CompiledRule, basic_tree, matches_of
from workbench.treebank.sentence import OPEN, Cell, Sentence

#: An arc counts by these factors if no change to the model's cells can make it keep UD's rules, and
#: if it matches a pattern that proposals must avoid. She may still choose it.
_UNLAWFUL, _AVOIDED = 0.02, 0.001
#: A head is judged with so many of its likeliest relations.
_RELATIONS_JUDGED = 3


def choices_in_editor(
    sentence: Sentence, batch: Batch, arcs: ArcOdds, builder: TreeBuilder, laws: Laws
) -> SentenceChoices:
    """The choices in a tree on the screen, where any arc may change that she has not checked."""
    tables = TreeTables.of([sentence], laws, builder.codebook.relations)
    unchecked = np.array([not word.checked for word in tables.words])
    open_arcs(tables, heads=unchecked, relations=unchecked)
    odds = odds_of(tables, batch, arcs, builder)
    for row, word in enumerate(tables.words):
        if word.authors[Cell.UPOS] in OPEN:
            doubt = max(1 - (word.confidences[Cell.UPOS] or 0), _UNLAWFUL)
            odds.tags[row] = np.maximum(odds.tags[row], doubt / 2)
    return SentenceChoices(tables, odds)


class ArcWeights:
    """It gives factors from 0 to 1 for other arcs in one whole tree."""

    def __init__(
        self, sentence: Sentence, choices: SentenceChoices, avoided: Sequence[CompiledRule]
    ) -> None:
        self._sentence, self._choices, self._avoided = basic_tree(sentence), choices, avoided
        self._tree = choices.odds.proposed
        self._weight = choices.weight(self._tree)
        self._matches = self._count_matches(self._sentence)

    def of_relation(self, word_id: int, head: int, relation: str) -> float:
        """The factor is 1 for an arc that would make other words move, as a new root does."""
        if not head or is_under(self._tree, head, word_id):
            return 1.0
        tree = self._tree.copy()
        tree[word_id, HEAD] = head
        tree[word_id, LABEL] = self._choices.tables.relations.index(relation)
        return self._of_tree(tree, word_id)

    def of_heads(self, word_id: int, heads: Sequence[int]) -> list[float]:
        moves, gains = self._choices.moves(self._tree, [word_id], freed=True)
        factors = []
        for head in heads:
            places = np.flatnonzero(moves[:, HEAD] == head)
            places = places[np.argsort(-gains[places], kind="stable")[:_RELATIONS_JUDGED]]
            if head == self._tree[word_id, HEAD] or not len(places):
                factors.append(1.0)
                continue
            trees = [self._choices.moved(self._tree, move) for move in moves[places]]
            shares = np.exp(gains[places] - gains[places].max())
            factors.append(
                float(np.average([self._of_tree(t, word_id) for t in trees], weights=shares))
            )
        return factors

    def _of_tree(self, tree: Array, word_id: int) -> float:
        factor = 1.0
        if self._choices.weight(tree) > self._weight:
            mended = self._choices.repaired(tree, keeping=np.array([word_id]), with_tags=True)
            factor = _UNLAWFUL
            if self._choices.weight(mended) <= self._weight:
                factor = max(math.exp(-max(self._choices.loss(tree, mended), 0)), _UNLAWFUL)
        if self._avoided and self._count_matches(self._with_arcs(tree)) > self._matches:
            factor *= _AVOIDED
        return factor

    def _with_arcs(self, tree: Array) -> Sentence:
        words, relations = list(self._sentence.words), self._choices.tables.relations
        for id in np.flatnonzero((tree != self._tree).any(axis=1)).tolist():
            head, relation = int(tree[id, HEAD]), relations[tree[id, LABEL]]
            words[id - 1] = replace(words[id - 1], head=head, deprel=relation)
        return replace(self._sentence, words=words)

    def _count_matches(self, sentence: Sentence) -> int:
        return len(list(matches_of(self._avoided, sentence))) if self._avoided else 0
