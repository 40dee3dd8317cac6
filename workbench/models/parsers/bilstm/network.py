"""A trained network, and its opinion of a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored
from workbench.models.encoder.vectors import Encoder, standardisation
from workbench.models.kernels import bilstm
from workbench.models.kernels.columns import CONTEXT
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.bilstm.layers import ForwardPass, Parameters, Size
from workbench.models.parsers.bilstm.training import EarlierNetwork, learn
from workbench.models.tagger.keys import KeyTable
from workbench.progress import Progress

_SIZE = Size(state=96, depth=2, role=64)
#: From so many words on, a larger network is more accurate.
_MANY_WORDS, _LARGER_SIZE = 12_000, Size(state=128, depth=3, role=64)
_LEAST_SEEN = 2
_MOST_FEATURES = 40_000


@dataclass(frozen=True)
class BiLSTM:
    size: Size
    #: The values of the word table that have an embedding.
    features: KeyTable
    #: The embeddings of those values and then of given arcs, as float32 [feature, state].
    embeddings: Array
    weights: Parameters
    encoder: Encoder | None
    #: The mean and the scale of each dimension of the encoder's vectors, as [2, vector].
    standard: Array

    @classmethod
    def fit(
        cls,
        batch: Batch,
        encoder: Encoder | None,
        vectors: Array,
        passes: float,
        seed: int,
        progress: Progress,
        base: "BiLSTM | None" = None,
    ) -> Self:
        keys, counts = np.unique(_feature_keys(batch.words), return_counts=True)
        telling = np.flatnonzero((counts >= _LEAST_SEEN) & (counts < 0.9 * len(batch.words)))
        keys = keys[telling[np.argsort(-counts[telling], kind="stable")[:_MOST_FEATURES]]]
        if base:
            keys = np.concatenate([base.features.keys, keys[base.features.find(keys) < 0]])
        features = KeyTable(keys)
        views = [batch.words] if batch.retagged is None else [batch.words, batch.retagged]
        standard = base.standard if base else standardisation(vectors)
        size = _LARGER_SIZE if len(batch.words) >= _MANY_WORDS else _SIZE
        size = base.size if base else size._replace(vector=vectors.shape[1])
        start = EarlierNetwork(len(base.features), base.embeddings, base.weights) if base else None
        embeddings, weights = learn(
            batch,
            size,
            first=len(features),
            features=features.find(_feature_keys(np.stack(views))),
            vectors=_by_rows(batch, vectors, standard),
            passes=passes,
            seed=seed,
            progress=progress,
            start=start,
        )
        return cls(size, features, embeddings, weights, encoder, standard)

    def forward(self, batch: Batch, vectors: Array) -> ForwardPass:
        """Run the network. `vectors` is the result of `vectors_of` for this batch."""
        arcs = bilstm.arc_features(batch.positions, batch.heads, batch.labels, len(self.features))
        features = np.hstack([self.features.find(_feature_keys(batch.words)), arcs])
        states = bilstm.embed(self.embeddings, features)
        inputs = _by_rows(batch, vectors, self.standard)(np.arange(len(states)))
        return ForwardPass(self.size, self.weights, states, inputs, batch.starts)

    def state(self) -> State:
        return {
            "size": list(self.size),
            "traits": self.features.keys,
            "embeddings": self.embeddings.astype(np.float16),
            "weights": {name: layer.astype(np.float16) for name, layer in self.weights.items()},
            "encoder": self.encoder and self.encoder.state(),
            "standard": self.standard,
        }

    @classmethod
    def restore(cls, state: State, relations: int) -> Self:
        size = Size(*map(int, state["size"]))
        encoder = Encoder.restore(state["encoder"]) if state["encoder"] else None
        require(size.state % (2 * bilstm.UNITS) == 0 and size.depth < 10)
        require(size.vector == (encoder.width if encoder else 0))
        features = KeyTable(stored(state, "traits", np.uint64, None))
        weights = {
            name: stored(state["weights"], name, np.float32, *shape)
            for name, shape in size.shapes(relations).items()
        }
        count = len(features) + bilstm.arc_feature_count(relations)
        embeddings = stored(state, "embeddings", np.float32, count, size.state)
        standard = stored(state, "standard", np.float32, 2, size.vector)
        return cls(size, features, embeddings, weights, encoder, standard)


def _feature_keys(words: Array) -> Array:
    """A key for each value of `words` [..., attribute], which differs from column to column.

    The columns that depend on the rest of the sentence are left out, since the LSTM sees that
    itself.
    """
    return (words[..., :CONTEXT].astype(np.int64) * 64 + np.arange(1, CONTEXT + 1)).view(np.uint64)


def vectors_of(batch: Batch, encoder: Encoder | None, progress: Progress) -> Array:
    """The encoder's vectors, as [word, vector]. Without an encoder they have no columns."""
    if encoder:
        return encoder.vectors([sentence.forms for sentence in batch.sentences], progress)
    return np.zeros((len(batch.words), 0), np.float16)


def _by_rows(batch: Batch, vectors: Array, standard: Array) -> Callable[[Array], Array]:
    """A function that takes some rows and gives their standardised vectors, as [row, vector].

    A root's vector is zero.
    """
    is_word = batch.positions > 0
    places = is_word.cumsum() - 1

    def at(rows: Array) -> Array:
        return (vectors[places[rows]] - standard[0]) * standard[1] * is_word[rows, None]

    return at
