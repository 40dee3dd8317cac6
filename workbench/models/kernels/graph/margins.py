"""Measuring how close the committee's vote is."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.columns import UNKNOWN


@helper
def _lead(votes: Array) -> float:
    """How far the largest of the votes is ahead of the second largest."""
    best = second = np.float32(0)
    for vote in votes:
        best, second = max(best, vote), max(second, min(best, vote))
    return best - second


@kernel
def clear_winners(votes: Array, lead: float) -> Array:
    """For each row of `votes` [row, relation], the winner by more than `lead`, or UNKNOWN."""
    winners = np.full(len(votes), UNKNOWN, np.int32)
    for row in range(len(votes)):
        if _lead(votes[row]) > lead:
            winners[row], best = 0, votes[row, 0]
            for column in range(votes.shape[1]):
                if votes[row, column] > best:
                    winners[row], best = column, votes[row, column]
    return winners


@kernel
def narrowest_leads(tables: Array, starts: Array) -> Array:
    """For each sentence, the least by which any word's best head leads its second best."""
    leads, at = np.full(len(starts) - 1, np.inf, np.float32), 0
    for sentence in range(len(leads)):
        size = starts[sentence + 1] - starts[sentence]
        for word in range(1, size):
            own = _lead(tables[at + word * size : at + (word + 1) * size])
            leads[sentence] = min(leads[sentence], own)
        at += size * size
    return leads
