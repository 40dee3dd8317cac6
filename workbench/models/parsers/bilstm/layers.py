"""The network's layers, forwards and backwards.

Summed embeddings pass through BiLSTMs with skip connections, and arcs are scored biaffinely
(Dozat and Manning 2017). Rows are as in a `Batch`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels import bilstm
from workbench.models.kernels.bilstm import SPANS
from workbench.models.kernels.dense import COLUMNS, leaky_dense
from workbench.models.nn.layers import cross_entropy_gradient, dense, dense_gradient, softmax

#: A network's weights by the name of their layer. `Size.shapes` gives their shapes.
Parameters = dict[str, Array]
#: This function gives a dropout mask of the shape that is asked for.
Masks = Callable[[tuple[int, ...]], Array]

_LEAK = np.float32(0.1)
_RECURRENT_GAIN = np.float32(2)
# These damp the layers that would otherwise learn too fast.
_VECTOR_DAMPING = np.float32(0.05)
_ARC_DAMPING = np.float32(0.3)


class Size(NamedTuple):
    #: The length of a word's state, which is a multiple of twice `bilstm.UNITS`.
    state: int
    #: The number of BiLSTM layers.
    depth: int
    #: The length of a word's vector in each role: dependent and head, of arcs and of relations.
    role: int
    #: The length of an encoder's vectors, or 0.
    vector: int = 0

    def shapes(self, relations: int) -> dict[str, tuple[int, ...]]:
        """The shape of each layer's weights. A dense layer has one more row, for its bias."""
        state, depth, role, vector = self
        shapes: dict[str, tuple[int, ...]] = {}
        if vector:
            shapes["vectors"] = (vector + 1, state)
        # An LSTM layer's "gates" weigh its input, and its "loops" weigh its previous output.
        for n in range(depth):
            shapes[f"gates {n}"] = (state + 1, 4 * state)
        for n in range(depth):
            shapes[f"loops {n}"] = (2, state // 2, 2 * state)
        shapes["roles"] = (state + 1, 4 * role)
        # These two give the queries and the keys of the arcs' biaffine product.
        shapes["asks"] = (role + 1, role + SPANS)
        shapes["offers"] = (role + 1, SPANS)
        shapes["relations"] = (3 * role + SPANS + 1, relations)
        return shapes


class ForwardPass:
    """What the network makes of some sentences. With `dropout`, it can also go `backward`.

    `states` [row, state] holds the words' summed embeddings, and `vectors` [row, vector] those of
    an encoder. `starts` is as in a `Batch`.
    """

    def __init__(
        self,
        size: Size,
        weights: Parameters,
        states: Array,
        vectors: Array,
        starts: Array,
        dropout: Masks | None = None,
    ) -> None:
        self._size, self._weights, self._starts, self._vectors = size, weights, starts, vectors
        self._masks: list[Array] = []
        self._passes: list[tuple[Array, ...]] = []

        def dropped(values: Array) -> Array:
            if not dropout:
                return values
            self._masks.append(dropout(values.shape))
            return values * self._masks[-1]

        def wide(name: str, values: Array, leak: float) -> Array:
            """A dense layer whose negative results are multiplied by `leak`."""
            layer = weights[name]
            if dropout or layer.shape[1] % COLUMNS:
                out = dense(layer, values)
                return out if leak == 1 else np.maximum(out, np.float32(leak) * out, out=out)
            out = np.empty((len(values), layer.shape[1]), np.float32)
            leaky_dense(layer, values, leak, out)
            return out

        if size.vector:
            states = states + _VECTOR_DAMPING * self._dense("vectors", vectors)
        states = dropped(states)
        for n in range(size.depth):
            gates = wide(f"gates {n}", states, leak=1.0).reshape(len(states), 2, -1)
            outputs, cells = bilstm.lstm(gates, weights[f"loops {n}"], starts)
            if dropout:
                self._passes.append((states, gates, outputs, cells))
            states = states + dropped(_RECURRENT_GAIN * outputs.reshape(states.shape))
        self._states, self._roles = states, dropped(wide("roles", states, leak=float(_LEAK)))
        self._dependents, self._heads = np.split(self._roles[:, : 2 * size.role], 2, axis=1)
        self._queries = self._dense("asks", self._dependents)
        self._keys = np.hstack([_ARC_DAMPING * self._heads, self._dense("offers", self._heads)])
        #: These are the [word, head] tables, in which each word's head is judged by itself.
        self.head_tables = bilstm.head_softmax(self._queries, self._keys, starts)

    def relation_probabilities(self, positions: Array, heads: Array) -> Array:
        """The probabilities [row, relation] in the trees `heads` [row]."""
        return softmax(self._dense("relations", self._pairs(positions, heads)[1]))

    def _pairs(self, positions: Array, heads: Array) -> tuple[Array, Array]:
        """The row of each word's head, and the input [row, dimension] of the relations' layer."""
        rows = np.arange(len(heads)) - positions + np.maximum(heads, 0)
        return rows, bilstm.pair_up(self._roles, rows, positions)

    def _dense(self, name: str, values: Array) -> Array:
        return dense(self._weights[name], values)

    def backward(
        self, positions: Array, heads: Array, labels: Array, importance: Array, out: Parameters
    ) -> Array:
        """Fill `out` with the weights' gradients, and return those of `states` [row, state].

        The loss is the cross-entropy of each given head and relation, times the word's
        `importance`. The four arrays are all [row].
        """
        weights, starts, role = self._weights, self._starts, self._size.role

        def back(name: str, below: Array, above: Array) -> Array:
            dense_gradient(below, above, out[name])
            return above @ weights[name][:-1].T

        rows, pairs = self._pairs(positions, heads)
        errors = cross_entropy_gradient(self._dense("relations", pairs), labels)
        errors *= (importance * (labels >= 0))[:, None]
        gradients = np.zeros_like(self._roles)
        bilstm.pair_backward(self._roles, rows, back("relations", pairs, errors), gradients)
        queries, keys = bilstm.head_softmax_backward(
            self._queries, self._keys, starts, self.head_tables, heads, importance
        )
        gradients[:, :role] = back("asks", self._dependents, queries)
        gradients[:, role : 2 * role] = _ARC_DAMPING * keys[:, :role]
        gradients[:, role : 2 * role] += back("offers", self._heads, keys[:, role:])
        gradients *= self._masks.pop()
        gradients *= np.maximum(self._roles > 0, _LEAK, dtype=np.float32)
        gradients = back("roles", self._states, gradients)
        for n, (states, gates, outputs, cells) in reversed(list(enumerate(self._passes))):
            above = (_RECURRENT_GAIN * gradients * self._masks.pop()).reshape(outputs.shape)
            transposed = weights[f"loops {n}"].mT.copy()
            bilstm.lstm_backward(gates, transposed, starts, cells, above)
            # No output passes from one sentence to the next.
            outputs[starts[1:] - 1, 0] = outputs[starts[:-1], 1] = 0
            np.matmul(outputs[:-1, 0].T, gates[1:, 0], out=out[f"loops {n}"][0])
            np.matmul(outputs[1:, 1].T, gates[:-1, 1], out=out[f"loops {n}"][1])
            gradients += back(f"gates {n}", states, gates.reshape(len(states), -1))
        gradients *= self._masks.pop()
        if self._size.vector:
            dense_gradient(self._vectors, _VECTOR_DAMPING * gradients, out["vectors"])
        return gradients
