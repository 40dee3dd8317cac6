"""Hashed keys for the tagger's features, and the tables that number them."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from workbench.models.arrays import Array, State, require, stored_texts
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT, OUTSIDE

#: Letters of a word that are hashed, from either end.
LETTERS = 24
_BASE = 0x100000001B3
_POWERS = np.array([pow(_BASE, n + 1, 1 << 64) for n in range(LETTERS)], np.uint64)


def letters(texts: Sequence[str]) -> Array:
    """The first code points of each text, padded with 0."""
    codes = np.array(texts, f"U{LETTERS}").view(np.uint32).reshape(len(texts), LETTERS)
    return codes.astype(np.uint64)


def spell(codes: Array) -> Array:
    """One key for each row of code points; 0 for an empty one."""
    return codes @ _POWERS[: codes.shape[-1]]


def prefixes(codes: Array) -> Array:
    """Column n holds the key of the first n + 1 letters."""
    return np.cumsum(codes * _POWERS[: codes.shape[1]], axis=1)


def hashed(texts: Iterable[str]) -> Array:
    """One key for each text; 0 for an empty one."""
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.uint64)


def shifted(values: Array, offset: int) -> Array:
    """For each place, the value `offset` places on, or OUTSIDE."""
    beyond = np.full(abs(offset), OUTSIDE)
    return np.concatenate([beyond, values.astype(np.uint64), beyond])[abs(offset) + offset :][
        : len(values)
    ]


class Templates:
    """Features, each written as the names of the attributes that it joins: "tag word@-1".

    Attributes that differ only in a "#number" share their weights, as the n-grams of a word do.
    """

    def __init__(self, written: Sequence[str]) -> None:
        self.written = list(written)
        parts = [template.split() for template in written]
        self._names = list(dict.fromkeys(name for names in parts for name in names))
        self._table = np.full((len(parts), max(map(len, parts), default=0)), ABSENT, np.int32)
        for row, names in zip(self._table, parts, strict=True):
            row[: len(names)] = [self._names.index(name) for name in names]
        self._seeds = hashed(re.sub(r"#\d+", "", template) for template in written)

    @classmethod
    def restore(cls, state: State, name: str) -> "Templates":
        return cls(stored_texts(state, name))

    def keys(self, attribute: Callable[[str], Array], count: int) -> Array:
        """[row, template]. A feature is left out, as 0, where one of its attributes is 0."""
        values = np.empty((len(self._names), count), np.uint64)
        for row, name in zip(values, self._names, strict=True):
            row[:] = attribute(name)
        keys = np.empty((count, len(self._table)), np.uint64)
        tagging.combine(values, self._table, self._seeds, keys)
        return keys


class KeyTable:
    """Finds the place of keys among the distinct, non-zero `keys`."""

    def __init__(self, keys: Array) -> None:
        self.keys, _, self._slots = _number(keys, 3)
        require(len(self.keys) == len(keys))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: Array) -> Array:
        rows = np.empty(wanted.shape, np.int32)
        tagging.find_keys(wanted.ravel(), self._slots, self.keys, rows.reshape(-1))
        return rows


def distinct(wanted: Array) -> tuple[Array, Array]:
    """The distinct non-zero keys, and the place of each of `wanted` among them."""
    return _number(wanted, 1)[:2]


def distinct_in(parts: Iterable[Array]) -> tuple[Array, Array]:
    """As `distinct` on the parts joined, without holding more than one."""
    numbered = [distinct(part) for part in parts]
    if len(numbered) == 1:
        return numbered[0]
    keys, places = distinct(np.concatenate([own for own, _ in numbered]))
    tables = np.split(places, np.cumsum([len(own) for own, _ in numbered]))
    for table, (_, rows) in zip(tables, numbered, strict=False):
        rows[:] = np.append(table, ABSENT)[rows]
    return keys, np.concatenate([rows for _, rows in numbered])


def _number(wanted: Array, room: int) -> tuple[Array, Array, Array]:
    slots = np.full(1 << (room * wanted.size).bit_length(), ABSENT, np.int32)
    keys, rows = np.empty(wanted.size, np.uint64), np.empty(wanted.shape, np.int32)
    count = tagging.number_keys(wanted.flatten(), slots, keys, rows.reshape(-1))
    return keys[:count].copy(), rows, slots


def frequent(rows: Array, costs: Array, least: int, budget: int) -> Array:
    """The commonest rows, seen `least` times or more, whose costs fit in the budget."""
    counts = np.zeros(len(costs) + 1, np.int64)
    np.add.at(counts, rows.ravel(), 1)
    counts = counts[:-1]
    common = np.flatnonzero(counts >= least)
    if costs[common].sum() <= budget:
        return common
    common = common[np.argsort(-counts[common], kind="stable")]
    return common[np.cumsum(costs[common]) <= budget]


def feature_rows(parts: Iterable[Array], least: int, budget: int) -> tuple[KeyTable, Array]:
    """A table of the keys seen `least` times or more, and the place of every key in it."""
    keys, rows = distinct_in(parts)
    kept = frequent(rows, np.ones(len(keys), np.int64), least, budget)
    return KeyTable(keys[kept]), renumber(rows, len(keys), kept, np.arange(len(kept)))


def renumber(rows: Array, count: int, kept: Array, numbers: Array) -> Array:
    """`rows`, of which there are `count` kinds, with `numbers` for the kept and ABSENT else."""
    table = np.full(count + 1, ABSENT, np.int32)
    table[kept] = numbers
    return table[rows]
