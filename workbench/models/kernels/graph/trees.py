"""Finding the best tree, and the probability of each arc, from a [word, head] table of scores."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.columns import UNKNOWN

_BANNED = -1e9
_SECOND_ROOT = 1e5


@helper
def is_tree(heads: Array) -> bool:
    """Whether one sentence's `heads` [word] give every word a head, with one root and no cycle."""
    roots = 0
    for word in range(1, len(heads)):
        roots += heads[word] == 0
        above, steps = np.int64(word), 0
        while above > 0 and steps < len(heads):
            above, steps = heads[above], steps + 1
        if above != 0:
            return False
    return roots == 1


@kernel
def best_tree(scores: Array, given: Array, heads: Array) -> None:
    """Fill `heads` [word] with the best tree that has one root and the `given` [word] arcs.

    `scores` is [word, head]. The method is that of Chu and Liu (1965) and Edmonds (1967). Every arc
    from the root pays a large fine, so the best tree has only one.
    """
    size = len(scores)
    table = np.empty((size, size))
    for word in range(1, size):
        heads[word] = 0
        for head in range(size):
            possible = head != word and (given[word] < 0 or given[word] == head)
            table[word, head] = scores[word, head] if possible else _BANNED
            if table[word, head] > table[word, heads[word]]:
                heads[word] = head
        table[word, 0] -= _SECOND_ROOT
    if not is_tree(heads):
        _contract(table, heads)


@kernel
def _contract(table: Array, heads: Array) -> None:
    """Fill `heads` by contracting the cycles of `table` [word, head], which is overwritten.

    This is Tarjan's (1977) form for dense graphs. From each word it follows the best incoming arcs.
    When the path meets itself, the cycle becomes one new node, which takes over the row and column
    of one of its members. At the end the nodes are opened again, newest first.
    """
    size = len(table)
    # For each cell of the table, this is the original arc that the cell now stands for.
    arcs = np.empty((size, size), np.int64)
    # For each row of the table, this is the word or the contracted cycle that it now stands for.
    node = np.empty(size, np.int64)
    alive = np.ones(size, np.bool_)
    for word in range(size):
        node[word] = word
        for head in range(size):
            arcs[word, head] = word * size + head
    # For each node, these are its best incoming arc and the cycle that it became part of.
    entering, merged_into = np.zeros(2 * size, np.int64), np.zeros(2 * size, np.int64)
    path, on_path = np.zeros(size, np.int64), np.zeros(size, np.int64)
    paid, settled = np.zeros(size), np.zeros(size, np.bool_)
    settled[0] = True
    nodes = size
    for start in range(1, size):
        length, current = 0, np.int64(start)
        while alive[current] and not settled[current]:
            source = 0
            for other in range(1, size):
                if (
                    alive[other]
                    and other != current
                    and table[current, other] > table[current, source]
                ):
                    source = other
            entering[node[current]], paid[current] = arcs[current, source], table[current, source]
            path[length] = current
            length += 1
            on_path[current] = length
            current = source
            if not settled[source] and on_path[source]:
                for place in range(on_path[source] - 1, length):
                    member = path[place]
                    merged_into[node[member]] = nodes
                    alive[member] = member == source
                    for other in range(size):
                        gain = table[member, other] - paid[member]
                        if member == source or gain > table[source, other]:
                            table[source, other], arcs[source, other] = gain, arcs[member, other]
                        if other and table[other, member] > table[other, source]:
                            table[other, source] = table[other, member]
                            arcs[other, source] = arcs[other, member]
                length, node[source] = on_path[source] - 1, nodes
                nodes += 1
        for place in range(length):
            settled[path[place]] = True
    replaced = np.zeros(nodes, np.bool_)
    for outer in range(nodes - 1, 0, -1):
        if not replaced[outer]:
            inner = entering[outer] // size
            heads[inner] = entering[outer] % size
            while inner != outer:
                replaced[inner] = True
                inner = merged_into[inner]


@kernel
def best_trees(tables: Array, starts: Array, given: Array) -> tuple[Array, Array]:
    """Run `best_tree` on every sentence.

    The results, both [row], are each word's head and the place of that arc in `tables`.
    """
    heads, cells, at = np.zeros(len(given), np.int32), np.zeros(len(given), np.int64), 0
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        size = end - first
        best_tree(
            tables[at : at + size * size].reshape(size, size), given[first:end], heads[first:end]
        )
        for word in range(size):
            cells[first + word] = at + word * size + heads[first + word]
        at += size * size
    return heads, cells


@kernel
def faulty(heads: Array, starts: Array, given: Array) -> Array:
    """Whether each sentence's `heads` are not a tree or lack a `given` arc, as [sentence]."""
    faults = np.zeros(len(starts) - 1, np.bool_)
    for sentence in range(len(faults)):
        first, end = starts[sentence], starts[sentence + 1]
        faults[sentence] = not is_tree(heads[first:end])
        for row in range(first + 1, end):
            faults[sentence] |= given[row] != UNKNOWN and given[row] != heads[row]
    return faults


@kernel
def spanning_marginals(weights: Array, out: Array) -> None:
    """Fill `out` [word, head] with each arc's probability among all trees with one root.

    A tree weighs the product of its arcs' `weights` [word, head]. The method is the matrix-tree
    theorem, as in Koo, Globerson, Carreras and Collins (2007).
    """
    n = len(weights) - 1
    # This is the transposed Laplacian, with its first column replaced by the arcs from the root.
    matrix = np.empty((n, n))
    for word in range(n):
        total = 0.0
        for head in range(n):
            matrix[word, head] = -weights[word + 1, head + 1]
            total += weights[word + 1, head + 1]
        matrix[word, word] += total
        matrix[word, 0] = weights[word + 1, 0]
    _invert(matrix, np.empty(n, np.int64))
    for word in range(n):
        own = matrix[word, word] if word else 0.0
        for head in range(n):
            share = weights[word + 1, head + 1] * (own - (matrix[head, word] if head else 0.0))
            out[word + 1, head + 1] = min(share, 1.0) if share > 0 else 0.0
        share = weights[word + 1, 0] * matrix[0, word]
        out[word + 1, 0] = min(share, 1.0) if share > 0 else 0.0


@helper
def _invert(matrix: Array, swaps: Array) -> None:
    """Invert a square matrix in place, by Gauss-Jordan elimination. `swaps` is scratch space."""
    n = len(matrix)
    for k in range(n):
        swaps[k] = k
        for row in range(k + 1, n):
            if abs(matrix[row, k]) > abs(matrix[swaps[k], k]):
                swaps[k] = row
        pivot, other = matrix[k], matrix[swaps[k]]
        scale = 1 / other[k]
        other[k] = 1.0
        for column in range(n):
            value = other[column] * scale
            other[column] = pivot[column]
            pivot[column] = value
        for row in range(n):
            if row != k:
                line = matrix[row]
                factor, line[k] = line[k], 0.0
                for column in range(n):
                    line[column] -= factor * pivot[column]
    for k in range(n - 1, -1, -1):
        for row in range(n):
            matrix[row, k], matrix[row, swaps[k]] = matrix[row, swaps[k]], matrix[row, k]
