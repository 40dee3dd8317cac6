"""A conditional random field over trees: the probability of every arc."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, packed, require, rounded, unpacked
from workbench.models.kernels.columns import TAGS
from workbench.models.kernels.graph import crf
from workbench.models.kernels.graph.chart import KINDS
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.graph import templates
from workbench.models.parsers.parser import first_squares, minibatches, new_rng, table_bits, widened
from workbench.models.parsers.transition.lifting import lifted
from workbench.progress import Progress

_RATE = 0.04
_DROPOUT = 0.35
_NOTHING = np.zeros(0, np.float32)


@dataclass(frozen=True)
class ArcModel:
    #: There is one list of features for the arcs, or one for each kind of factor if projective.
    features: tuple[str, ...]
    #: The hashed table and then the weights of the tag triples, as float32 [place].
    weights: Array

    @classmethod
    def fit(
        cls,
        batch: Batch,
        projective: bool,
        epochs: int,
        seed: int,
        progress: Progress,
        base: "ArcModel | None" = None,
    ) -> Self:
        features: tuple[str, ...] = (templates.ARCS,)
        if projective:
            features += (templates.FIRSTS, templates.LASTS, templates.SIBLINGS)
            batch = lifted(batch)
        bits = table_bits(batch, 128)
        weights = np.zeros((1 << bits) + crf.TRIPLES, np.float32)
        if base:
            table = widened(base.weights, crf.TRIPLES, bits) / (1 - _DROPOUT)
            features = base.features
            weights = np.concatenate([table, base.weights[-crf.TRIPLES :]])
        learner = cls(features, weights)
        squares, rng = first_squares(weights, 0.1), new_rng(seed)
        for _, words, order in minibatches(batch, epochs, seed, progress):
            learner._visit(batch, words, order, squares=squares, rng=rng, tables=_NOTHING)
        # The weights are scaled to make up for dropout, but the tag triples were never dropped.
        learner.weights[-crf.TRIPLES :] /= 1 - _DROPOUT
        return cls(features, rounded(learner.weights * (1 - _DROPOUT)))

    def marginals(self, batch: Batch, likely: Array | bool = True) -> Array:
        """Each arc's probability among the trees that have the given arcs, as [word, head] tables.

        `likely` has the same layout. Arcs that it marks False are not scored, which saves time.
        """
        tables, order = np.full(batch.table_rows[-1], likely, np.float32), np.arange(len(batch))
        unused_rng = np.zeros(1, np.int64)
        self._visit(batch, batch.words, order, squares=_NOTHING, rng=unused_rng, tables=tables)
        return tables

    @cached_property
    def _triples(self) -> Array:
        return np.exp(self.weights[-crf.TRIPLES :]).reshape(2, TAGS, TAGS, TAGS)

    def _visit(
        self, batch: Batch, words: Array, order: Array, squares: Array, rng: Array, tables: Array
    ) -> None:
        crf.visit(
            all_words=words,
            starts=batch.starts,
            all_given=batch.heads,
            order=order,
            tree_weights=batch.weights,
            templates=templates.compiled(self.features),
            weights=self.weights,
            squares=squares,
            triples=self._triples,
            rate=_RATE,
            dropout=_DROPOUT,
            rng=rng,
            tables=tables,
        )

    def state(self) -> State:
        return {"features": list(self.features), "weights": packed(self.weights)}

    @classmethod
    def restore(cls, state: State) -> Self:
        features, weights = tuple(state["features"]), unpacked(state["weights"], crf.TRIPLES)
        require(len(features) in (1, KINDS) and np.diff(templates.compiled(features).bounds).all())
        return cls(features, weights)
