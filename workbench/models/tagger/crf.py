"""A linear-chain conditional random field (CRF) over hashed features.

The model is that of Lafferty, McCallum and Pereira (2001). It labels the words of a sentence with
their tags, and the letters of a lemma with their vowel points. Either is called an item here.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State, rounded, stored
from workbench.models.kernels import tagging
from workbench.models.tagger.keys import KeyTable, feature_rows
from workbench.progress import Progress

_RATE = 0.12
_DROPOUT = 0.25
#: A feature's counts are smoothed with so many imagined items.
_SMOOTHING = 4
_MAX_WEIGHTS = 12_000_000


class Schedule(NamedTuple):
    """Says how long and how fast a model learns."""

    epochs: int
    #: The usual learning rate is multiplied by this.
    pace: float = 1.0


@dataclass(frozen=True)
class Crf:
    features: KeyTable
    #: [feature, label] Each feature of an item adds its row to the scores of the labels.
    weights: Array
    #: [label before, label] These are the scores of one label following another.
    transitions: Array

    @classmethod
    def fit(
        cls,
        keys: Iterable[Array],
        *,
        starts: Array,
        labels: Array,
        label_count: int,
        importance: Array,
        schedule: Schedule,
        seed: int,
        progress: Progress,
        evidence: Array | None = None,
        least_count: int = 2,
    ) -> Self:
        """Learn from `keys` [item, template], which come in blocks of items.

        Sequence n has the items `starts[n]` to `starts[n + 1]`, and counts by `importance[n]`.
        `labels` [item] is ABSENT where the label is not known. If there is `evidence`
        [item, label], the CRF learns what to add to those scores. A feature gets weights if it
        occurs `least_count` times.
        """
        features, rows = feature_rows(keys, least=least_count, budget=_MAX_WEIGHTS // label_count)
        weights = np.zeros((len(features), label_count), np.float32)
        squares = np.ones(len(features), np.float32)
        transitions = np.zeros((label_count, label_count), np.float32)
        if evidence is None:
            evidence = np.zeros((0, label_count), np.float32)
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(schedule.epochs):
            progress.step(epoch / schedule.epochs)
            # The rate is steady for half of the epochs, and then falls towards nothing.
            rate = _RATE * schedule.pace * min(1, 2 * (1 - epoch / schedule.epochs))
            tagging.learn_tags(
                rows=rows,
                starts=starts,
                tags=labels,
                evidence=evidence,
                order=random.permutation(len(importance)),
                importance=importance,
                weights=weights,
                squares=squares,
                transitions=transitions,
                rate=rate,
                dropout=_DROPOUT,
                random=noise,
            )
        return cls(features=features, weights=rounded(weights), transitions=transitions)

    def with_counted_transitions(self, labels: Array, starts: Array, share: float) -> Self:
        """Add to the transitions a share of how much more often than by chance they occur.

        The arguments are as in `fit`. The measure is pointwise mutual information, smoothed.
        """
        follows = np.ones(len(labels), bool)
        follows[starts[starts < len(labels)]] = False
        pairs = np.column_stack([np.roll(labels, 1), labels])[follows]
        counts = np.zeros_like(self.transitions)
        np.add.at(counts, tuple(pairs[(pairs != tagging.ABSENT).all(axis=1)].T), 1)
        by_chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        added = np.log((counts + 1) / (by_chance + 1)) * share
        return replace(self, transitions=(self.transitions + added).astype(np.float32))

    def with_counted_features(self, keys: Iterable[Array], labels: Array, share: float) -> Self:
        """Add to the weights a share of those that naive Bayes gives to `keys` [item, template].

        Counting gets more from a few examples than the CRF does (Ng and Jordan 2002), since the
        CRF learns nothing from an item that it already labels right.
        """
        rows = self.features.find_in_blocks(keys)
        # ABSENT is -1, so it is counted in an extra row at the end.
        counts = np.zeros((len(self.weights) + 1, len(self.transitions)), np.float32)
        np.add.at(counts, (rows, labels[:, None]), 1)
        usual = np.bincount(labels, minlength=len(self.transitions)) + 0.5
        usual /= usual.sum()
        shares = (counts + _SMOOTHING * usual) / (counts.sum(axis=1, keepdims=True) + _SMOOTHING)
        return replace(self, weights=rounded(self.weights + share * np.log(shares / usual)[:-1]))

    def scores(self, keys: Iterable[Array]) -> Array:
        """Return the scores [item, label] of `keys` [item, template], which come in blocks."""
        rows = self.features.find_in_blocks(keys)
        scores = np.empty((len(rows), len(self.transitions)), np.float32)
        tagging.tag_scores(rows, self.weights, scores)
        return scores

    def marginals(self, scores: Array, *, starts: Array, given: Array) -> Array:
        """Return the probabilities [item, label] that follow from the scores and the transitions.

        `given` [item] has the labels that are already known, and ABSENT for the others.
        """
        marginals = np.empty(scores.shape, np.float32)
        tagging.tag_marginals(scores.astype(np.float32), starts, given, self.transitions, marginals)
        return marginals

    def state(self) -> State:
        return {
            "features": self.features.keys,
            "weights": self.weights.astype(np.float16),
            "transitions": self.transitions,
        }

    @classmethod
    def restore(cls, state: State, label_count: int) -> Self:
        features = KeyTable(stored(state, "features", np.uint64, None))
        return cls(
            features=features,
            weights=stored(state, "weights", np.float32, len(features), label_count),
            transitions=stored(state, "transitions", np.float32, label_count, label_count),
        )
