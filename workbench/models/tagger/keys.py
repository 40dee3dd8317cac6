"""Hashed keys for the features of the tagger and tokenizer, and the tables that number them.

A key is a 64-bit number that stands for a text or a feature. The key 0 means that there is none.
Stored models hold keys, so the way in which they are computed must never change.
"""

import itertools
import re
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from workbench.models.arrays import Array, State, require, stored_texts
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT, OUTSIDE

Value = TypeVar("Value", bound=Hashable)

#: At most so many letters of a word are hashed.
LETTERS = 24
# A text's key is a polynomial in this prime, with its code points as the coefficients.
_BASE = 0x100000001B3
_POWERS = np.array([pow(_BASE, n + 1, 1 << 64) for n in range(LETTERS)], np.uint64)


def letters(texts: Sequence[str], width: int = LETTERS) -> Array:
    """Return the first code points of each text as [text, letter], padded with 0."""
    codes = np.array(texts, f"U{width}").view(np.uint32).reshape(len(texts), width)
    return codes.astype(np.uint64)


def spell(codes: Array) -> Array:
    """Return one key for each row of `codes` [text, letter]. An empty text has the key 0."""
    return codes @ _POWERS[: codes.shape[-1]]


def prefixes(codes: Array) -> Array:
    """Return keys [text, letter], in which column n is the key of the first n + 1 letters."""
    return np.cumsum(codes * _POWERS[: codes.shape[1]], axis=1)


def numbered(values: Sequence[Value]) -> tuple[list[Value], Array]:
    """Return the distinct values in the order met, and the place of each value among them."""
    numbers = dict(zip(dict.fromkeys(values), itertools.count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def hashed(texts: Iterable[str]) -> Array:
    """Return one key for each text, of any length. An empty text has the key 0."""
    different, places = numbered(list(texts))
    keys = [zlib.crc32(text.encode("utf-8", "replace")) for text in different]
    return np.array(keys, np.uint64)[places]


def shifted(values: Array, offset: int) -> Array:
    """Return for each place the value that is `offset` places on, or OUTSIDE beyond the ends."""
    beyond = np.full(abs(offset), OUTSIDE)
    padded = np.concatenate([beyond, values.astype(np.uint64), beyond])
    first = len(beyond) + offset
    return padded[first : first + len(values)]


def starts_of(lengths: Array) -> Array:
    """Return where runs of these lengths begin if laid end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)])


class Templates:
    """A list of kinds of feature, each written as the attributes that it joins: "tag word@-1".

    Templates that differ only in a "#number" share their weights. So "pair#1" and "pair#2" learn
    the same about a pair of letters, wherever in the word it stands.
    """

    def __init__(self, written: Sequence[str]) -> None:
        self.written = list(written)
        joined = [template.split() for template in written]
        self._names = list(dict.fromkeys(name for names in joined for name in names))
        # [template, attribute] This lists each template's attributes, padded with ABSENT.
        self._table = np.full((len(joined), max(map(len, joined), default=0)), ABSENT, np.int32)
        for row, names in zip(self._table, joined, strict=True):
            row[: len(names)] = [self._names.index(name) for name in names]
        self._seeds = hashed(re.sub(r"#\d+", "", template) for template in written)
        self._splits: dict[frozenset[str], tuple[Templates, Templates]] = {}

    @classmethod
    def restore(cls, state: State, name: str) -> "Templates":
        return cls(stored_texts(state, name))

    def split(self, names: frozenset[str]) -> tuple["Templates", "Templates"]:
        """Return the templates that join only attributes with these names, and the others."""
        if names not in self._splits:
            within = [each for each in self.written if names.issuperset(each.split())]
            others = [each for each in self.written if each not in within]
            self._splits[names] = Templates(within), Templates(others)
        return self._splits[names]

    def keys(self, attribute: Callable[[str], Array], count: int) -> Array:
        """Return the keys [row, template] of `count` rows, whose values `attribute` gives by name.

        A row lacks a feature, and has the key 0 for it, if one of the feature's attributes is 0.
        """
        values = np.empty((len(self._names), count), np.uint64)
        for row, name in zip(values, self._names, strict=True):
            row[:] = attribute(name)
        keys = np.empty((count, len(self._table)), np.uint64)
        tagging.combine(values, self._table, self._seeds, keys)
        return keys


class KeyTable:
    """A hash table that finds the place of a key in `keys`, which are distinct and not 0."""

    def __init__(self, keys: Array) -> None:
        self.keys, _, self._slots = _hash_table(keys, slots_per_key=3)
        require(len(self.keys) == len(keys))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: Array) -> Array:
        """Return the place of each wanted key, or ABSENT, in an array of the same shape."""
        rows = np.empty(wanted.shape, np.int32)
        tagging.find_keys(wanted.ravel(), self._slots, self.keys, rows.reshape(-1))
        return rows

    def find_in_blocks(self, blocks: Iterable[Array]) -> Array:
        """Do as `find` would on the blocks joined, while holding only one block of keys."""
        found = [self.find(block) for block in blocks]
        if len(found) == 1:
            return found[0]
        return np.concatenate(found)


def distinct(wanted: Array) -> tuple[Array, Array]:
    """Return the distinct keys other than 0, and the place of each wanted key among them."""
    keys, rows, _ = _hash_table(wanted, slots_per_key=1)
    return keys, rows


def distinct_in(blocks: Iterable[Array]) -> tuple[Array, Array]:
    """Do as `distinct` would on the blocks joined, while holding only one block of keys."""
    found = [distinct(block) for block in blocks]
    if len(found) == 1:
        return found[0]
    keys, places = distinct(np.concatenate([own for own, _ in found]))
    tables = np.split(places, np.cumsum([len(own) for own, _ in found]))
    for table, (_, rows) in zip(tables, found, strict=False):
        # ABSENT is -1, so it finds the value that is appended.
        rows[:] = np.append(table, ABSENT)[rows]
    return keys, np.concatenate([rows for _, rows in found])


def _hash_table(wanted: Array, slots_per_key: int) -> tuple[Array, Array, Array]:
    """Return the distinct keys, the place of each wanted key among them, and the table's slots."""
    slots = np.full(1 << (slots_per_key * wanted.size).bit_length(), ABSENT, np.int32)
    keys = np.empty(wanted.size, np.uint64)
    rows = np.empty(wanted.shape, np.int32)
    count = tagging.number_keys(wanted.flatten(), slots, keys, rows.reshape(-1))
    return keys[:count].copy(), rows, slots


def frequent(rows: Array, *, costs: Array, least: int, budget: int) -> Array:
    """Return the features that occur `least` times or more in `rows`.

    If their `costs` [feature] add up to more than the budget, the rarest are left out.
    """
    # ABSENT is -1, so it is counted in an extra place at the end.
    counts = np.zeros(len(costs) + 1, np.int64)
    np.add.at(counts, rows.ravel(), 1)
    counts = counts[:-1]
    common = np.flatnonzero(counts >= least)
    if costs[common].sum() <= budget:
        return common
    common = common[np.argsort(-counts[common], kind="stable")]
    return common[np.cumsum(costs[common]) <= budget]


def feature_rows(blocks: Iterable[Array], *, least: int, budget: int) -> tuple[KeyTable, Array]:
    """Return a table of the `frequent` keys, and the place in it of every key of the blocks."""
    keys, rows = distinct_in(blocks)
    kept = frequent(rows, costs=np.ones(len(keys), np.int64), least=least, budget=budget)
    return KeyTable(keys[kept]), renumber(rows, len(keys), kept, np.arange(len(kept)))


def renumber(rows: Array, count: int, kept: Array, numbers: Array) -> Array:
    """Replace the `kept` values in `rows` by `numbers`, and all others by ABSENT.

    `count` is the number of values that a row can have.
    """
    table = np.full(count + 1, ABSENT, np.int32)
    table[kept] = numbers
    return table[rows]
