"""A log-linear classifier over hashed features, learnt by AdaGrad with feature dropout.

A feature is a place in one flat table, and its weight for class k lies k further on.
"""

import numpy as np

from workbench.models.kernels.jit import Array, helper

BLOCK = 8
#: Smaller gradients are skipped, which keeps the table sparse and learning quick.
NEGLIGIBLE = 0.02


@helper
def scramble(value: int) -> int:
    """31 well-mixed bits."""
    return ((value ^ (value >> 29)) * 0x2545F4914F6CDD1D >> 32) & 0x7FFFFFFF


@helper
def chance(dice: Array) -> float:
    """The next number from 0 to 1 of the generator whose state is `dice[0]`."""
    dice[0] = scramble(dice[0] + 0x9E3779B97F4A7) + (dice[0] << 31 & 0xFFFFFFFFFFFFFFF)
    return (dice[0] & 0x7FFFFFFF) / 0x80000000


@helper
def drop_some(places: Array, count: int, rate: float, dice: Array) -> int:
    """Move a random share of the features to the front and return how many they are."""
    chance(dice)
    salt, limit, kept = dice[0], int(rate * 0x80000000), 0
    for i in range(count):
        places[np.uint64(kept)] = places[i]
        kept += scramble(salt + i * 0x1234567) >= limit
    return kept


@helper
def add_up(weights: Array, places: Array, count: int, scores: Array) -> None:
    """Fill `scores`, whose length is a multiple of `BLOCK`."""
    for first in range(0, len(scores), BLOCK):
        # Eight named sums become one vector register.
        a = b = c = d = e = f = g = h = np.float32(0)
        for i in range(count):
            at = np.uint64(places[i] + first)
            a += weights[at]
            b += weights[at + np.uint64(1)]
            c += weights[at + np.uint64(2)]
            d += weights[at + np.uint64(3)]
            e += weights[at + np.uint64(4)]
            f += weights[at + np.uint64(5)]
            g += weights[at + np.uint64(6)]
            h += weights[at + np.uint64(7)]
        for k, total in enumerate((a, b, c, d, e, f, g, h)):
            scores[first + k] = total


@helper
def normalise(scores: Array, allowed: Array) -> int:
    """Turn scores into probabilities over the allowed classes and return the best one."""
    best = -1
    for k in range(len(scores)):
        if allowed[k] and (best < 0 or scores[k] > scores[best]):
            best = k
    top, total = scores[best], np.float32(0)
    for k in range(len(scores)):
        gap = scores[k] - top
        scores[k] = (np.exp(gap) if gap > -12 else np.float32(1e-6)) if allowed[k] else 0
        total += scores[k]
    for k in range(len(scores)):
        scores[k] /= total
    return best


@helper
def descend(
    weights: Array, squares: Array, places: Array, count: int, k: int, slope: float, rate: float
) -> None:
    """One AdaGrad step on class `k` of each feature."""
    if abs(slope) > NEGLIGIBLE:
        square, step = np.float32(slope * slope), np.float32(rate * slope)
        for i in range(count):
            at = np.uint64(places[i] + k)
            squares[at] += square
            weights[at] -= step / np.sqrt(squares[at])
