"""The one interface of all parsers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.parsers.batch import Batch
from workbench.progress import Progress

_SENTENCES_PER_STEP = 400
#: The larger this is, the less a weight that was learnt earlier moves when training resumes.
_FIRMNESS = 10


class Parse(NamedTuple):
    """A parser's trees for a batch. The entries in a root's row mean nothing."""

    #: The ID of each head, as int32 [row].
    heads: Array
    #: The place of each relation in the batch's `relations`, as [row].
    labels: Array
    #: The probability that both are right, as float32 [row].
    confidence: Array

    def tables(self, batch: Batch) -> Array:
        """The [word, head] tables, with each word's confidence at its head and 0 elsewhere."""
        tables = np.zeros(batch.table_rows[-1], np.float32)
        tables[batch.table_rows[:-1] + np.maximum(self.heads, 0)] = self.confidence
        return tables


class ArcOdds(NamedTuple):
    """The weights from which a parser chose a batch's trees, whether or not it is `rated`."""

    #: These are the [word, head] tables.
    heads: Array
    #: These are [row, relation], under the heads that were chosen.
    relations: Array


class Parser(ABC):
    """A method of parsing. It is immutable once fitted, so several threads may parse with it."""

    @classmethod
    @abstractmethod
    def fit(cls, batch: Batch, settings: Any, seed: int, progress: Progress) -> Self:
        """Learn from whole or partial trees."""

    @classmethod
    def resumes(cls, settings: Any) -> bool:
        """Whether a parser of this kind with these settings can `resume`."""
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

    def parse_with_odds(self, batch: Batch) -> tuple[Parse, ArcOdds | None]:
        """The parse, and what it was chosen from, if the parser weighs other arcs than its own."""
        return self.parse(batch), None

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
        """The probabilities [row, relation] of each word's relation in the trees `heads` [row]."""
        parse = self.parse(batch)
        probabilities = np.zeros((len(heads), len(batch.relations)), np.float32)
        same = np.flatnonzero((parse.heads == heads) & (heads > 0))
        probabilities[same, parse.labels[same]] = parse.confidence[same]
        return probabilities


def minibatches(
    batch: Batch, epochs: int, seed: int, progress: Progress
) -> Iterator[tuple[int, Array, Array]]:
    """Yield the steps of training, each as the epoch, a word table, and sentences to learn from.

    The word table is [row, attribute], and the sentences are an array of their numbers, shuffled. A
    sentence is seen with its own tags in one epoch, and with automatic tags in the next.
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
    """A first state, as int64 [1], for the kernels' random generator."""
    return np.random.default_rng(seed).integers(1 << 40, size=1)


def widened(weights: Array, spare: int, bits: int) -> Array:
    """A hashed table without its last `spare` weights, enlarged to 2 ** `bits` if it is smaller.

    A feature's place is the low bits of its hash. The table is enlarged by repeating it, so every
    feature still finds its weight.
    """
    return np.resize(weights[:-spare], max(1 << bits, len(weights) - spare))


def first_squares(weights: Array, least: float) -> Array:
    """AdaGrad's first sums, shaped like `weights`. A large weight starts with small steps."""
    return least + _FIRMNESS * np.abs(weights)


def table_bits(batch: Batch, per_word: int) -> int:
    """The size, as a power of two, of a table of weights with room for this batch's features."""
    # The number of different features grows more slowly than the number of words.
    places = per_word * 8000 * (len(batch.words) / 8000) ** 0.6
    return int(np.clip(np.log2(places).round(), 16, 23))
