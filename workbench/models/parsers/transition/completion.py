"""Filling in partial trees, for learners that need whole ones.

A static oracle knows only the way to a whole tree. On a partial one it teaches habits that cost
far more than the given arcs bring.
"""

from dataclasses import replace

import numpy as np

from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.graph.trees import best_trees
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.transition.drivers import LinearDriver
from workbench.models.parsers.transition.lifting import lifted
from workbench.models.parsers.transition.presets import RICH
from workbench.models.parsers.transition.systems import SYSTEMS
from workbench.progress import Progress

_EPOCHS = 6


def completed(batch: Batch, seed: int, progress: Progress) -> Batch:
    """The batch with its missing arcs guessed by arc-eager, which can learn from partial trees."""
    missing = (batch.heads == UNKNOWN) & (batch.positions > 0)
    if not missing.any():
        return batch
    guesses = LinearDriver.fit(
        SYSTEMS["arc-eager"],
        lifted(batch),
        features=RICH,
        labels=len(batch.relations),
        epochs=_EPOCHS,
        seed=seed,
        progress=progress.quiet(),
    ).parse(batch)
    heads, _ = best_trees(guesses.tables(batch), batch.starts, batch.heads)
    return replace(
        batch,
        heads=np.where(missing, heads, batch.heads),
        labels=np.where(missing & (heads > 0), guesses.labels, batch.labels),
    )
