"""The transition systems by name, and the trees that guide them."""

from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.transition import moves, oracles
from workbench.models.parsers.batch import Batch

MOVE_NAMES = (
    "LEFT-ARC",
    "RIGHT-ARC",
    "LEFT-ARC-2",
    "RIGHT-ARC-2",
    "SWAP",
    "SHIFT",
    "SWITCH",
    "REDUCE",
)


@dataclass(frozen=True)
class TransitionSystem:
    number: int
    #: A projective system cannot build crossing arcs, so it learns from lifted trees.
    projective: bool
    #: A dynamic oracle's costs hold after a mistake too, so the parser can learn from its mistakes.
    dynamic: bool

    def gold(self, batch: Batch) -> Array:
        """What the batch knows of its trees, as int32 [row, field] for the oracle."""
        gold = np.zeros((len(batch.heads), moves.GOLD_FIELDS), np.int32)
        gold[:, moves.GOLD_HEAD], gold[:, moves.GOLD_LABEL] = batch.heads, batch.labels
        known = np.add.reduceat(batch.heads != UNKNOWN, batch.starts[:-1])
        gold[batch.starts[:-1], moves.GOLD_HEAD] = np.select(
            [known == batch.sizes - 1, known > 0], [moves.WHOLE, moves.PART], moves.NOTHING
        )
        if self.number in (moves.SWAP_EAGER, moves.SWAP_LAZY, moves.TWO_PLANAR):
            lazy, planes = self.number == moves.SWAP_LAZY, self.number == moves.TWO_PLANAR
            oracles.prepare(gold, batch.starts, lazy=lazy, planes=planes)
        return gold


SYSTEMS = {
    "arc-eager": TransitionSystem(moves.ARC_EAGER, projective=True, dynamic=True),
    "arc-standard": TransitionSystem(moves.ARC_STANDARD, projective=True, dynamic=False),
    "arc-hybrid": TransitionSystem(moves.ARC_HYBRID, projective=True, dynamic=True),
    "eager-swap": TransitionSystem(moves.SWAP_EAGER, projective=False, dynamic=False),
    "lazy-swap": TransitionSystem(moves.SWAP_LAZY, projective=False, dynamic=False),
    "link2": TransitionSystem(moves.LINK2, projective=False, dynamic=False),
    "covington": TransitionSystem(moves.COVINGTON, projective=False, dynamic=True),
    "covington-projective": TransitionSystem(
        moves.COVINGTON_PROJECTIVE, projective=True, dynamic=True
    ),
    "planar": TransitionSystem(moves.PLANAR, projective=True, dynamic=True),
    "2-planar": TransitionSystem(moves.TWO_PLANAR, projective=False, dynamic=False),
}
