"""Stepping many sentences' states together, for scorers that classify many states at once.

`states` [row, field] and `gold` [row, field] hold the sentences' tables end to end. `which` [state]
lists the sentences to work on, and `moves` and `labels` [state] give one value for each of them.
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import kernel
from workbench.models.kernels.transition.features import Plan, extract
from workbench.models.kernels.transition.moves import MOVES, apply, arc_of, begin, move_costs


@kernel
def begin_all(states: Array, starts: Array, system: int) -> None:
    """Put every sentence in its first state."""
    for k in range(len(starts) - 1):
        begin(states[starts[k] : starts[k + 1]], system)


@kernel
def move_costs_all(states: Array, gold: Array, starts: Array, which: Array) -> Array:
    """The cost of each move, as [state, move]."""
    costs = np.empty((len(which), MOVES), np.int64)
    for row, k in enumerate(which):
        move_costs(states[starts[k] : starts[k + 1]], gold[starts[k] : starts[k + 1]], costs[row])
    return costs


@kernel
def apply_all(
    states: Array, words: Array, starts: Array, which: Array, moves: Array, labels: Array
) -> None:
    """Make one move in each of the states."""
    for row, k in enumerate(which):
        first, end = starts[k], starts[k + 1]
        apply(states[first:end], words[first:end], moves[row], labels[row])


@kernel
def extract_all(states: Array, words: Array, starts: Array, which: Array, plan: Plan) -> Array:
    """The hash of each feature, as [state, template]."""
    scratch = np.empty(len(plan.addresses) + len(plan.atoms), np.int64)
    hashes = np.empty((len(which), len(plan.templates)), np.int64)
    for row, k in enumerate(which):
        first, end = starts[k], starts[k + 1]
        extract(states[first:end], words[first:end], plan, 0, 0, scratch, hashes[row])
    return hashes


@kernel
def arcs_all(states: Array, starts: Array, which: Array, moves: Array) -> tuple[Array, Array]:
    """The IDs of the head and of the dependent that each move would link, both as [state]."""
    heads, words = np.empty(len(which), np.int64), np.empty(len(which), np.int64)
    for row, k in enumerate(which):
        heads[row], words[row] = arc_of(states[starts[k] : starts[k + 1]], moves[row])
    return heads, words
