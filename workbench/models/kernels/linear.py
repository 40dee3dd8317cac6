"""A log-linear classifier over hashed features, learnt by AdaGrad with feature dropout.

All weights lie in one flat table, `weights` [place]. A feature is a place in that table, and its
weight for class k lies k places further on. An example's features are the first `count` entries of
`places` [feature].
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper
from workbench.models.kernels.lanes import load, store, zeros
from workbench.models.nn.layers import softmax_in_place
from workbench.models.nn.optimisers import adagrad

#: So many classes are added up at once.
BLOCK = 8
_WIDE = 4 * BLOCK
#: Smaller gradients are skipped, which keeps the table sparse and learning quick.
NEGLIGIBLE = 0.02


@helper
def scramble(value: int) -> int:
    """Hash a number to 31 well-mixed bits."""
    return ((value ^ (value >> 29)) * 0x2545F4914F6CDD1D >> 32) & 0x7FFFFFFF


@helper
def uniform(rng: Array) -> float:
    """The next number from 0 to 1 of the generator whose state is `rng[0]`."""
    rng[0] = scramble(rng[0] + 0x9E3779B97F4A7) + (rng[0] << 31 & 0xFFFFFFFFFFFFFFF)
    return (rng[0] & 0x7FFFFFFF) / 0x80000000


@helper
def drop_some(places: Array, count: int, rate: float, rng: Array) -> int:
    """Drop each feature with probability `rate`. Move the rest to the front, and count them."""
    uniform(rng)
    salt, limit, kept = rng[0], int(rate * 0x80000000), 0
    for i in range(count):
        places[np.uint64(kept)] = places[i]
        kept += scramble(salt + i * 0x1234567) >= limit
    return kept


@helper
def add_up(weights: Array, places: Array, count: int, scores: Array) -> None:
    """Fill `scores` [class], whose length is a multiple of `BLOCK`, with the summed weights."""
    first = 0
    while first + _WIDE <= len(scores):
        wide = zeros(_WIDE)
        for i in range(count):
            wide = wide + load(weights, places[i] + first, _WIDE)
        store(scores, first, wide)
        first += _WIDE
    while first < len(scores):
        total = zeros(BLOCK)
        for i in range(count):
            total = total + load(weights, places[i] + first, BLOCK)
        store(scores, first, total)
        first += BLOCK


@helper
def masked_softmax(scores: Array, allowed: Array) -> int:
    """Turn `scores` [class] into probabilities of the `allowed` classes, and return the best."""
    for k in range(len(scores)):
        if not allowed[k]:
            scores[k] = -np.inf
    return softmax_in_place(scores, 12.0, 1e-6)


@helper
def update(
    weights: Array, squares: Array, places: Array, count: int, k: int, gradient: float, rate: float
) -> None:
    """Take one AdaGrad step on class `k` of each feature. `squares` has the shape of `weights`."""
    if abs(gradient) > NEGLIGIBLE:
        square, step = np.float32(gradient * gradient), np.float32(rate * gradient)
        for i in range(count):
            at = np.uint64(places[i] + k)
            weights[at] -= adagrad(squares, at, square, step)
