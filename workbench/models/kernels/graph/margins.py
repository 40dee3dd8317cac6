"""How close a vote on heads is."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import kernel


@kernel
def narrowest_leads(tables: Array, starts: Array) -> Array:
    """For each sentence, the least by which any word's best head leads its second best."""
    leads, at = np.full(len(starts) - 1, np.inf, np.float32), 0
    for sentence in range(len(leads)):
        size = starts[sentence + 1] - starts[sentence]
        for word in range(1, size):
            best = second = np.float32(0)
            for cell in range(at + word * size, at + (word + 1) * size):
                best, second = max(best, tables[cell]), max(second, min(best, tables[cell]))
            leads[sentence] = min(leads[sentence], best - second)
        at += size * size
    return leads
