"""The one interface of all parsers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.parsers.batch import Batch
from workbench.progress import Progress

_SENTENCES_PER_STEP = 400
_FIRMNESS = 10


class Parse(NamedTuple):
    """For each row of a batch: the head (int32), the relation's number, and their probability."""

    heads: Array
    labels: Array
    confidence: Array

    def tables(self, batch: Batch) -> Array:
        """The [word, head] tables, with each word's confidence at its head and 0 elsewhere."""
        tables = np.zeros(batch.table_rows[-1], np.float32)
        tables[batch.table_rows[:-1] + np.maximum(self.heads, 0)] = self.confidence
        return tables


class Parser(ABC):
    """Immutable once fitted, so that several threads may parse with it."""

    @classmethod
    @abstractmethod
    def fit(cls, batch: Batch, settings: Any, seed: int, progress: Progress) -> Self:
        """Learn from whole or partial trees."""

    @classmethod
    def resumes(cls, settings: Any) -> bool:
        """Whether one with these settings can `resume`."""
        return cls.resume is not Parser.resume

    def resume(self, batch: Batch, settings: Any, seed: int, progress: Progress) -> Self:
        """A parser that has gone on learning from this one's weights.

        The batch numbers the relations as this parser does, and may have more of them.
        """
        raise NotImplementedError

    @abstractmethod
    def parse(self, batch: Batch) -> Parse:
        """Parse, keeping to the batch's given arcs as far as the method allows.

        The model mends any result that is not one tree with all the given arcs.
        """

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def restore(cls, state: State, settings: Any, relations: int) -> Self:
        """Raise ValueError, KeyError or TypeError for a state that the kernels cannot trust."""

    def head_probabilities(self, batch: Batch) -> Array:
        """The [word, head] tables of probabilities, laid out as `batch.table_rows` says."""
        return self.parse(batch).tables(batch)

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        """The probabilities [row, relation] of each word's relation in the tree `heads`."""
        parse = self.parse(batch)
        probabilities = np.zeros((len(heads), len(batch.relations)), np.float32)
        same = np.flatnonzero((parse.heads == heads) & (heads > 0))
        probabilities[same, parse.labels[same]] = parse.confidence[same]
        return probabilities


def minibatches(
    batch: Batch, epochs: int, seed: int, progress: Progress
) -> Iterator[tuple[int, Array, Array]]:
    """The steps of training: the epoch, a word table, and the sentences to learn from, shuffled.

    A sentence is seen with its own tags and with automatic ones in turn.
    """
    random = np.random.default_rng(seed)
    views = [batch.words] if batch.retagged is None else [batch.words, batch.retagged]
    turns = random.integers(len(views), size=len(batch))
    for epoch in range(epochs):
        order = random.permutation(len(batch))
        for first in range(0, len(order), _SENTENCES_PER_STEP):
            progress.step((epoch + first / len(order)) / epochs)
            for step in np.array_split(order[first : first + _SENTENCES_PER_STEP], 4):
                for turn, words in enumerate(views):
                    yield epoch, words, step[(turns[step] + epoch) % len(views) == turn]


def new_rng(seed: int) -> Array:
    """The state of the kernels' random generator."""
    return np.random.default_rng(seed).integers(1 << 40, size=1)


def widened(weights: Array, spare: int, bits: int) -> Array:
    """A hashed table without its `spare` last weights, with room for `bits` if it has less.

    A feature's place is its hash under a mask, so each finds its weight in a repeated table.
    """
    return np.resize(weights[:-spare], max(1 << bits, len(weights) - spare))


def first_squares(weights: Array, least: float) -> Array:
    """AdaGrad's sums at the start. What a weight has already learnt, it is slower to forget."""
    return least + _FIRMNESS * np.abs(weights)


def table_bits(batch: Batch, per_word: int) -> int:
    """The size, as a power of two, of a table of weights with room for this batch's features."""
    return int(np.clip(np.log2(per_word * 8000 * (len(batch.words) / 8000) ** 0.6).round(), 16, 23))
