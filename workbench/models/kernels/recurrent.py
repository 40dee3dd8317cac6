"""The recurrent network's steps that are no large matrix products, each with its derivative."""

import numpy as np

from workbench.models.kernels.jit import Array, helper, kernel

#: An arc is to the left or to the right by one of seven distances, or from the root.
SPANS = 15
_ARC_KINDS = 4
_HALF, _ONE = np.float32(0.5), np.float32(1)


def arc_trait_count(relations: int) -> int:
    return _ARC_KINDS * (relations + 1)


@kernel
def arc_traits(positions: Array, heads: Array, labels: Array, first: int) -> Array:
    """What the given arcs say of each word: its own arc, and its dependents on either side.

    The traits are numbered from `first`: the root and three distances, then four kinds for
    each relation.
    """
    traits = np.full((len(heads), 6), -1, np.int32)
    for word in range(len(heads)):
        head, kinds = heads[word], first + _ARC_KINDS * (labels[word] + 1)
        if head == 0:
            traits[word, 0] = first
        elif head > 0 and labels[word] >= 0:
            follows, above = np.int64(head > positions[word]), word - positions[word] + head
            traits[word, 0] = kinds + follows
            traits[word, 1] = first + 1 + (span_of(positions[word], head) - 1) % 7 // 3
            place = 2 + 2 * follows
            traits[above, place + (traits[above, place] >= 0)] = kinds + 2 + follows
    return traits


@kernel
def embed(table: Array, traits: Array) -> Array:
    """The sum of each word's embeddings. A negative trait has none."""
    out = np.zeros((len(traits), table.shape[1]), np.float32)
    for word in range(len(traits)):
        total = out[word]
        for trait in traits[word]:
            if trait >= 0:
                row = table[trait]
                for k in range(len(total)):
                    total[k] += row[k]
    return out


@kernel
def learn_embeddings(
    table: Array, squares: Array, traits: Array, slopes: Array, rate: float
) -> None:
    """AdaGrad with one sum for each embedding."""
    for word in range(len(traits)):
        slope, square = slopes[word], np.float32(0)
        for k in range(len(slope)):
            square += slope[k] * slope[k]
        for trait in traits[word]:
            if trait >= 0:
                squares[trait] += square
                row, step = table[trait], np.float32(rate) / np.sqrt(squares[trait])
                for k in range(len(slope)):
                    row[k] -= step * slope[k]


@helper
def _tanh(x: float) -> float:
    """Lambert's continued fraction, which unlike the library's tanh works on whole registers."""
    x = min(max(x, np.float32(-4.9)), np.float32(4.9))
    s = x * x
    above = np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s))
    below = np.float32(135135) + s * (
        np.float32(62370) + s * (np.float32(3150) + s * np.float32(28))
    )
    return x * above / below


@helper
def _add_product(vector: Array, matrix: Array, out: Array) -> None:
    """`len(vector)` must be a multiple of four."""
    for k in range(0, len(vector), 4):
        a, b, c, d = vector[k], vector[k + 1], vector[k + 2], vector[k + 3]
        p, q, r, s = matrix[k], matrix[k + 1], matrix[k + 2], matrix[k + 3]
        for j in range(len(out)):
            out[j] += a * p[j] + b * q[j] + c * r[j] + d * s[j]


@kernel
def recur(gates: Array, loops: Array, starts: Array) -> tuple[Array, Array]:
    """An LSTM in each direction: the outputs and the cells, as [row, direction, unit].

    `gates` comes with the inputs' share and leaves with the gates' values.
    """
    units = loops.shape[1]
    outputs = np.zeros((len(gates), 2, units), np.float32)
    cells = np.zeros((len(gates), 2, units), np.float32)
    for way in range(2):
        for sentence in range(len(starts) - 1):
            row = last = starts[sentence + 1] - 1 if way else starts[sentence]
            for _ in range(starts[sentence + 1] - starts[sentence]):
                gate, cell, output = gates[row, way], cells[row, way], outputs[row, way]
                _add_product(outputs[last, way], loops[way], gate)
                for k in range(3 * units):
                    gate[k] = _HALF + _HALF * _tanh(_HALF * gate[k])
                enter, stay, leave, news = gate, gate[units:], gate[2 * units :], gate[3 * units :]
                before = cells[last, way]
                for k in range(units):
                    news[k] = _tanh(news[k])
                for k in range(units):
                    cell[k] = stay[k] * before[k] + enter[k] * news[k]
                for k in range(units):
                    output[k] = leave[k] * _tanh(cell[k])
                last, row = row, row + 1 - 2 * way
    return outputs, cells


@kernel
def recur_back(gates: Array, turned: Array, starts: Array, cells: Array, slopes: Array) -> None:
    """Turn `gates` into their slopes, given the outputs' `slopes` and the transposed loops."""
    units = cells.shape[2]
    carried, nothing = np.zeros(units, np.float32), np.zeros(units, np.float32)
    for way in range(2):
        for sentence in range(len(starts) - 1):
            row = starts[sentence] if way else starts[sentence + 1] - 1
            carried[:] = 0
            for left in range(starts[sentence + 1] - starts[sentence] - 1, -1, -1):
                last = row - 1 + 2 * way
                gate = gates[row, way]
                enter, stay, leave, news = gate, gate[units:], gate[2 * units :], gate[3 * units :]
                slope, cell = slopes[row, way], cells[row, way]
                before = cells[last, way] if left else nothing
                for k in range(units):
                    shown = _tanh(cell[k])
                    carried[k] += slope[k] * leave[k] * (_ONE - shown * shown)
                    leave[k] *= slope[k] * shown * (_ONE - leave[k])
                for k in range(units):
                    entered = carried[k] * enter[k]
                    enter[k] = entered * news[k] * (_ONE - enter[k])
                    news[k] = entered * (_ONE - news[k] * news[k])
                for k in range(units):
                    carried[k] *= stay[k]
                    stay[k] = carried[k] * before[k] * (_ONE - stay[k])
                if left:
                    _add_product(gate, turned[way], slopes[last, way])
                row = last


@helper
def span_of(word: int, head: int) -> int:
    gap = abs(head - word)
    far = (gap > 1) + (gap > 2) + (gap > 3) + (gap > 5) + (gap > 8) + (gap > 14)
    return 1 + far + 7 * (head > word) if head else 0


@kernel
def head_shares(asks: Array, offers: Array, starts: Array) -> Array:
    """The [word, head] tables, each row a softmax. The last SPANS columns weigh the distance."""
    width, cells = asks.shape[1] - SPANS, 0
    # A kernel that calls an array's sum() or max() imports SciPy whenever it is loaded.
    for sentence in range(len(starts) - 1):
        cells += (starts[sentence + 1] - starts[sentence]) ** 2
    tables, at = np.zeros(cells, np.float32), 0
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        for word in range(1, size):
            row, ask = tables[at + word * size : at + (word + 1) * size], asks[first + word]
            for head in range(size):
                offer, span = offers[first + head], width + span_of(word, head)
                score = ask[span] + offer[span]
                for k in range(width):
                    score += ask[k] * offer[k]
                row[head] = score if head != word else -1e30
            top, total = row[0], np.float32(0)
            for head in range(size):
                top = max(top, row[head])
            for head in range(size):
                row[head] = np.exp(row[head] - top) if row[head] > top - 14 else 8e-7
                total += row[head]
            for head in range(size):
                row[head] = row[head] / total if head != word else 0
        at += size * size
    return tables


@kernel
def head_slopes(
    asks: Array, offers: Array, starts: Array, tables: Array, given: Array, weights: Array
) -> tuple[Array, Array]:
    """The slopes of `asks` and `offers` under the cross-entropy of the given heads."""
    width, at = asks.shape[1] - SPANS, 0
    ask_slopes, offer_slopes = np.zeros_like(asks), np.zeros_like(offers)
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        for word in range(1, size):
            ask, ask_slope, right = (
                asks[first + word],
                ask_slopes[first + word],
                given[first + word],
            )
            for head in range(size if right >= 0 else 0):
                slope = tables[at + word * size + head] - np.float32(head == right)
                if abs(slope) > 1e-3:
                    slope *= weights[first + word]
                    offer, offer_slope = offers[first + head], offer_slopes[first + head]
                    for k in range(width):
                        ask_slope[k] += slope * offer[k]
                    for k in range(width):
                        offer_slope[k] += slope * ask[k]
                    ask_slope[width + span_of(word, head)] += slope
                    offer_slope[width + span_of(word, head)] += slope
        at += size * size
    return ask_slopes, offer_slopes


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
def pair_back(roles: Array, rows: Array, pair_slopes: Array, slopes: Array) -> None:
    width = roles.shape[1] // 4
    for word in range(len(roles)):
        own, head = roles[word, 2 * width :], roles[rows[word], 3 * width :]
        own_slope, head_slope = slopes[word, 2 * width :], slopes[rows[word], 3 * width :]
        pair, middle, product = (
            pair_slopes[word],
            pair_slopes[word, width:],
            pair_slopes[word, 2 * width :],
        )
        for k in range(width):
            own_slope[k] += pair[k] + product[k] * head[k]
        for k in range(width):
            head_slope[k] += middle[k] + product[k] * own[k]
