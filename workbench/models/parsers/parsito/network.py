"""The network of Parsito (Straka, Hajič, Straková and Hajič jr. 2015).

It has embeddings, one hidden layer, and an output for each move and each arc move's relation.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored, within
from workbench.models.kernels.transition import moves
from workbench.models.nn.layers import cross_entropy_gradient, dense, dense_gradient, softmax
from workbench.models.nn.optimisers import Adam, learn_embeddings

ARC_MOVES = moves.RIGHT2 + 1
INPUT_DROPOUT = 0.25
HIDDEN_DROPOUT = 0.3
RATE = 0.002
EMBEDDING_RATE = 0.3
#: This row of the embeddings stands for an input that dropout has hidden.
DROPPED = 0


@dataclass(frozen=True)
class FeedForward:
    #: The embeddings, as [value, dimension].
    embeddings: Array
    #: The hidden layer, as [input * dimension + 1, unit]. A layer's last row is its bias.
    hidden: Array
    #: The output layer, as [unit + 1, move + arc move * relation].
    output: Array

    @classmethod
    def random(
        cls, values: int, inputs: int, size: int, units: int, labels: int, rng: np.random.Generator
    ) -> Self:
        def layer(rows: int, columns: int, spread: float) -> Array:
            return rng.normal(0, spread, (rows, columns)).astype(np.float32)

        embeddings = layer(values, size, 0.1)
        embeddings[DROPPED] = 0
        return cls(
            embeddings,
            layer(inputs * size + 1, units, (inputs * size) ** -0.5),
            layer(units + 1, moves.MOVES + ARC_MOVES * labels, 0.5 * units**-0.5),
        )

    def inputs(self, rows: Array) -> Array:
        """The embeddings at `rows` [state, input], joined as [state, input * dimension]."""
        return self.embeddings.take(rows, axis=0).reshape(len(rows), -1)

    def units(self, inputs: Array) -> Array:
        """The values of the hidden layer, as [state, unit]."""
        return np.maximum(dense(self.hidden, inputs), 0)

    def scores(self, units: Array) -> tuple[Array, Array]:
        """The scores [state, move] of the moves, and [state, arc move, relation] of the labels."""
        scores = dense(self.output, units)
        return scores[:, : moves.MOVES], scores[:, moves.MOVES :].reshape(len(units), ARC_MOVES, -1)

    def state(self) -> State:
        return {"embeddings": self.embeddings, "hidden": self.hidden, "output": self.output}

    @classmethod
    def restore(cls, state: State, values: int, inputs: int, labels: int) -> Self:
        embeddings = stored(state, "embeddings", np.float32, values, None)
        hidden = stored(state, "hidden", np.float32, inputs * embeddings.shape[1] + 1, None)
        outputs = moves.MOVES + ARC_MOVES * labels
        output = stored(state, "output", np.float32, hidden.shape[1] + 1, outputs)
        require(all(within(layer, -1e4, 1e4) for layer in (embeddings, hidden, output)))
        return cls(embeddings, hidden, output)


class Learner:
    """Trains a network in place, a few states at a time."""

    def __init__(self, net: FeedForward, rng: np.random.Generator) -> None:
        self._net, self._rng, self._steps = net, rng, 0
        self._layers = [(w, Adam(w), np.zeros_like(w)) for w in (net.hidden, net.output)]
        self._squares = np.full(len(net.embeddings), 0.1, np.float32)

    def learn(
        self, decay: float, rows: Array, valid: Array, good: Array, labels: Array, weights: Array
    ) -> None:
        """Raise the summed probability of the `good` moves, and that of each known label.

        `rows` is [state, input], `valid` and `good` are Boolean [state, move], `labels` is [state,
        arc move] with UNKNOWN for no label, and `weights` is [state]. `decay` scales the learning
        rate.
        """
        net, count = self._net, len(rows)
        rows = np.where(self._rng.random(rows.shape) < INPUT_DROPOUT, DROPPED, rows)
        inputs = net.inputs(rows) / np.float32(1 - INPUT_DROPOUT)
        kept = self._rng.random((count, net.hidden.shape[1]), np.float32) > HIDDEN_DROPOUT
        units = net.units(inputs) * kept / np.float32(1 - HIDDEN_DROPOUT)
        move_scores, label_scores = net.scores(units)
        d_labels = np.zeros_like(label_scores)
        known = np.nonzero(labels >= 0)
        d_labels[known] = cross_entropy_gradient(label_scores[known], labels[known])
        d_moves = softmax(move_scores, valid) - softmax(move_scores, good)
        gradients = np.hstack([d_moves, d_labels.reshape(count, -1)])
        gradients *= weights[:, None]
        d_units = gradients @ net.output[:-1].T * (units > 0)
        d_inputs = (d_units @ net.hidden[:-1].T).reshape(rows.size, -1)
        self._steps += 1
        rate, keep = RATE * decay * min(1, self._steps / 30), min(0.995, 1 - 5 / (self._steps + 4))
        layers = (inputs, d_units), (units, gradients)
        for (below, above), (layer, adam, average) in zip(layers, self._layers, strict=True):
            gradient = np.empty_like(layer)
            dense_gradient(below, above, gradient)
            adam.step(gradient, rate)
            average += np.float32(1 - keep) * (layer - average)
        used = np.where(rows == DROPPED, -1, rows).astype(np.int32).reshape(-1, 1)
        learn_embeddings(net.embeddings, self._squares, used, d_inputs, EMBEDDING_RATE)

    def averaged(self) -> FeedForward:
        """The network with its layers averaged over the last steps, which parses better."""
        return FeedForward(self._net.embeddings, *(average for _, _, average in self._layers))
