"""A linear-chain CRF over hashed features."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State, rounded, stored
from workbench.models.kernels import tagging
from workbench.models.tagger.keys import KeyTable, feature_rows
from workbench.progress import Progress

_RATE = 0.12
_DROPOUT = 0.25
_LEAST = 2
_MAX_WEIGHTS = 12_000_000


class Schedule(NamedTuple):
    epochs: int
    #: What the usual learning rate is multiplied by.
    pace: float = 1.0


@dataclass(frozen=True)
class Crf:
    features: KeyTable
    weights: Array
    transitions: Array

    @classmethod
    def fit(
        cls,
        keys: Iterable[Array],
        starts: Array,
        labels: Array,
        size: int,
        importance: Array,
        seed: int,
        progress: Progress,
        schedule: Schedule,
        evidence: Array | None = None,
    ) -> Self:
        """Learn `size` labels. With `evidence`, it learns what to add to those scores."""
        features, rows = feature_rows(keys, _LEAST, _MAX_WEIGHTS // size)
        weights = np.zeros((len(features), size), np.float32)
        squares = np.ones(len(features), np.float32)
        transitions = np.zeros((size, size), np.float32)
        evidence = weights[:0] if evidence is None else evidence
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(schedule.epochs):
            progress.step(epoch / schedule.epochs)
            rate = _RATE * schedule.pace * min(1, 2 * (1 - epoch / schedule.epochs))
            tagging.learn_tags(
                rows,
                starts,
                labels,
                evidence,
                random.permutation(len(importance)),
                importance,
                weights,
                squares,
                transitions,
                rate,
                _DROPOUT,
                noise,
            )
        return cls(features, rounded(weights), transitions)

    def marginals(
        self, keys: Iterable[Array], starts: Array, given: Array, evidence: Array
    ) -> Array:
        """[row, label] probabilities, over the paths through the `given` labels."""
        rows = np.concatenate([self.features.find(part) for part in keys])
        scores = np.array(evidence, np.float32)
        tagging.tag_marginals(rows, starts, given, self.weights, self.transitions, scores)
        return scores

    def state(self) -> State:
        return {
            "features": self.features.keys,
            "weights": self.weights.astype(np.float16),
            "transitions": self.transitions,
        }

    @classmethod
    def restore(cls, state: State, size: int) -> Self:
        features = KeyTable(stored(state, "features", np.uint64, None))
        weights = stored(state, "weights", np.float32, len(features), size)
        return cls(features, weights, stored(state, "transitions", np.float32, size, size))
