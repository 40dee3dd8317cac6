"""Numbering the nominal values that a classifier was shown, and storing sparse tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.models.arrays import Array, State, require, stored, within

_MIX = np.int64(0x2545F4914F6CDD1D)


class Coding:
    """Gives each pair of a column and a value a code. All unknown values share the code `size`.

    `columns` and `values` are both [code], and `width` is the number of columns.
    """

    def __init__(self, width: int, columns: Array, values: Array) -> None:
        self.width, self.columns, self.values = width, columns, values
        self.size = len(values)
        self._keys = np.append(values * _MIX + columns, np.iinfo(np.int64).max)

    @classmethod
    def learn(cls, features: Array, rarest: int) -> "Coding":
        """The coding of the values that occur `rarest` times in `features` [example, column]."""
        width = features.shape[1]
        flat = np.asarray(features, np.int64).ravel()
        keys = (flat.reshape(-1, width) * _MIX + np.arange(width)).ravel()
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        first = first[counts >= min(rarest, counts.max())]
        return cls(width, first % width, flat[first])

    def codes(self, features: Array) -> Array:
        """The code of each value. Both `features` and the result are [example, column]."""
        keys = np.asarray(features, np.int64) * _MIX + np.arange(self.width)
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, places, self.size).astype(np.int32)

    def one_hot(self, codes: Array) -> Any:
        """A sparse matrix [example, code] with a 1 for each of `codes` [example, column]."""
        from scipy.sparse import csr_matrix

        codes = np.sort(codes, axis=1)
        known = codes < self.size
        starts = np.append(0, known.sum(axis=1).cumsum())
        return csr_matrix((np.ones(starts[-1]), codes[known], starts), (len(codes), self.size))

    def state(self) -> State:
        return {"width": self.width, "columns": self.columns, "values": self.values}

    @classmethod
    def restore(cls, state: State) -> "Coding":
        width, columns = int(state["width"]), stored(state, "columns", np.int64, None)
        require(within(columns, 0, width))
        return cls(width, columns, stored(state, "values", np.int64, len(columns)))


@dataclass(frozen=True)
class CodedRows:
    """The examples from which a classifier learns."""

    coding: Coding
    #: The code of each value, as int32 [example, column].
    codes: Array
    #: The right classes, numbered from 0 with no gaps, as [example].
    answers: Array
    #: How much each example counts, as [example].
    weights: Array

    @property
    def classes(self) -> int:
        return int(self.answers.max()) + 1


def table_state(table: Any) -> State:
    return {"cells": table.data, "cell_columns": table.indices, "row_starts": table.indptr}


def restore_table(state: State, rows: int, columns: int) -> Any:
    """Read a sparse table and check all of it, since SciPy's own loops trust its indices."""
    from scipy.sparse import csr_matrix

    cells = stored(state, "cells", np.float32, None)
    places = stored(state, "cell_columns", np.int64, len(cells))
    starts = stored(state, "row_starts", np.int64, rows + 1)
    require((np.diff(starts) >= 0).all())
    require(starts[0] == 0 and starts[-1] == len(cells) and within(places, 0, columns))
    return csr_matrix((cells, places, starts), (rows, columns))
