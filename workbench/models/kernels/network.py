"""The neural parser's steps that are no matrix products."""

import numpy as np

from workbench.models.kernels.jit import Array, kernel


@kernel
def adam(weights: Array, slopes: Array, moments: Array, rate: float, keep: float) -> None:
    """One step of Adam (Kingma and Ba 2015). `moments[2]` is the weights' running average."""
    first, second, average = moments[0], moments[1], moments[2]
    step, share = np.float32(rate), np.float32(1 - keep)
    for k in range(len(weights)):
        # The tiny terms keep idle moments from decaying into slow denormal numbers.
        first[k] += np.float32(0.1) * (slopes[k] - first[k]) + np.float32(1e-20)
        second[k] += np.float32(0.01) * (slopes[k] * slopes[k] - second[k]) + np.float32(1e-20)
        weights[k] -= step * first[k] / (np.sqrt(second[k]) + np.float32(1e-6))
        average[k] += share * (weights[k] - average[k])


@kernel
def adagrad_rows(table: Array, squares: Array, rows: Array, slopes: Array, rate: float) -> None:
    """Move only the embeddings that were used. Row 0, for a dropped input, stays zero."""
    for k in range(len(rows)):
        if rows[k]:
            for part in range(table.shape[1]):
                squares[rows[k]] += slopes[k, part] * slopes[k, part]
    for k in range(len(rows)):
        if rows[k]:
            step = np.float32(rate) / np.sqrt(squares[rows[k]])
            for part in range(table.shape[1]):
                table[rows[k], part] -= step * slopes[k, part]
