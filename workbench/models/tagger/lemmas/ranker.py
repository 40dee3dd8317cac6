"""A log-linear model that chooses one of a group of candidates."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, rounded, stored
from workbench.models.kernels import tagging
from workbench.models.tagger.keys import KeyTable, feature_rows

_EPOCHS = 7
_RATE = 0.16
_DROPOUT = 0.3
_MAX_WEIGHTS = 2_000_000
#: A feature with a smaller weight than this is dropped, which keeps the model small.
_LEAST_WEIGHT = 0.005


@dataclass(frozen=True)
class Ranker:
    """Its methods take the candidates of many groups at once.

    `keys` is [candidate, template], and group n has the candidates `starts[n]` to `starts[n + 1]`.
    The weights add to the scores in `prior` [candidate].
    """

    features: KeyTable
    #: [feature]
    weights: Array

    @classmethod
    def fit(cls, keys: Array, *, starts: Array, prior: Array, right: Array, seed: int) -> Self:
        """`right` [candidate] is 1 for the right candidates, and 0 for the others."""
        features, rows = feature_rows([keys], least=1, budget=_MAX_WEIGHTS)
        weights, squares = np.zeros(len(features), np.float32), np.ones(len(features), np.float32)
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(_EPOCHS):
            tagging.learn_ranking(
                rows=rows,
                starts=starts,
                prior=prior,
                right=right,
                order=random.permutation(len(starts) - 1),
                weights=weights,
                squares=squares,
                rate=_RATE * (1 - epoch / _EPOCHS),
                dropout=_DROPOUT,
                random=noise,
            )
        telling = np.abs(weights) > _LEAST_WEIGHT
        return cls(KeyTable(features.keys[telling]), rounded(weights[telling]))

    def probabilities(self, keys: Array, *, starts: Array, prior: Array) -> Array:
        """Return the probability [candidate] of each candidate within its group."""
        found = np.empty(len(keys), np.float32)
        tagging.rank(self.features.find(keys), starts, self.weights, prior, found)
        return found

    def state(self) -> State:
        return {"features": self.features.keys, "weights": self.weights.astype(np.float16)}

    @classmethod
    def restore(cls, state: State) -> Self:
        features = KeyTable(stored(state, "features", np.uint64, None))
        return cls(features, stored(state, "weights", np.float32, len(features)))
