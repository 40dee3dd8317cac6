"""The parts of the BiLSTM parser that are not large matrix products, each with its derivative.

A name that begins with `d_` holds the loss's gradient with respect to the array of that name.
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.dense import ROWS, multiply
from workbench.models.kernels.lanes import clamp, load, store, zeros
from workbench.models.nn.layers import softmax_in_place

#: An arc is to the left or to the right by one of seven distances, or from the root.
SPANS = 15
_ARC_KINDS = 4
#: An LSTM's number of units must be a multiple of this.
UNITS = 16
_BOTH_WAYS = 2 * UNITS
#: A track of `_sweep` notes its next row, and how many rows of its sentence are left.
_ROW, _LEFT = range(2)
_HALF, _ONE = np.float32(0.5), np.float32(1)


def arc_feature_count(relations: int) -> int:
    """How many different features `arc_features` can give."""
    return _ARC_KINDS * (relations + 1)


@kernel
def arc_features(positions: Array, heads: Array, labels: Array, first: int) -> Array:
    """The features, as int32 [row, 6], with which the network is told of the given arcs.

    `positions`, `heads` and `labels` are [row]. A word has two slots for its own arc (its relation
    with the direction, and its length), two for dependents on its left, and two for those on its
    right. An empty slot holds -1.

    The features are numbered from `first`. The root and three lengths come first, and then four
    features for each relation.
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
    """The sum of each row's embeddings, as [row, dimension].

    `table` is [feature, dimension], and `features` is [row, slot], with -1 in an empty slot.
    """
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
    """Approximate tanh by Lambert's continued fraction. Unlike the library's, it works on lanes."""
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
    """Add `vector` [k] times `matrix` [k, j] to `out` [j]. The length k is a multiple of four."""
    for k in range(0, len(vector), 4):
        a, b, c, d = vector[k], vector[k + 1], vector[k + 2], vector[k + 3]
        p, q, r, s = matrix[k], matrix[k + 1], matrix[k + 2], matrix[k + 3]
        for j in range(np.uint64(len(out))):
            out[j] += a * p[j] + b * q[j] + c * r[j] + d * s[j]


@kernel
def lstm(gates: Array, recurrent: Array, starts: Array) -> tuple[Array, Array]:
    """Run an LSTM in each direction (Hochreiter and Schmidhuber 1997) over every sentence.

    - `gates` is [row, direction, 4 * unit]. It comes in holding what the inputs add to each gate.
      It is overwritten with the values of the input, forget and output gates and the candidate
      cell, which are called i, f, o and g.
    - `recurrent` is [direction, unit, 4 * unit], the weights of the previous word's output.
    - The results are the outputs and the cells, each [row, direction, unit].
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
    gates: Array,
    weights: Array,
    starts: Array,
    direction: int,
    scratch: tuple[Array, Array, Array, Array],
    out: tuple[Array, Array],
) -> None:
    """Run the LSTM of one direction, filling that direction's outputs and cells in `out`.

    `ROWS` sentences are read side by side, so that one matrix product serves them all. Each is on a
    track, and a track that ends a sentence takes up the next. `scratch` has a line for each track.
    """
    outputs, cells = out
    tracks, sums, last_outputs, last_cells = scratch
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
    """Read one word: finish `gate` [4 * unit], and update `cell` and `output` [unit] in place."""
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
    """Overwrite `gates`, as `lstm` left them, with their gradients.

    `transposed` is the recurrent weights as [direction, 4 * unit, unit]. `cells` is the result of
    `lstm`. `gradients` [row, direction, unit] holds those of the outputs, and is overwritten too.
    """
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
    """The class of an arc's direction and length, below `SPANS`. An arc from the root has 0."""
    if not head:
        return 0
    gap = abs(head - word)
    far = (gap > 1) + (gap > 2) + (gap > 3) + (gap > 5) + (gap > 8) + (gap > 14)
    return far + (8 if head > word else 1)


@kernel
def head_softmax(queries: Array, keys: Array, starts: Array) -> Array:
    """The [word, head] tables, in which each word's row is a softmax over its heads.

    `queries` describes each row as a dependent, and `keys` as a head. Both are [row, dimension +
    SPANS]. An arc scores their dot product over the first columns, plus what each has in the column
    of the arc's span.
    """
    width, cells = queries.shape[1] - SPANS, 0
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
    """The gradients of `queries` and `keys` under the cross-entropy of the `given` heads.

    `tables` is the result of `head_softmax`, and `weights` [row] says how much each word counts.
    """
    width, at = queries.shape[1] - SPANS, 0
    d_queries, d_keys = np.zeros_like(queries), np.zeros_like(keys)
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        for word in range(1, size):
            query, d_query = queries[first + word], d_queries[first + word]
            right = given[first + word]
            if right < 0:
                continue
            for head in range(size):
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
    """The input from which each word's relation is scored, as [row, 3 * dimension + SPANS].

    It holds the word's vector, its head's vector, their product, and a 1 at the arc's span. `roles`
    is [row, 4 * dimension], whose last two quarters describe a row as the dependent and as the head
    of a relation. `rows` [row] is the row of each word's head.
    """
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
    """Add to `gradients`, shaped like `roles`, what follows from those of `pair_up`'s result."""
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
