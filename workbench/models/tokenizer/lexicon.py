"""What the trees say of each string: how often it is a word, and with which labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.models.arrays import Array, State, stored
from workbench.models.tagger.keys import KeyTable, distinct
from workbench.models.tokenizer.examples import Examples
from workbench.models.tokenizer.letters import SPACE, Letters

#: A summary's columns say how often a string is a word, its commonest label, its set of labels,
#: and the share of its occurrences that are words. All are 1 for a string that is no word.
COUNT, LABEL, LABELS, SHARE = range(4)
# Known words are sought among strings of at most so many letters.
_LONGEST = 10
# In training, the posts are dealt into so many folds.
_FOLDS = 48


@dataclass(frozen=True)
class Summaries:
    """The counts of a `PieceLexicon` as a few small numbers, which serve as features."""

    words: KeyTable
    #: [fold, word + 1, column] The last row of each fold's table is for unknown strings. Outside
    #: training there is only one fold.
    tables: Array

    def of(self, letters: Letters, first: Array, end: Array) -> Array:
        """[range, column] The summary of each range of rows."""
        rows = self.words.find(letters.keys(first, end))
        if len(self.tables) == 1:
            return np.asarray(self.tables[0].take(rows, axis=0))
        return self.tables[letters.posts[first] % len(self.tables), rows]

    def matches(self, letters: Letters, wanted: Array) -> Array:
        """[3, gap] The longest known words that end at, start at and cross the `wanted` gaps.

        Each is given as one number, made of its length and its share. It is 1 if there is none.
        """
        ending, starting, crossing = found = np.ones((3, len(letters)), np.uint8)
        for length, first in enumerate(substrings(letters, wanted), 1):
            share = self.of(letters, first, first + length)[:, SHARE]
            first, value = first[share > 2], min(length, 5) * 8 + share[share > 2]
            starting[first] = ending[first + length] = value
            for inner in range(1, length):
                crossing[first + inner] = value
        return found[:, wanted]


@dataclass(frozen=True)
class PieceLexicon:
    """The strings that are pieces in the trees, known by the hashes of their letters."""

    words: KeyTable
    #: [word, 1 + label] The first column counts how often a word's letters occur at all, and the
    #: others how often they are a piece with each label.
    counts: Array

    @cached_property
    def summaries(self) -> Summaries:
        return Summaries(self.words, _summarise(self.counts)[None])

    def extended(
        self, examples: Examples, labels: Array, size: int
    ) -> tuple["PieceLexicon", Summaries]:
        """A copy with the examples counted in, and summaries that hide each post's fold from it.

        With those, training meets unknown words as often as splitting will. `labels` [piece] holds
        numbers below `size`.
        """
        letters, keys = examples.letters, examples.letters.keys(examples.first, examples.end)
        words = KeyTable(distinct(np.concatenate([self.words.keys, keys]))[0])
        seen = [(examples.first, words.find(keys), labels + 1)]
        for length, first in enumerate(substrings(letters, np.arange(len(letters) - 1)), 1):
            rows = words.find(letters.keys(first, first + length))
            seen.append((first[rows >= 0], rows[rows >= 0], np.zeros((rows >= 0).sum(), int)))
        first, rows, columns = map(np.concatenate, zip(*seen, strict=True))
        counts = np.zeros((len(words), size + 1), np.int32)
        counts[: len(self.words), : self.counts.shape[1]] = self.counts
        np.add.at(counts, (rows, columns), 1)
        lexicon, folds = PieceLexicon(words, counts), letters.posts[first] % _FOLDS
        tables = np.repeat(lexicon.summaries.tables, _FOLDS, axis=0)
        for fold, table in enumerate(tables):
            touched, places = np.unique(rows[folds == fold], return_inverse=True)
            others = counts[touched]
            np.subtract.at(others, (places, columns[folds == fold]), 1)
            table[touched] = _summarise(others)[:-1]
        return lexicon, Summaries(words, tables)

    def state(self) -> State:
        # Most words have one label, so only the counts that are not 0 are stored.
        places = np.flatnonzero(self.counts)
        return {"words": self.words.keys, "places": places, "counts": self.counts.flat[places]}

    @classmethod
    def restore(cls, state: State, size: int) -> "PieceLexicon":
        words = KeyTable(stored(state, "words", np.uint64, None))
        places = stored(state, "places", np.int64, None)
        counts = np.zeros((len(words), size + 1), np.int32)
        counts.flat[places] = stored(state, "counts", np.int32, len(places))
        return cls(words, counts)


def substrings(letters: Letters, wanted: Array) -> list[Array]:
    """For each length from 1, the first rows of the strings that cross no space.

    Only the chunks of text that touch one of the `wanted` gaps are searched.
    """
    chunks = np.cumsum(letters.gaps >= SPACE)
    near = np.zeros(chunks[-1] + 1, bool)
    near[chunks[wanted]] = near[chunks[np.maximum(wanted - 1, 0)]] = True
    found = [np.flatnonzero(near[chunks[:-1]])]
    for length in range(1, _LONGEST):
        found.append(found[-1][letters.gaps[found[-1] + length] < SPACE])
    return found


def _summarise(counts: Array) -> Array:
    """[word + 1, column] The summaries of these counts [word, 1 + label]."""
    occurrences, labels = counts[:, 0], counts[:, 1:]
    total = labels.sum(axis=1)
    table = np.zeros((len(counts) + 1, 4), np.uint32)
    known = table[:-1]
    known[:, COUNT] = np.digitize(total, [1, 2, 4, 12])
    known[:, LABEL] = labels.argmax(axis=1) + 1
    # The labels that have over a sixth of a word's count are hashed into one number.
    known[:, LABELS] = (labels * 6 > total[:, None]) @ np.arange(1, counts.shape[1]) ** 4
    known[:, SHARE] = np.digitize(total / np.maximum(occurrences, 1), [0, 0.1, 0.35, 0.65, 0.99])
    known[total == 0] = 0
    return table + 1
