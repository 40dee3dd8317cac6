"""AdaGrad for sparse features and embeddings, and Adam for dense layers."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel


@helper
def adagrad(squares: Array, place: int, square: float, rate: float) -> float:
    """Add a gradient's `square` to the sum at `place`, and return the rate there."""
    squares[place] += square
    return np.float32(rate) / np.sqrt(squares[place])


@helper
def squared_norm(gradient: Array) -> float:
    square = np.float32(0)
    for k in range(len(gradient)):
        square += gradient[k] * gradient[k]
    return square


@helper
def descend(weights: Array, gradient: Array, rate: float) -> None:
    for k in range(len(gradient)):
        weights[k] -= rate * gradient[k]


@helper
def adagrad_rows(table: Array, squares: Array, rows: Array, gradient: Array, rate: float) -> None:
    """One step, with one sum for each row, on rows that share a gradient. Negative is no row."""
    square = squared_norm(gradient)
    for row in rows:
        if row >= 0:
            descend(table[row], gradient, adagrad(squares, row, square, rate))


@kernel
def learn_embeddings(
    table: Array, squares: Array, rows: Array, gradients: Array, rate: float
) -> None:
    """`gradients[n]` is that of the sum of the embeddings `rows[n]`."""
    for n in range(len(rows)):
        adagrad_rows(table, squares, rows[n], gradients[n], rate)


class Adam:
    """Kingma and Ba (2015), without bias correction. It changes `weights` in place."""

    def __init__(self, weights: Array, beta1: float = 0.9, epsilon: float = 1e-6) -> None:
        self._weights, self._beta1, self._epsilon = weights.ravel(), beta1, epsilon
        self._moments = np.zeros((2, weights.size), np.float32)

    def step(self, gradient: Array, rate: float, beta2: float = 0.99) -> None:
        constants = np.array([rate, 1 - self._beta1, 1 - beta2, self._epsilon], np.float32)
        _adam(self._weights, gradient.ravel(), self._moments, constants)


@kernel
def _adam(weights: Array, gradient: Array, moments: Array, constants: Array) -> None:
    first, second = moments[0], moments[1]
    rate, first_rate, second_rate, epsilon = constants
    for k in range(len(weights)):
        # The tiny terms keep idle moments from decaying into slow denormal numbers.
        first[k] += first_rate * (gradient[k] - first[k]) + np.float32(1e-20)
        second[k] += second_rate * (gradient[k] * gradient[k] - second[k]) + np.float32(1e-20)
        weights[k] -= rate * first[k] / (np.sqrt(second[k]) + epsilon)
