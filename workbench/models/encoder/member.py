"""The parser that reads the encoder's vectors. It opens without PyTorch, and parses with it."""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from workbench.models.batch import Batch
from workbench.models.encoder.settings import EncoderSettings
from workbench.models.encoder.shapes import shapes
from workbench.models.encoder.vectors import Encoder, standardisation
from workbench.models.kernels.columns import TAG, UNKNOWN
from workbench.models.kernels.jit import Array
from workbench.models.kernels.trees import spanning_marginals
from workbench.models.parser import State
from workbench.models.tagger_keys import require, stored
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.models.encoder.network import Reading

#: Each sentence's rows in the batch, and the network's reading of it.
Readings = list[tuple[slice, "Reading"]]

_LEAST_SEEN = 5
_LEAST_CHANCE = 1e-7
_PAST_ALL_KEYS = 1 << 62


@dataclass(frozen=True)
class Network:
    encoder: Encoder
    standard: Array
    #: The values of the word table that have an embedding, sorted.
    traits: Array
    weights: dict[str, Array]

    @classmethod
    def fit(cls, batch: Batch, settings: EncoderSettings, seed: int, progress: Progress) -> Self:
        encoder = settings.open_encoder()
        vectors = encoder.vectors([tree.forms for tree in batch.sentences], progress.part(0, 0.1))
        from workbench.models.encoder.training import learn

        keys, counts = np.unique(_trait_keys(batch.words), return_counts=True)
        telling = (counts >= _LEAST_SEEN) & (counts < 0.9 * len(vectors))
        traits, standard = np.append(keys[telling], _PAST_ALL_KEYS), standardisation(vectors)
        views = [batch.words] if batch.retagged is None else [batch.words, batch.retagged]
        weights = learn(
            batch, vectors, standard, np.stack([_trait_numbers(traits, view) for view in views]),
            shapes(encoder.width, len(traits), len(batch.relations)), settings.network_epochs,
            seed, progress.part(0.1, 1),
        )  # fmt: skip
        return cls(encoder, standard, traits, weights)

    def read(self, batch: Batch) -> "Opinion":
        """One sentence at a time, so that the short ones are not padded to the longest."""
        vectors = self.encoder.vectors([each.forms for each in batch.sentences], Progress())
        from workbench.models.encoder.network import Reading, inputs, tensor

        weights = {name: tensor(array) for name, array in self.weights.items()}
        values = inputs(batch.positions, vectors, self.standard)
        traits = tensor(_trait_numbers(self.traits, batch.words))
        readings = [
            (slice(a, b), Reading.of(weights, values[a:b], traits[a:b], np.array([b - a])))
            for a, b in itertools.pairwise(batch.starts)
        ]
        return Opinion(readings, _head_tables(batch, readings))

    def state(self) -> State:
        return {
            "encoder": self.encoder.state(),
            "standard": self.standard,
            "traits": self.traits,
            "weights": {name: array.astype(np.float16) for name, array in self.weights.items()},
        }

    @classmethod
    def restore(cls, state: State, relations: int) -> Self:
        encoder, traits = Encoder.restore(state["encoder"]), stored(state, "traits", np.int64, None)
        require(len(traits))
        weights = {
            name: stored(state["weights"], name, np.float32, *shape)
            for name, shape in shapes(encoder.width, len(traits), relations).items()
        }
        return cls(
            encoder, stored(state, "standard", np.float32, 2, encoder.width), traits, weights
        )


@dataclass(frozen=True)
class Opinion:
    """What the network makes of one batch, in the form in which the committee asks its guest."""

    readings: Readings
    tables: Array

    def head_chances(self, batch: Batch) -> Array:
        return self.tables

    def relation_chances(self, batch: Batch, heads: Array) -> Array:
        chances = np.empty((len(heads), len(batch.relations)), np.float32)
        for rows, reading in self.readings:
            scores = reading.relation_scores(batch.positions[rows], np.maximum(heads[rows], 0))
            chances[rows] = scores.softmax(1).cpu().numpy()
        return chances


def _head_tables(batch: Batch, readings: Readings) -> Array:
    """The [word, head] tables, among the trees that have the batch's given arcs."""
    tables = [np.zeros(0)]
    for rows, reading in readings:
        given = batch.heads[rows]
        scores = reading.head_scores(np.array([0]), np.array([len(given)]))[0]
        odds = scores.softmax(1).cpu().numpy().astype(np.float64) + _LEAST_CHANCE
        np.fill_diagonal(odds, 0)
        fixed = np.flatnonzero(given != UNKNOWN)
        odds[fixed] = 0
        odds[fixed, given[fixed]] = 1
        marginals = np.zeros_like(odds)
        spanning_marginals(odds, marginals)
        tables.append(marginals.ravel())
    return np.concatenate(tables, dtype=np.float32)


def _trait_keys(words: Array) -> Array:
    return words[:, :TAG].astype(np.int64) * TAG + np.arange(TAG)


def _trait_numbers(traits: Array, words: Array) -> Array:
    """The row of each value's embedding; 0 for those without one."""
    keys = _trait_keys(words)
    places = np.searchsorted(traits[:-1], keys)
    return (places + 1) * (traits[places] == keys)
