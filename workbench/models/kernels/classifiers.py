"""Applying fitted classifiers to examples, which `classifiers/coding.py` has turned into codes."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import kernel

#: A node of a decision tree that asks about this column is a leaf.
LEAF = -1


@kernel
def add_rows(chosen: Array, starts: Array, columns: Array, cells: Array, width: int) -> Array:
    """For each example, add up some rows of a sparse table. The result is [example, width].

    `chosen` [example, k] names the rows, and a number past the last row is skipped. `starts`,
    `columns` and `cells` are the table in compressed sparse row form.
    """
    sums = np.zeros((len(chosen), width))
    for line in range(len(chosen)):
        for row in chosen[line]:
            if row < len(starts) - 1:
                for cell in range(starts[row], starts[row + 1]):
                    sums[line, columns[cell]] += cells[cell]
    return sums


@kernel
def find_leaves(codes: Array, nodes: Array, roots: Array) -> Array:
    """The leaf that each example of `codes` [example, column] reaches, as [example, tree].

    `nodes` [node, 4] and `roots` [tree] are those of a `Forest`.
    """
    leaves = np.empty((len(codes), len(roots)), np.int32)
    for tree in range(len(roots)):
        for row in range(len(codes)):
            node = roots[tree]
            while nodes[node, 0] != LEAF:
                node = nodes[node, 2 if codes[row, nodes[node, 0]] == nodes[node, 1] else 3]
            leaves[row, tree] = node
    return leaves


@kernel
def quadratic_kernel(codes: Array, vectors: Array) -> Array:
    """The squared share of columns in which an example agrees with a support vector.

    `codes` is [example, column], `vectors` is [column, vector], and the result is [example,
    vector].
    """
    width, count = vectors.shape
    likeness = np.empty((len(codes), count))
    agreed = np.empty(count, np.int32)
    for row in range(len(codes)):
        agreed[:] = 0
        for column in range(width):
            code, values = codes[row, column], vectors[column]
            for vector in range(count):
                agreed[vector] += values[vector] == code
        for vector in range(count):
            likeness[row, vector] = (agreed[vector] / width) ** 2
    return likeness


@kernel
def pair_margins(margins: Array, first: Array, second: Array, classes: int) -> Array:
    """Each class's lowest margin against any other class, as [example, class].

    `margins` is [example, pair]. `first` and `second` [pair] name each pair's classes, and a
    positive margin favours the second.
    """
    worst = np.full((len(margins), classes), 1e6)
    for row in range(len(margins)):
        for pair in range(len(first)):
            worst[row, first[pair]] = min(worst[row, first[pair]], -margins[row, pair])
            worst[row, second[pair]] = min(worst[row, second[pair]], margins[row, pair])
    return worst
