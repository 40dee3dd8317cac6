"""The committee on the encoder, with the tuned encoder as the chief of its networks."""

from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.tuned import EncoderReading
from workbench.models.kernels.graph.crf import tree_marginals
from workbench.models.nn.layers import softmax
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.committee import Committee, VoteWeights
from workbench.models.parsers.settings import CommitteeSettings

#: `python -m scripts.fit_tuned_votes` prints these weights.
_WEIGHTS = VoteWeights(
    [0.56, 0.19, 0.25],
    [0.55, 0.28, 0.17],
    [1.73, 1.32, -0.4, 0.14, 0.27, 0.07, -3.51, 0.57, 0.4, 0.03, 0.6, -1.04, -0.61, -1.64],
)
#: This is added to the frozen networks' probabilities, so that they cannot rule an arc out.
_LEAST_FROZEN = 1e-3


@dataclass(frozen=True)
class FineTuned(Committee):
    """The tuned encoder is an earlier step's, and comes with each batch."""

    @classmethod
    def _weights(cls, settings: CommitteeSettings) -> VoteWeights:
        return _WEIGHTS

    def _network_tables(self, batch: Batch, head_tables: Array) -> Array:
        """The networks' [word, head] tables, laid end to end, after the tuned encoder's vote."""
        frozen = super()._network_tables(batch, head_tables)
        if not (batch.tuned and len(batch)):
            return frozen
        readings = batch.tuned.read([sentence.forms for sentence in batch.sentences])
        votes = batch.tuned.votes
        arcs = np.concatenate([_arc_weights(each, votes.temperature).ravel() for each in readings])
        arcs *= (head_tables + _LEAST_FROZEN) ** votes.frozen
        own = tree_marginals(arcs, batch.starts, batch.heads)
        return votes.heads * own + (1 - votes.heads) * frozen

    def _network_relations(self, batch: Batch, heads: Array, frozen: Array) -> Array:
        """The networks' probabilities [row, relation], after the tuned encoder's vote.

        `heads` has each row's head, and `frozen` the probabilities before the vote. The encoder
        has no say on a relation that is new to it, or on an arc that it finds unlikely.
        """
        if not (batch.tuned and len(batch)):
            return frozen
        readings = batch.tuned.read([sentence.forms for sentence in batch.sentences])
        share, temperature = batch.tuned.votes.arcs, batch.tuned.votes.temperature
        # This is [row, candidate], and true where the candidate is the row's head.
        chosen = np.concatenate([each.candidates for each in readings]) == heads[:, None]
        scores = np.concatenate([each.relations for each in readings])
        scores = scores[np.arange(len(heads)), chosen.argmax(axis=1)]
        known = batch.tuned.labels.relation_numbers
        numbers = np.array([known.get(name, -1) for name in batch.relations])
        # After borrowing, several numbers may bear one name. They divide its probability.
        same, floored = np.equal.outer(numbers, numbers).astype(np.float32), frozen + 1e-9
        own = (
            softmax(scores / temperature)[:, numbers] * (numbers >= 0) * floored / (floored @ same)
        )
        # Relations that the encoder never learnt keep their probabilities, and it shares the rest.
        new = frozen * (numbers < 0)
        own *= (1 - new.sum(axis=1, keepdims=True)) / (own.sum(axis=1, keepdims=True) + 1e-9)
        voted = share * (own + new) + (1 - share) * frozen
        return np.where(chosen.any(axis=1, keepdims=True), voted, frozen).astype(np.float32)


def _arc_weights(reading: EncoderReading, temperature: float) -> Array:
    """The weights [word, head] of a sentence's arcs. One whose relation is in doubt has less."""
    sure = softmax(reading.relations / temperature).max(axis=2)
    weights = np.exp(reading.heads / temperature)
    factors = np.repeat(sure.min(axis=1, keepdims=True), len(weights), axis=1)
    rows, ranks = np.nonzero((reading.candidates >= 0) & (reading.candidates < len(weights)))
    factors[rows, reading.candidates[rows, ranks]] = sure[rows, ranks]
    return (weights * factors + 1e-9).astype(np.float32)
