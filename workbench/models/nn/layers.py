"""The dense layer and the softmax, for NumPy and for kernels."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper


def dense(layer: Array, inputs: Array) -> Array:
    """Apply `layer` [input + 1, output], whose last row is its bias, to `inputs` [row, input]."""
    outputs = inputs @ layer[:-1]
    outputs += layer[-1]
    return outputs


def dense_gradient(inputs: Array, output_gradient: Array, out: Array) -> None:
    """Fill `out` [input + 1, output] with the gradient of a dense layer's weights.

    `inputs` is [row, input], and `output_gradient` is [row, output].
    """
    np.matmul(inputs.T, output_gradient, out=out[:-1])
    output_gradient.sum(axis=0, out=out[-1])


def softmax(scores: Array, allowed: Array | bool = True) -> Array:
    """Probabilities along the last axis of `scores`. A class that is not `allowed` gets 0."""
    scores = np.where(allowed, scores, -np.inf)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def cross_entropy_gradient(scores: Array, classes: Array) -> Array:
    """The gradient of `scores` [row, class], given the right `classes` [row]."""
    gradient = softmax(scores)
    gradient[np.arange(len(classes)), classes] -= 1
    return gradient


@helper
def _exp(x: float) -> float:
    """The exponential of a number from -14 to 0, in a form that the compiler can vectorise.

    It is the Taylor series of exp(x / 32), squared five times.
    """
    x *= np.float32(1 / 32)
    y = np.float32(1)
    for term in range(7, 0, -1):
        y = np.float32(1) + y * (x * np.float32(1 / term))
    for _ in range(5):
        y *= y
    return y


@helper
def softmax_in_place(scores: Array, cutoff: float, floor: float) -> int:
    """Turn `scores` [class] into probabilities, and return the best class.

    A class that is `cutoff` or more below the best gets `floor` times the best one's probability. A
    score of minus infinity gets 0.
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
