"""The built-in learner's weights with the features that they belong to."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, packed, rounded, unpacked
from workbench.models.kernels.linear import BLOCK
from workbench.models.kernels.transition import greedy
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import first_squares, minibatches, new_rng, table_bits, widened
from workbench.models.parsers.transition.presets import LABELS
from workbench.models.parsers.transition.templates import plan_of
from workbench.progress import Progress

RATE = 0.06
DROPOUT = 0.4
_FIRST_SQUARE = 0.3


@dataclass
class Scorer:
    features: str
    classes: int
    #: The hashed table, as float32 [place], with room at the end for the last place's classes.
    weights: Array
    #: AdaGrad's sums of squared gradients, shaped like `weights`. It is empty after learning.
    squares: Array = field(default_factory=lambda: np.zeros(0, np.float32))

    @classmethod
    def start(cls, features: str, classes: int, bits: int, base: "Scorer | None") -> Self:
        """A scorer that is ready to learn: blank, or with the weights and features of `base`."""
        table: Array = np.zeros(1 << bits, np.float32)
        if base:
            features = base.features
            table = widened(base.weights, _padded(base.classes), bits) / (1 - DROPOUT)
        weights = np.pad(table, (0, _padded(classes)))
        return cls(features, classes, weights, first_squares(weights, _FIRST_SQUARE))

    @classmethod
    def for_labels(cls, batch: Batch, classes: int, base: "Scorer | None") -> Self:
        return cls.start(LABELS, classes, table_bits(batch, 64), base)

    def finished(self) -> Self:
        """The scorer as it is used and stored, with its weights scaled to make up for dropout."""
        return type(self)(self.features, self.classes, rounded(self.weights * (1 - DROPOUT)))

    @property
    def allowed(self) -> Array:
        """Which of the scores that the kernels add up belong to a class, as Boolean [score]."""
        return np.arange(_padded(self.classes)) < self.classes

    @property
    def for_kernel(self) -> greedy.ScorerArrays:
        mask = len(self.weights) - _padded(self.classes) - 1
        return greedy.ScorerArrays(
            plan=plan_of(self.features),
            weights=self.weights,
            squares=self.squares,
            mask=mask,
            rate=RATE,
            dropout=DROPOUT,
        )

    def state(self) -> State:
        return {"features": self.features, "weights": packed(self.weights)}

    @classmethod
    def restore(cls, state: State, classes: int) -> Self:
        plan_of(state["features"])
        return cls(state["features"], classes, unpacked(state["weights"], _padded(classes)))


def _padded(classes: int) -> int:
    """The number of classes, rounded up to what the kernels add up at once."""
    return math.ceil(classes / BLOCK) * BLOCK


def fit_labeller(
    batch: Batch, epochs: int, seed: int, progress: Progress, base: Scorer | None = None
) -> Scorer:
    """A scorer of relations in finished trees."""
    scorer, rng = Scorer.for_labels(batch, len(batch.relations), base), new_rng(seed)
    allowed = scorer.allowed
    probabilities = np.zeros((1, len(allowed)), np.float32)
    for _, words, order in minibatches(batch, epochs, seed, progress):
        greedy.label_trees(
            all_words=words,
            starts=batch.starts,
            all_heads=batch.heads,
            given=batch.labels,
            order=order,
            tree_weights=batch.weights,
            labeller=scorer.for_kernel,
            allowed=allowed,
            rng=rng,
            probabilities=probabilities,
            scores_given=True,
        )
    return scorer.finished()


def label_probabilities(scorer: Scorer, batch: Batch, heads: Array) -> Array:
    """The probabilities [row, relation] in the trees `heads` [row], given the batch's relations.

    Unless the batch is rated, a word whose relation is given has a row of zeros.
    """
    allowed = scorer.allowed
    probabilities = np.zeros((len(heads), len(allowed)), np.float32)
    greedy.label_trees(
        all_words=batch.words,
        starts=batch.starts,
        all_heads=heads,
        given=batch.labels,
        order=np.arange(len(batch)),
        tree_weights=batch.weights,
        labeller=scorer.for_kernel,
        allowed=allowed,
        rng=np.zeros(1, np.int64),
        probabilities=probabilities,
        scores_given=batch.rated,
    )
    return probabilities[:, : scorer.classes]
