"""The recurrent network's steps that are no large matrix products, each with its derivative."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.dense import ROWS, multiply
from workbench.models.kernels.lanes import clamp, load, store, zeros
from workbench.models.kernels.uncounted import uncounted
from workbench.models.nn.layers import softmax_in_place

#: An arc is to the left or to the right by one of seven distances, or from the root.
SPANS = 15
_ARC_KINDS = 4
#: An LSTM's number of units must be a multiple of this.
UNITS = 16
_BOTH_WAYS = 2 * UNITS
#: Of a track: its next row, and how many rows of its sentence are left.
_ROW, _LEFT = range(2)
_HALF, _ONE = np.float32(0.5), np.float32(1)


def arc_feature_count(relations: int) -> int:
    return _ARC_KINDS * (relations + 1)


@kernel
def arc_features(positions: Array, heads: Array, labels: Array, first: int) -> Array:
    """What the given arcs say of each word: its own arc, and its dependents on either side.

    The features are numbered from `first`: the root and three distances, then four kinds for
    each relation.
    """
    features = np.full((len(heads), 6), -1, np.int32)
    for word in range(len(heads)):
        head, kinds = heads[word], first + _ARC_KINDS * (labels[word] + 1)
        if head == 0:
            features[word, 0] = first
        elif head > 0 and labels[word] >= 0:
            follows, above = np.int64(head > positions[word]), word - positions[word] + head
            features[word, 0] = kinds + follows
            features[word, 1] = first + 1 + (span_of(positions[word], head) - 1) % 7 // 3
            place = 2 + 2 * follows
            features[above, place + (features[above, place] >= 0)] = kinds + 2 + follows
    return features


@kernel
def embed(table: Array, features: Array) -> Array:
    """The sum of each word's embeddings. A negative feature has none."""
    width = table.shape[1]
    out = np.empty((len(features), width), np.float32)
    for word in range(len(features)):
        for first in range(0, width, _BOTH_WAYS):
            total = zeros(_BOTH_WAYS)
            for slot in range(features.shape[1]):
                if features[word, slot] >= 0:
                    total = total + load(table, features[word, slot] * width + first, _BOTH_WAYS)
            store(out, word * width + first, total)
    return out


@helper
def _tanh(x: float) -> float:
    """Lambert's continued fraction, which unlike the library's tanh works on whole registers."""
    x = clamp(x, np.float32(-4.9), np.float32(4.9))
    s = x * x
    above = np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s))
    below = np.float32(135135) + s * (
        np.float32(62370) + s * (np.float32(3150) + s * np.float32(28))
    )
    return x * above / below


@helper
def _logistic(x: float) -> float:
    return _HALF + _HALF * _tanh(_HALF * x)


@helper
def _add_product(vector: Array, matrix: Array, out: Array) -> None:
    """`len(vector)` must be a multiple of four."""
    for k in range(0, len(vector), 4):
        a, b, c, d = vector[k], vector[k + 1], vector[k + 2], vector[k + 3]
        p, q, r, s = matrix[k], matrix[k + 1], matrix[k + 2], matrix[k + 3]
        for j in range(np.uint64(len(out))):
            out[j] += a * p[j] + b * q[j] + c * r[j] + d * s[j]


@kernel
def lstm(gates: Array, recurrent: Array, starts: Array) -> tuple[Array, Array]:
    """An LSTM in each direction: the outputs and the cells, as [row, direction, unit].

    `gates` comes with the inputs' share and leaves with the values of the input, forget and
    output gates and the candidate cell: i, f, o and g.
    """
    shape = len(gates), 2, recurrent.shape[1]
    found = np.empty(shape, np.float32), np.empty(shape, np.float32)
    for direction in range(2):
        carried = np.zeros((ROWS, shape[2]), np.float32), np.zeros((ROWS, shape[2]), np.float32)
        tracks = np.zeros((ROWS, 2), np.int64), np.zeros((ROWS, gates.shape[2]), np.float32)
        _sweep(gates, recurrent[direction], starts, direction, (*tracks, *carried), found)
    return found


@helper
def _sweep(
    all_gates: Array,
    recurrent: Array,
    starts: Array,
    direction: int,
    scratch: tuple[Array, Array, Array, Array],
    out: tuple[Array, Array],
) -> None:
    """Several sentences are read side by side. A track that ends one takes up the next."""
    gates, weights, (outputs, cells) = uncounted((all_gates, recurrent, out))
    tracks, sums, last_outputs, last_cells = uncounted(scratch)
    taken = done = 0
    while done < len(gates):
        for track in range(ROWS):
            if not tracks[track, _LEFT] and taken < len(starts) - 1:
                tracks[track, _ROW] = starts[taken + 1] - 1 if direction else starts[taken]
                tracks[track, _LEFT] = starts[taken + 1] - starts[taken]
                taken += 1
                for k in range(len(weights)):
                    last_outputs[track, k] = last_cells[track, k] = 0
        multiply(weights, last_outputs, 0, ROWS, sums)
        for track in range(ROWS):
            if tracks[track, _LEFT]:
                row, output, cell = tracks[track, _ROW], last_outputs[track], last_cells[track]
                _step(gates[row, direction], sums[track], cell, output)
                for k in range(0, len(cell), UNITS):
                    store(outputs[row, direction], k, load(output, k, UNITS))
                    store(cells[row, direction], k, load(cell, k, UNITS))
                tracks[track, _ROW] += 1 - 2 * direction
                tracks[track, _LEFT] -= 1
                done += 1


@helper
def _step(gate: Array, recurrent_share: Array, cell: Array, output: Array) -> None:
    units = len(cell)
    for k in range(0, len(gate), UNITS):
        total = load(gate, k, UNITS) + load(recurrent_share, k, UNITS)
        store(gate, k, _logistic(total) if k < 3 * units else _tanh(total))
    for k in range(0, units, UNITS):
        i, f = load(gate, k, UNITS), load(gate, units + k, UNITS)
        o, g = load(gate, 2 * units + k, UNITS), load(gate, 3 * units + k, UNITS)
        kept = f * load(cell, k, UNITS) + i * g
        store(cell, k, kept)
        store(output, k, o * _tanh(kept))


@kernel
def lstm_backward(
    gates: Array, transposed: Array, starts: Array, cells: Array, gradients: Array
) -> None:
    """Turn `gates` into their gradients, given the outputs' and the recurrent weights."""
    units = cells.shape[2]
    carried, nothing = np.zeros(units, np.float32), np.zeros(units, np.float32)
    for direction in range(2):
        for sentence in range(len(starts) - 1):
            row = starts[sentence] if direction else starts[sentence + 1] - 1
            carried[:] = 0
            for left in range(starts[sentence + 1] - starts[sentence] - 1, -1, -1):
                last = row - 1 + 2 * direction
                gate = gates[row, direction]
                i, f, o, g = gate, gate[units:], gate[2 * units :], gate[3 * units :]
                gradient, cell = gradients[row, direction], cells[row, direction]
                before = cells[last, direction] if left else nothing
                for k in range(units):
                    squashed = _tanh(cell[k])
                    carried[k] += gradient[k] * o[k] * (_ONE - squashed * squashed)
                    o[k] *= gradient[k] * squashed * (_ONE - o[k])
                for k in range(units):
                    through = carried[k] * i[k]
                    i[k] = through * g[k] * (_ONE - i[k])
                    g[k] = through * (_ONE - g[k] * g[k])
                for k in range(units):
                    carried[k] *= f[k]
                    f[k] = carried[k] * before[k] * (_ONE - f[k])
                if left:
                    _add_product(gate, transposed[direction], gradients[last, direction])
                row = last


@helper
def span_of(word: int, head: int) -> int:
    gap = abs(head - word)
    far = (gap > 1) + (gap > 2) + (gap > 3) + (gap > 5) + (gap > 8) + (gap > 14)
    return 1 + far + 7 * (head > word) if head else 0


@kernel
def head_softmax(queries: Array, keys: Array, starts: Array) -> Array:
    """The [word, head] tables, each row a softmax. The last SPANS columns weigh the distance."""
    width, cells = queries.shape[1] - SPANS, 0
    # A kernel that calls an array's sum() or max() imports SciPy whenever it is loaded.
    for sentence in range(len(starts) - 1):
        cells += (starts[sentence + 1] - starts[sentence]) ** 2
    tables, at = np.zeros(cells, np.float32), 0
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        for word in range(1, size):
            row, query = tables[at + word * size : at + (word + 1) * size], queries[first + word]
            for head in range(size):
                key, span = keys[first + head], width + span_of(word, head)
                score = query[span] + key[span]
                for k in range(width):
                    score += query[k] * key[k]
                row[head] = score if head != word else -1e30
            softmax_in_place(row, 14.0, 8e-7)
            row[word] = 0
        at += size * size
    return tables


@kernel
def head_softmax_backward(
    queries: Array, keys: Array, starts: Array, tables: Array, given: Array, weights: Array
) -> tuple[Array, Array]:
    """The gradients of `queries` and `keys` under the cross-entropy of the given heads."""
    width, at = queries.shape[1] - SPANS, 0
    d_queries, d_keys = np.zeros_like(queries), np.zeros_like(keys)
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        for word in range(1, size):
            query, d_query = queries[first + word], d_queries[first + word]
            right = given[first + word]
            for head in range(size if right >= 0 else 0):
                gradient = tables[at + word * size + head] - np.float32(head == right)
                if abs(gradient) > 1e-3:
                    gradient *= weights[first + word]
                    key, d_key = keys[first + head], d_keys[first + head]
                    for k in range(width):
                        d_query[k] += gradient * key[k]
                    for k in range(width):
                        d_key[k] += gradient * query[k]
                    d_query[width + span_of(word, head)] += gradient
                    d_key[width + span_of(word, head)] += gradient
        at += size * size
    return d_queries, d_keys


@kernel
def pair_up(roles: Array, rows: Array, positions: Array) -> Array:
    """What a relation is read from: the word, its head at `rows`, their product and the span."""
    width = roles.shape[1] // 4
    pairs = np.zeros((len(roles), 3 * width + SPANS), np.float32)
    for word in range(len(roles)):
        own, head, pair = roles[word, 2 * width :], roles[rows[word], 3 * width :], pairs[word]
        middle, product = pair[width:], pair[2 * width :]
        for k in range(width):
            pair[k], middle[k], product[k] = own[k], head[k], own[k] * head[k]
        pair[3 * width + span_of(positions[word], positions[rows[word]])] = 1
    return pairs


@kernel
def pair_backward(roles: Array, rows: Array, d_pairs: Array, gradients: Array) -> None:
    width = roles.shape[1] // 4
    for word in range(len(roles)):
        own, head = roles[word, 2 * width :], roles[rows[word], 3 * width :]
        d_own, d_head = gradients[word, 2 * width :], gradients[rows[word], 3 * width :]
        pair = d_pairs[word]
        middle, product = pair[width:], pair[2 * width :]
        for k in range(width):
            d_own[k] += pair[k] + product[k] * head[k]
        for k in range(width):
            d_head[k] += middle[k] + product[k] * own[k]
