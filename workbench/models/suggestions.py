"""The heads and relations that a model offers for the words of one sentence."""

from functools import cached_property
from typing import TypeVar

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.graph.trees import best_trees
from workbench.models.model import Model
from workbench.models.parsers.parser import ArcOdds
from workbench.models.steps.grammar.offers import ArcWeights, choices_in_editor
from workbench.models.steps.grammar.step import laws_of
from workbench.treebank.knowledge.rules.book import AVOID, rules_for
from workbench.treebank.sentence import ARC, ROOT, Sentence
from workbench.treebank.tree import tree_fault

#: So many of a list's likeliest offers are weighed by the rules.
_WEIGHED = 6

Offer = TypeVar("Offer", int, str)


class Suggestions:
    """A model's ranked choices for one sentence. Each list has probabilities, best first.

    In a whole tree, the offers follow the same rules as proposals do.
    """

    def __init__(self, model: Model, sentence: Sentence) -> None:
        self._model, self._shown, self._shown_heads = model, sentence.copy(), sentence.heads
        # Another tool's arcs do not narrow the choice: the user may be about to correct them.
        # So this copy keeps only the arcs that she has checked.
        (self._locked,) = model.tag([sentence])
        broken = tree_fault([word.head if word.checked else None for word in sentence.words])
        for word in self._locked.words:
            if broken or not word.checked:
                word.clear(ARC)
        self._table = self._head_table(self._locked)

    def heads(self, word_id: int) -> list[tuple[int, float]]:
        offers = self.parsers_heads(word_id)
        if not self._weights:
            return offers
        heads = [head for head, _ in offers[:_WEIGHED]]
        return _weighed(offers, self._weights.of_heads(word_id, heads))

    def parsers_heads(self, word_id: int) -> list[tuple[int, float]]:
        """The heads by the parser's probabilities alone."""
        table = self._table
        if self._locked.words[word_id - 1].head is not None:
            table = self._head_table(self._freed(word_id))
        return [(head, p) for head, p in _ranked(table[word_id]) if head != word_id]

    def relations(self, word_id: int, head_id: int) -> list[tuple[str, float]]:
        codebook = self._model.codebook
        if head_id == ROOT:
            return [(codebook.root_relation, 1.0)]
        batch = codebook.encode([self._freed(word_id)])
        # The relation is judged in the tree on the screen, as far as that can be kept around
        # the arc in question.
        table = self._table.copy()
        for word, head in enumerate(self._shown_heads, 1):
            if head is not None:
                table[word, head] += 1
        table[word_id, head_id] += 100
        heads, _ = best_trees(table.ravel(), batch.starts, np.full_like(batch.heads, -1))
        probabilities = self._model.relation_probabilities(batch, heads)[word_id]
        # After borrowing, several labels may bear one name.
        by_name = dict.fromkeys(codebook.relations, 0.0)
        for label, probability in _ranked(probabilities):
            by_name[codebook.relations[label]] += probability
        offers = sorted(by_name.items(), key=lambda offer: -offer[1])
        if not self._weights:
            return offers
        names = [name for name, _ in offers[:_WEIGHED]]
        return _weighed(offers, [self._weights.of_relation(word_id, head_id, n) for n in names])

    @cached_property
    def _weights(self) -> ArcWeights | None:
        """This is None if there are no rules, or no whole tree to judge by them."""
        model, shown = self._model, self._shown
        laws, avoided = laws_of(model.steps), rules_for(model.knowledge, AVOID)
        if not ((laws.rules or avoided) and shown.is_tree):
            return None
        batch = model.codebook.encode([self._locked])
        relations = model.relation_probabilities(batch, np.array([ROOT, *shown.heads], np.int32))
        arcs = ArcOdds(self._table.ravel(), relations)
        return ArcWeights(
            shown, choices_in_editor(shown, batch, arcs, model.builder, laws), avoided
        )

    def _freed(self, word_id: int) -> Sentence:
        """The sentence with its checked arcs, but for this word's head."""
        sentence = self._locked.copy()
        sentence.words[word_id - 1].head = None
        return sentence

    def _head_table(self, sentence: Sentence) -> Array:
        """The probabilities [word, head], in which row and column 0 are the root."""
        batch = self._model.codebook.encode([sentence])
        return self._model.head_probabilities(batch).reshape(len(batch.words), -1)


def _weighed(offers: list[tuple[Offer, float]], factors: list[float]) -> list[tuple[Offer, float]]:
    """The offers ranked again, once the first ones have been multiplied by these factors."""
    weights = np.array([probability for _, probability in offers])
    weights[: len(factors)] *= factors
    return [(offers[place][0], share) for place, share in _ranked(weights)]


def _ranked(probabilities: Array) -> list[tuple[int, float]]:
    """Each place in a row of probabilities with its share of their sum, the largest first."""
    shares = (probabilities / probabilities.sum()).tolist()
    return sorted(enumerate(shares), key=lambda choice: -choice[1])
