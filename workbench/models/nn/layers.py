"""The softmax, and the dense layer, whose last row is its bias."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper


def dense(layer: Array, inputs: Array) -> Array:
    outputs = inputs @ layer[:-1]
    outputs += layer[-1]
    return outputs


def dense_gradient(inputs: Array, output_gradient: Array, out: Array) -> None:
    np.matmul(inputs.T, output_gradient, out=out[:-1])
    output_gradient.sum(axis=0, out=out[-1])


def softmax(scores: Array, allowed: Array | bool = True) -> Array:
    scores = np.where(allowed, scores, -np.inf)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def cross_entropy_gradient(scores: Array, classes: Array) -> Array:
    """The gradient of [row, class] scores, given each row's right class."""
    gradient = softmax(scores)
    gradient[np.arange(len(classes)), classes] -= 1
    return gradient


@helper
def _exp(x: float) -> float:
    """For -14 to 0. Unlike the library's, it needs no call, and so works on whole registers."""
    x *= np.float32(1 / 32)
    y = np.float32(1)
    for term in range(7, 0, -1):
        y = np.float32(1) + y * (x * np.float32(1 / term))
    for _ in range(5):
        y *= y
    return y


@helper
def softmax_in_place(scores: Array, cutoff: float, floor: float) -> int:
    """The softmax of one row, for kernels. Returns the best class.

    A score `cutoff` or more below the best gets the odds `floor`, unless it is minus infinity.
    """
    best, top, total = 0, scores[0], np.float32(0)
    for k in range(len(scores)):
        best, top = (k, scores[k]) if scores[k] > top else (best, top)
    for k in range(len(scores)):
        gap = scores[k] - top
        odds = _exp(max(gap, -np.float32(cutoff)))
        scores[k] = odds if gap > -cutoff else np.float32(floor if gap > -np.inf else 0)
        total += scores[k]
    for k in range(len(scores)):
        scores[k] /= total
    return best
