"""Embeddings, one hidden layer, and an output for each move and each arc move's relation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.kernels import moves, network
from workbench.models.kernels.jit import Array
from workbench.models.parsers.parser import State

ARC_MOVES = moves.RIGHT2 + 1
INPUT_DROPOUT = 0.25
HIDDEN_DROPOUT = 0.3
RATE = 0.002
EMBEDDING_RATE = 0.3
#: Embedding rows: one for a dropped input, then one for each attribute's unknown values.
DROPPED = 0


@dataclass(frozen=True)
class Network:
    embeddings: Array
    #: Each layer's last row is its bias.
    hidden: Array
    output: Array

    @classmethod
    def random(
        cls, values: int, inputs: int, size: int, units: int, labels: int, dice: np.random.Generator
    ) -> Self:
        def layer(rows: int, columns: int, spread: float) -> Array:
            return dice.normal(0, spread, (rows, columns)).astype(np.float32)

        embeddings = layer(values, size, 0.1)
        embeddings[DROPPED] = 0
        return cls(
            embeddings,
            layer(inputs * size + 1, units, (inputs * size) ** -0.5),
            layer(units + 1, moves.MOVES + ARC_MOVES * labels, 0.5 * units**-0.5),
        )

    def inputs(self, rows: Array) -> Array:
        return self.embeddings.take(rows, axis=0).reshape(len(rows), -1)

    def units(self, inputs: Array) -> Array:
        return np.maximum(inputs @ self.hidden[:-1] + self.hidden[-1], 0)

    def scores(self, units: Array) -> tuple[Array, Array]:
        """[state, move] and [state, arc move, relation]."""
        scores = units @ self.output[:-1] + self.output[-1]
        return scores[:, : moves.MOVES], scores[:, moves.MOVES :].reshape(len(units), ARC_MOVES, -1)

    def state(self) -> State:
        return {"embeddings": self.embeddings, "hidden": self.hidden, "output": self.output}

    @classmethod
    def restore(cls, state: State, values: int, inputs: int, labels: int) -> Self:
        layers = [state[name].astype(np.float32) for name in ("embeddings", "hidden", "output")]
        (_, size), (_, units), _ = (layer.shape for layer in layers)
        outputs = moves.MOVES + ARC_MOVES * labels
        shapes = [(values, size), (inputs * size + 1, units), (units + 1, outputs)]
        for layer, shape in zip(layers, shapes, strict=True):
            if layer.shape != shape or not (abs(layer) < 1e4).all():
                raise ValueError("the network's layers do not fit together")
        return cls(*layers)


def softmax(scores: Array, allowed: Array | bool = True) -> Array:
    scores = np.where(allowed, scores, -np.inf)
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return shares / shares.sum(axis=-1, keepdims=True)


class Learner:
    """Trains a network in place, a few states at a time."""

    def __init__(self, net: Network, dice: np.random.Generator) -> None:
        self._net, self._dice, self._steps = net, dice, 0
        self._moments = [np.zeros((3, w.size), np.float32) for w in (net.hidden, net.output)]
        self._squares = np.full(len(net.embeddings), 0.1, np.float32)

    def learn(
        self, pace: float, rows: Array, valid: Array, good: Array, labels: Array, weights: Array
    ) -> None:
        """Raise the joint probability of the `good` moves, and of each arc move's known label."""
        net, count = self._net, len(rows)
        rows = np.where(self._dice.random(rows.shape) < INPUT_DROPOUT, DROPPED, rows)
        inputs = net.inputs(rows) / np.float32(1 - INPUT_DROPOUT)
        kept = self._dice.random((count, net.hidden.shape[1]), np.float32) > HIDDEN_DROPOUT
        units = net.units(inputs) * kept / np.float32(1 - HIDDEN_DROPOUT)
        move_scores, label_scores = net.scores(units)
        label_slopes = np.zeros_like(label_scores)
        known = np.nonzero(labels >= 0)
        label_slopes[known] = softmax(label_scores[known])
        label_slopes[(*known, labels[known])] -= 1
        move_slopes = softmax(move_scores, valid) - softmax(move_scores, good)
        slopes = np.hstack([move_slopes, label_slopes.reshape(count, -1)])
        slopes *= weights[:, None]
        unit_slopes = slopes @ net.output[:-1].T * (units > 0)
        input_slopes = (unit_slopes @ net.hidden[:-1].T).reshape(rows.size, -1)
        self._steps += 1
        rate, keep = RATE * pace * min(1, self._steps / 30), min(0.995, 1 - 5 / (self._steps + 4))
        layers = (net.hidden, inputs, unit_slopes), (net.output, units, slopes)
        for (layer, below, above), moments in zip(layers, self._moments, strict=True):
            slope = np.empty_like(layer)
            np.matmul(below.T, above, out=slope[:-1])
            slope[-1] = above.sum(axis=0)
            network.adam(layer.ravel(), slope.ravel(), moments, rate, keep)
        network.adagrad_rows(
            net.embeddings, self._squares, rows.ravel(), input_slopes, EMBEDDING_RATE
        )

    def averaged(self) -> Network:
        hidden, output = (moments[2].copy() for moments in self._moments)
        net = self._net
        return Network(
            net.embeddings, hidden.reshape(net.hidden.shape), output.reshape(net.output.shape)
        )
