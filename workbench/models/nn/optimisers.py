"""AdaGrad (Duchi, Hazan and Singer 2011) for sparse weights, and Adam for dense layers."""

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
    """Move the vector `weights` against its `gradient`, in place."""
    for k in range(len(gradient)):
        weights[k] -= rate * gradient[k]


@helper
def adagrad_rows(table: Array, squares: Array, rows: Array, gradient: Array, rate: float) -> None:
    """Take one AdaGrad step on some `rows` of `table` [row, dimension].

    They share one `gradient` [dimension]. `squares` [row] has one sum for each row of the table. A
    negative number in `rows` is skipped.
    """
    square = squared_norm(gradient)
    for row in rows:
        if row >= 0:
            descend(table[row], gradient, adagrad(squares, row, square, rate))


@kernel
def learn_embeddings(
    table: Array, squares: Array, rows: Array, gradients: Array, rate: float
) -> None:
    """Take an AdaGrad step on `table` [feature, dimension] for each example.

    An example's input was the sum of the embeddings named in `rows` [example, slot], and
    `gradients` [example, dimension] is the gradient of that sum. `squares` is [feature].
    """
    for n in range(len(rows)):
        adagrad_rows(table, squares, rows[n], gradients[n], rate)


class Adam:
    """Adam (Kingma and Ba 2015) without bias correction. It changes `weights` in place."""

    def __init__(self, weights: Array, beta1: float = 0.9, epsilon: float = 1e-6) -> None:
        self._weights, self._beta1, self._epsilon = weights.ravel(), beta1, epsilon
        self._moments = np.zeros((2, weights.size), np.float32)

    def step(self, gradient: Array, rate: float, beta2: float = 0.99) -> None:
        """Take one step. `gradient` has the shape of the weights."""
        constants = np.array([rate, 1 - self._beta1, 1 - beta2, self._epsilon], np.float32)
        _adam(self._weights, gradient.ravel(), self._moments, constants)


@kernel
def _adam(weights: Array, gradient: Array, moments: Array, constants: Array) -> None:
    """`weights` and `gradient` are flat, and `moments` [2, weight] has Adam's two running means."""
    first, second = moments[0], moments[1]
    rate, first_rate, second_rate, epsilon = constants
    for k in range(len(weights)):
        # The tiny terms keep idle moments from decaying into slow denormal numbers.
        first[k] += first_rate * (gradient[k] - first[k]) + np.float32(1e-20)
        second[k] += second_rate * (gradient[k] * gradient[k] - second[k]) + np.float32(1e-20)
        weights[k] -= rate * first[k] / (np.sqrt(second[k]) + epsilon)
