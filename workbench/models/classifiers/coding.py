"""Numbering the nominal values that a classifier was shown, and storing sparse tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

_MIX = np.int64(0x2545F4914F6CDD1D)


def require(sound: object, part: str) -> None:
    if not sound:
        raise ValueError(f"the classifier's {part} do not fit the rest")


def within(numbers: Array, low: int, high: int) -> bool:
    return bool(((numbers >= low) & (numbers < high)).all())


class Coding:
    """Gives each (column, value) a code. All unknown values share the code `size`."""

    def __init__(self, width: int, columns: Array, values: Array) -> None:
        self.width, self.columns, self.values = width, columns, values
        self.size = len(values)
        self._keys = np.append(values * _MIX + columns, np.iinfo(np.int64).max)

    @classmethod
    def learn(cls, features: Array, rarest: int) -> "Coding":
        """The coding of the values that occur `rarest` times or more."""
        width = features.shape[1]
        flat = np.asarray(features, np.int64).ravel()
        keys = (flat.reshape(-1, width) * _MIX + np.arange(width)).ravel()
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        first = first[counts >= min(rarest, counts.max())]
        return cls(width, first % width, flat[first])

    def codes(self, features: Array) -> Array:
        keys = np.asarray(features, np.int64) * _MIX + np.arange(self.width)
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, places, self.size).astype(np.int32)

    def one_hot(self, codes: Array) -> Any:
        from scipy.sparse import csr_matrix

        codes = np.sort(codes, axis=1)
        known = codes < self.size
        starts = np.append(0, known.sum(axis=1).cumsum())
        return csr_matrix((np.ones(starts[-1]), codes[known], starts), (len(codes), self.size))

    def state(self) -> dict[str, Any]:
        return {"width": self.width, "columns": self.columns, "values": self.values}

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> "Coding":
        width = int(state["width"])
        columns, values = (np.asarray(state[key], np.int64) for key in ("columns", "values"))
        require(columns.ndim == 1 and columns.shape == values.shape, "values")
        require(within(columns, 0, width), "columns")
        return cls(width, columns, values)


@dataclass(frozen=True)
class Examples:
    coding: Coding
    codes: Array
    #: One per row, from 0 with no gaps.
    answers: Array
    weights: Array

    @property
    def classes(self) -> int:
        return int(self.answers.max()) + 1


def table_state(table: Any) -> dict[str, Any]:
    return {"cells": table.data, "cell_columns": table.indices, "row_starts": table.indptr}


def restore_table(state: Mapping[str, Any], rows: int, columns: int) -> Any:
    """A sparse table, checked in full: scipy's own loops trust its indices."""
    from scipy.sparse import csr_matrix

    cells = np.asarray(state["cells"], np.float32)
    places, starts = (np.asarray(state[key], np.int64) for key in ("cell_columns", "row_starts"))
    require(cells.ndim == 1 and places.shape == cells.shape and np.isfinite(cells).all(), "cells")
    require(starts.shape == (rows + 1,) and (np.diff(starts) >= 0).all(), "rows")
    require(starts[0] == 0 and starts[-1] == len(cells) and within(places, 0, columns), "rows")
    return csr_matrix((cells, places, starts), (rows, columns))


def restore_vector(values: Any, length: int) -> Array:
    vector = np.asarray(values, np.float64)
    require(vector.shape == (length,) and np.isfinite(vector).all(), "biases")
    return vector


def softmax(margins: Array) -> Array:
    shares = np.exp(margins - margins.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
