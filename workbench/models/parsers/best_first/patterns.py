"""Jaf and Ramsay's labeller, which counts the labels that were seen with each pattern of tags.

A pattern has the tags of a parent, of its daughter, and of the words between them.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored, within
from workbench.models.kernels.columns import TAG
from workbench.models.parsers.batch import Batch

#: A shape starts with the daughter's tag, whether it precedes its parent, and the parent's tag.
FIXED = 3
#: A shorter pattern counts as so many arcs when it is mixed with a longer one.
_BACKING = 2.0


def shapes(batch: Batch, heads: Array, between: int) -> Array:
    """Each row's pattern without its label, as int32 [row, FIXED + between].

    The tags between the two words are listed from the daughter's side, and filled up with 0.
    """
    tags, rows = batch.words[:, TAG], np.arange(len(heads))
    parents = np.where(heads > 0, batch.firsts + heads, rows)
    columns = [tags, rows < parents, tags[parents]]
    for distance in range(1, between + 1):
        inside = distance < abs(parents - rows)
        between_rows = np.where(inside, rows + np.sign(parents - rows) * distance, rows)
        columns.append(np.where(inside, tags[between_rows], 0))
    return np.stack(columns, axis=1).astype(np.int32)


class Patterns:
    def __init__(self, patterns: Array, counts: Array, relations: int) -> None:
        #: A row of `patterns` is a shape and then a label. `counts` [pattern] says how often it
        #: was seen.
        self.patterns, self.counts, self._relations = patterns, counts, relations
        self._seen: dict[tuple[int, ...], dict[int, float]] = defaultdict(dict)
        for (*shape, label), count in zip(patterns.tolist(), counts.tolist(), strict=True):
            for start in _beginnings(shape):
                self._seen[start][label] = self._seen[start].get(label, 0) + count

    @classmethod
    def fit(cls, batch: Batch, between: int) -> Self:
        known = (batch.heads > 0) & (batch.labels >= 0)
        arcs = np.column_stack([shapes(batch, batch.heads, between), batch.labels])[known]
        patterns, kind = np.unique(arcs, axis=0, return_inverse=True)
        counts = np.bincount(kind.ravel(), np.repeat(batch.weights, batch.sizes)[known])
        return cls(patterns, counts, len(batch.relations))

    def probabilities(self, batch: Batch, heads: Array) -> Array:
        """The probabilities [row, relation] in the trees `heads` [row].

        The longest pattern that was seen counts most, and the shorter ones smooth it.
        """
        between = self.patterns.shape[1] - FIXED - 1
        kinds, kind = np.unique(shapes(batch, heads, between), axis=0, return_inverse=True)
        probabilities = np.full((len(kinds), self._relations), 1 / self._relations, np.float32)
        for row, shape in zip(probabilities, kinds.tolist(), strict=True):
            for start in _beginnings(shape):
                if start not in self._seen:
                    break
                row *= _BACKING
                for label, count in self._seen[start].items():
                    row[label] += count
                row /= row.sum()
        return probabilities[kind.ravel()]

    def state(self) -> State:
        return {"patterns": self.patterns, "counts": self.counts}

    @classmethod
    def restore(cls, state: State, between: int, relations: int) -> Self:
        counts = stored(state, "counts", np.float64, None)
        patterns = stored(state, "patterns", np.int32, len(counts), FIXED + between + 1)
        require((counts >= 0).all() and within(patterns[:, -1], 0, relations))
        return cls(patterns, counts, relations)


def _beginnings(shape: list[int]) -> Iterator[tuple[int, ...]]:
    return (tuple(shape[:length]) for length in range(len(shape) + 1))
