"""Hashed keys for the tagger's features, and the tables that number them."""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from workbench.models.arrays import Array, State, require
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT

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
    return np.cumsum(codes * _POWERS, axis=1)


class Templates:
    """Features written as "attribute attribute@offset ...", over the columns called `attributes`.

    Attributes that differ only in a "#number" share their weights, as the n-grams of a word do.
    """

    def __init__(self, attributes: Sequence[str], templates: Sequence[str]) -> None:
        self._attributes, self.written = attributes, list(templates)
        most = max(len(template.split()) for template in templates)
        self._table = np.full((len(templates), most, 2), ABSENT, np.int32)
        names = [re.sub(r"#\d+", "", template).encode() for template in templates]
        self._seeds = np.array([zlib.crc32(name) for name in names], np.uint64)
        for row, template in enumerate(templates):
            for column, part in enumerate(template.split()):
                attribute, _, offset = part.partition("@")
                self._table[row, column] = attributes.index(attribute), int(offset or 0)

    def restored(self, state: State, name: str) -> "Templates":
        """The templates that a model stored, over the same attributes as these."""
        templates: Any = state.get(name)
        require(isinstance(templates, list) and all(isinstance(each, str) for each in templates))
        return Templates(self._attributes, templates)

    def keys(self, attributes: Array, starts: Array) -> Array:
        keys = np.empty((len(attributes), len(self._table)), np.uint64)
        tagging.combine(attributes, starts, self._table, self._seeds, keys)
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


def renumber(rows: Array, count: int, kept: Array, numbers: Array) -> Array:
    """`rows`, of which there are `count` kinds, with `numbers` for the kept and ABSENT else."""
    table = np.full(count + 1, ABSENT, np.int32)
    table[kept] = numbers
    return table[rows]
