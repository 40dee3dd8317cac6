"""Many sentences walked through a transition system side by side."""

import copy
from collections.abc import Iterator
from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.transition import moves, walks
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.transition.systems import TransitionSystem
from workbench.models.parsers.transition.templates import plan_of


class Walks:
    """One parser state for each sentence of a batch.

    `which` [state] lists the numbers of the sentences to work on. `chosen` and `labels` [state]
    give a move and a label for each of them.
    """

    def __init__(self, system: TransitionSystem, batch: Batch) -> None:
        self.batch = batch
        self.gold = system.gold(batch)
        #: The states' tables lie end to end, as int32 [row, field], and so do those of `gold`.
        self.states = np.empty((len(batch.words), moves.FIELDS), np.int32)
        walks.begin_all(self.states, batch.starts, system.number)

    def pick(self, which: Array) -> Self:
        """Copies of these walks, to be taken further without touching the originals."""
        picked, rows = copy.copy(self), self.batch.rows_of(which)
        picked.batch = self.batch.pick(which)
        picked.gold, picked.states = self.gold[rows], self.states[rows]
        return picked

    @property
    def unfinished(self) -> Array:
        """The numbers of the sentences that still need a move."""
        return np.flatnonzero(self.states[self.batch.starts[:-1], moves.DONE] == 0)

    @property
    def heads(self) -> Array:
        """The heads so far, as [row], with 0 for a word that has none."""
        return self.states[:, moves.HEAD].copy()

    @property
    def labels(self) -> Array:
        """The labels so far, as [row]."""
        return np.maximum(self.states[:, moves.LABEL] - 1, 0)

    def costs(self, which: Array) -> Array:
        """How many given arcs each move would lose, or `moves.INVALID`, as [state, move]."""
        return walks.move_costs_all(self.states, self.gold, self.batch.starts, which)

    def features(self, feature_list: str, which: Array) -> Array:
        """The features' values, as [state, feature], with 0 where their words are absent."""
        batch = self.batch
        return walks.extract_all(
            self.states, batch.words, batch.starts, which, plan_of(feature_list)
        )

    def arcs(self, which: Array, chosen: Array) -> tuple[Array, Array]:
        """The head's ID and the dependent's row of the arc that each move makes, both as [state].

        A move that makes no arc gives 0 and the row of its sentence's root.
        """
        heads, words = walks.arcs_all(
            self.states, self.batch.starts, which, chosen.astype(np.int64)
        )
        return heads, self.batch.starts[which] + words

    def advance(self, which: Array, chosen: Array, labels: Array) -> None:
        """Make a valid move in each state. The label counts only for a move that makes an arc."""
        batch = self.batch
        walks.apply_all(
            self.states,
            batch.words,
            batch.starts,
            which,
            chosen.astype(np.int64),
            labels.astype(np.int64),
        )

    def follow_oracle(self) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Make the moves that lead to the given trees, and yield before each step.

        Each item has four arrays of [state]: the sentences' numbers, their moves, the arcs' labels
        (0 for other moves), and whether the given arcs really call for that move and label.
        """
        while len(which := self.unfinished):
            costs = self.costs(which)
            chosen = costs.argmin(axis=1)
            heads, rows = self.arcs(which, chosen)
            labels = self.batch.labels[rows]
            right = (self.batch.heads[rows] == heads) & (labels >= 0)
            labels = np.where(right, labels, 0)
            yield which, chosen, labels, (costs.min(axis=1) == 0) & (right | (heads == 0))
            self.advance(which, chosen, labels)
