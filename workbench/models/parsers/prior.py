"""How often each tag heads each other tag, and by which relation.

It settles what a parser leaves open: a word with no head, or the order of unlikely choices.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, stored
from workbench.models.kernels.columns import TAG, TAGS
from workbench.models.parsers.batch import Batch


@dataclass(frozen=True)
class Prior:
    #: The training arcs, counted by [dependent's tag, head's tag, head follows, relation].
    counts: Array

    @classmethod
    def fit(cls, batch: Batch) -> Self:
        counts = np.zeros((TAGS, TAGS, 2, len(batch.relations)), np.int32)
        rows = np.flatnonzero((batch.heads == 0) | (batch.labels >= 0))
        np.add.at(counts, (*_cells(batch, rows, batch.heads[rows]), batch.labels[rows]), 1)
        return cls(counts)

    def head_probabilities(self, batch: Batch) -> Array:
        """The [word, head] tables, in which a nearer head is likelier."""
        rows = np.repeat(np.arange(len(batch.words)), np.diff(batch.table_rows))
        heads = np.arange(len(rows)) - batch.table_rows[rows]
        distance = np.where(heads > 0, np.abs(heads - batch.positions[rows]), 2)
        seen = (self.counts.sum(axis=3) + 0.1)[_cells(batch, rows, heads)]
        seen *= (distance > 0) / np.maximum(distance, 1)
        return (seen / np.add.reduceat(seen, batch.table_rows[:-1])[rows]).astype(np.float32)

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        """The probabilities [row, relation] of each word's relation in the trees `heads` [row]."""
        return self.relation_shares[_cells(batch, np.arange(len(heads)), heads)]

    @cached_property
    def relation_shares(self) -> Array:
        """Each relation's smoothed share of the arcs of a kind, as float32 shaped like `counts`."""
        seen = self.counts + 0.01 * self.counts.sum(axis=(1, 2), keepdims=True) + 1e-3
        return (seen / seen.sum(axis=3, keepdims=True)).astype(np.float32)

    def state(self) -> State:
        return {"counts": self.counts}

    @classmethod
    def restore(cls, state: State, relations: int) -> Self:
        return cls(stored(state, "counts", np.int32, TAGS, TAGS, 2, relations))


def _cells(batch: Batch, rows: Array, heads: Array) -> tuple[Array, Array, Array]:
    """The first three indices into `counts` for the arcs from `heads` to the words at `rows`."""
    tags = batch.words[:, TAG]
    follows = (heads > batch.positions[rows]).astype(np.int64)
    return tags[rows], tags[batch.firsts[rows] + heads], follows
