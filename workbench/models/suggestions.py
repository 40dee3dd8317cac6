"""The heads and relations that a model offers for the words of one sentence."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.graph.trees import best_trees
from workbench.models.model import Model
from workbench.treebank.sentence import ARC, ROOT, Sentence
from workbench.treebank.tree import tree_fault


class Suggestions:
    """A model's ranked choices for one sentence. Each list has probabilities, best first."""

    def __init__(self, model: Model, sentence: Sentence) -> None:
        self._model, self._shown_heads = model, sentence.heads
        # Another tool's arcs do not narrow the choice: the user may be about to correct them.
        # So this copy keeps only the arcs that she has checked.
        (self._locked,) = model.tag([sentence])
        broken = tree_fault([word.head if word.checked else None for word in sentence.words])
        for word in self._locked.words:
            if broken or not word.checked:
                word.clear(ARC)
        self._table = self._head_table(self._locked)

    def heads(self, word_id: int) -> list[tuple[int, float]]:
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
        return sorted(by_name.items(), key=lambda offer: -offer[1])

    def _freed(self, word_id: int) -> Sentence:
        """The sentence with its checked arcs, but for this word's head."""
        sentence = self._locked.copy()
        sentence.words[word_id - 1].head = None
        return sentence

    def _head_table(self, sentence: Sentence) -> Array:
        """The probabilities [word, head], in which row and column 0 are the root."""
        batch = self._model.codebook.encode([sentence])
        return self._model.head_probabilities(batch).reshape(len(batch.words), -1)


def _ranked(probabilities: Array) -> list[tuple[int, float]]:
    """Each place in a row of probabilities with its share of their sum, the largest first."""
    shares = (probabilities / probabilities.sum()).tolist()
    return sorted(enumerate(shares), key=lambda choice: -choice[1])
