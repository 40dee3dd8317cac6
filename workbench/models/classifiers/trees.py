"""Decision trees and forests. Every question is "does this column hold this value?"."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from workbench.models.arrays import Array, State, require, stored, within
from workbench.models.classifiers.coding import CodedRows, Coding, restore_table, table_state
from workbench.models.kernels.classifiers import LEAF, add_rows, find_leaves
from workbench.progress import Progress

FOREST_SIZE = 40
#: This is C4.5's confidence level for pruning, at J48's default.
CONFIDENCE = 0.25


@dataclass(frozen=True)
class Forest:
    """One tree or several, with all their nodes in one array. Children follow their parents."""

    #: The first node of each tree, as int32 [tree].
    roots: Array
    #: The nodes, as int32 [node, 4]. Each has the column that it asks about (or LEAF), the code
    #: that it asks for, and the nodes that follow on yes and on no.
    nodes: Array
    #: How likely each class is at each leaf, as a sparse matrix [node, class].
    table: Any
    #: How many training rows reached each node, by weight, as [node].
    sizes: Array

    @classmethod
    def fit(cls, name: str, examples: CodedRows, seed: int, progress: Progress) -> "Forest":
        roots, nodes, tables, sizes = [0], [], [], []
        for tree in _grow(name, examples, seed, progress):
            shares, size = tree.value[:, 0], tree.weighted_n_node_samples
            no, yes = tree.children_left, tree.children_right
            asks = _worth_asking(shares, size, yes, no) if name == "decision-tree" else no >= 0
            code = np.where(asks, tree.feature, 0)
            column = np.where(asks, examples.coding.columns[code], LEAF)
            nodes.append(np.stack([column, code, yes + roots[-1], no + roots[-1]], axis=1))
            # A leaf mixes in a little of its parent's shares. That ranks the other classes, which
            # matters when the best one is not a valid move.
            parent = np.zeros(len(no), int)
            parent[no[asks]] = parent[yes[asks]] = np.flatnonzero(asks)
            ends = ~asks & asks[parent] if asks[0] else np.arange(len(no)) == 0
            smoothed = shares + shares[parent] * (0.5 / (size + 1))[:, None]
            smoothed *= (ends / smoothed.sum(axis=1))[:, None]
            tables.append(sparse.csr_matrix(smoothed, dtype=np.float32))
            sizes.append(size)
            roots.append(roots[-1] + len(no))
        return cls(
            np.array(roots[:-1], np.int32),
            np.concatenate(nodes).astype(np.int32),
            sparse.vstack(tables, format="csr"),
            np.concatenate(sizes).astype(np.float32),
        )

    def scores(self, codes: Array) -> Array:
        leaves, table = find_leaves(codes, self.nodes, self.roots), self.table
        votes = add_rows(leaves, table.indptr, table.indices, table.data, table.shape[1])
        return votes / len(self.roots) + 1e-4

    def state(self) -> State:
        own = {"roots": self.roots, "nodes": self.nodes, "sizes": self.sizes}
        return own | table_state(self.table)

    @classmethod
    def restore(cls, state: State, coding: Coding, classes: int) -> "Forest":
        roots = stored(state, "roots", np.int32, None)
        nodes = stored(state, "nodes", np.int32, None, 4)
        sizes = stored(state, "sizes", np.float32, len(nodes))
        require(roots.size and within(roots, 0, len(nodes)))
        asking = np.flatnonzero(nodes[:, 0] != LEAF)
        require(within(nodes[asking, 0], 0, coding.width))
        require(within(nodes[asking, 1], 0, coding.size))
        children = nodes[asking, 2:]
        require(((children > asking[:, None]) & (children < len(nodes))).all())
        return cls(roots, nodes, restore_table(state, len(nodes), classes), sizes)


def _grow(name: str, examples: CodedRows, seed: int, progress: Progress) -> Iterator[Any]:
    from sklearn.tree import DecisionTreeClassifier

    rows = examples.coding.one_hot(examples.codes).astype(np.float32).tocsc()
    kinds: dict[str, dict[str, Any]] = {
        "decision-tree": {"min_samples_leaf": 2},
        "id3": {},
        "random-tree": {"max_features": _random_share(examples.coding.width)},
        "random-forest": {"max_features": "sqrt"},
    }
    random = np.random.RandomState(seed)
    count = FOREST_SIZE if name == "random-forest" else 1
    for place in range(count):
        progress.step(place / count)
        weights = examples.weights
        if count > 1:
            # Bagging is done here, one tree at a time, so that training can be cancelled.
            draws = random.randint(len(weights), size=len(weights))
            weights = weights * np.bincount(draws, minlength=len(weights))
        learner = DecisionTreeClassifier(criterion="entropy", random_state=random, **kinds[name])
        yield learner.fit(rows, examples.answers, sample_weight=weights).tree_


def _random_share(columns: int) -> float:
    """Weka's RandomTree looks at log2(n) + 1 of n attributes; we take that share of the values."""
    return min(1.0, float(np.log2(columns) + 1) / columns)


def _worth_asking(shares: Array, size: Array, yes: Array, no: Array) -> Array:
    """Which nodes' questions survive C4.5's error-based pruning (Quinlan 1993), as [node].

    `shares` is [node, class]. `size` and the children `yes` and `no` are [node].
    """
    from scipy.special import betaincinv

    wrong = size * (1 - shares.max(axis=1))
    errors = size * betaincinv(wrong + 1, size - wrong, 1 - CONFIDENCE)
    asks = no >= 0
    for node in np.flatnonzero(asks)[::-1]:
        below = errors[yes[node]] + errors[no[node]]
        asks[node] = below < errors[node]
        errors[node] = min(below, errors[node])
    return asks
