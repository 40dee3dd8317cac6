"""Jaf and Ramsay's best-first search.

A state has its parent's score, plus one if the classifier recommends the action that led to it.
"""

import heapq
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.transition import moves
from workbench.models.parsers.transition.walks import Walks

ACTIONS = (moves.SHIFT, moves.LEFT, moves.RIGHT)


class _Entry(NamedTuple):
    """A state that is yet to be made. Entries sort best first."""

    minus_score: int
    #: Among equal scores, the path that the classifier finds likelier goes first.
    surprise: float
    order: int
    action: int
    probability: float
    #: This is the state [word, field] that it comes from, with its arcs' probabilities [word].
    parent: tuple[Array, Array] | None


class _Agenda:
    """One sentence's search. Its present state lives in `state` and `confidence`."""

    def __init__(self, state: Array, confidence: Array, bound: int) -> None:
        self._state, self._confidence = state, confidence
        self._bound = self._returns_left = bound
        self._waiting: list[_Entry] = []
        self._chart: dict[tuple[bytes, int, int], int] = {}
        self._order = itertools.count()
        self._present = _Entry(0, 0.0, 0, moves.SHIFT, 1.0, None)

    def step(self, probabilities: list[float], allowed: list[bool]) -> _Entry:
        """Add the present state's successors, and go to the parent of the best state waiting."""
        if not self._returns_left:
            self._waiting.clear()
        here = self._state.copy(), self._confidence.copy()
        if self._is_best_of_its_kind() or not self._waiting:
            recommended = max(ACTIONS, key=probabilities.__getitem__)
            total = sum(probabilities[action] for action in ACTIONS if allowed[action])
            for action in filter(allowed.__getitem__, ACTIONS):
                probability = probabilities[action] / total
                score = self._present.minus_score - (action == recommended)
                surprise = self._present.surprise - math.log(probability)
                entry = _Entry(score, surprise, next(self._order), action, probability, here)
                heapq.heappush(self._waiting, entry)
        self._present = best = heapq.heappop(self._waiting)
        if len(self._waiting) > self._bound:
            self._waiting.sort()
            del self._waiting[self._bound :]
        if best.parent and best.parent is not here:
            self._state[:], self._confidence[:] = best.parent
            self._returns_left -= 1
        return best

    def _is_best_of_its_kind(self) -> bool:
        """Whether no earlier state with the same stack and queue scored as well. If so, note it."""
        state = self._state
        stack, queue = state[0, moves.SIZES : moves.SIZES + 2].tolist()
        key = state[: stack + 1, moves.STACK].tobytes(), queue, int(state[queue, moves.BUFFER])
        if self._chart.get(key, 1) <= self._present.minus_score:
            return False
        self._chart[key] = self._present.minus_score
        return True


def search(walks: Walks, classify: Callable[[Array], Array], bound: int) -> Array:
    """Take every walk to a finished tree, and return the probability of each arc, as [row].

    `classify` takes the numbers of the unfinished sentences, and gives the probabilities [state,
    move] in their present states. `bound` limits how many states wait, and how often a sentence
    turns back.
    """
    confidence = np.full(len(walks.states), 0.8, np.float32)
    agendas = [
        _Agenda(walks.states[first:end], confidence[first:end], bound)
        for first, end in itertools.pairwise(walks.batch.starts)
    ]
    while len(which := walks.unfinished):
        costs = walks.costs(which)
        allowed = (costs == costs.min(axis=1, keepdims=True)).tolist()
        states = zip(which.tolist(), classify(which).tolist(), allowed, strict=True)
        entries = [agendas[sentence].step(*choices) for sentence, *choices in states]
        actions = np.array([entry.action for entry in entries])
        confidence[walks.arcs(which, actions)[1]] = [entry.probability for entry in entries]
        walks.advance(which, actions, np.zeros_like(actions))
    return confidence
