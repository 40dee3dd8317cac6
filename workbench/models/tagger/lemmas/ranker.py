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


@dataclass(frozen=True)
class Ranker:
    """Group k is rows `starts[k]` to `starts[k + 1]`. The weights add to each row's `prior`."""

    features: KeyTable
    weights: Array

    @classmethod
    def fit(cls, keys: Array, starts: Array, prior: Array, right: Array, seed: int) -> Self:
        features, rows = feature_rows([keys], 1, _MAX_WEIGHTS)
        weights, squares = np.zeros(len(features), np.float32), np.ones(len(features), np.float32)
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(_EPOCHS):
            tagging.learn_ranking(
                rows,
                starts,
                prior,
                right,
                random.permutation(len(starts) - 1),
                weights,
                squares,
                _RATE * (1 - epoch / _EPOCHS),
                _DROPOUT,
                noise,
            )
        telling = np.abs(weights) > 0.005
        return cls(KeyTable(features.keys[telling]), rounded(weights[telling]))

    def probabilities(self, keys: Array, starts: Array, prior: Array) -> Array:
        found = np.empty(len(keys), np.float32)
        tagging.rank(self.features.find(keys), starts, self.weights, prior, found)
        return found

    def state(self) -> State:
        return {"features": self.features.keys, "weights": self.weights.astype(np.float16)}

    @classmethod
    def restore(cls, state: State) -> Self:
        features = KeyTable(stored(state, "features", np.uint64, None))
        return cls(features, stored(state, "weights", np.float32, len(features)))
