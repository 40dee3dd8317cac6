"""The SVM with a quadratic kernel, one machine for each pair of classes, as in LIBSVM."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from workbench.models.arrays import Array, State, stored
from workbench.models.classifiers.coding import CodedRows, Coding, restore_table, table_state
from workbench.models.kernels.classifiers import pair_margins, quadratic_kernel
from workbench.models.nn.layers import softmax
from workbench.progress import Progress

COST = 3.0
#: LIBSVM stops at this tolerance, which is as loose as MaltParser's.
TOLERANCE = 1.0
#: The kernel matrix is computed whole for up to so many rows, which takes 290 MB.
WHOLE_KERNEL = 6000
#: The first chunk has about so many rows, and each later one may add at least as many.
GROWTH = 1500
#: Chunking ends when no more than this share of the rows lie too near the boundary.
STRAGGLERS = 0.005


@dataclass(frozen=True)
class SupportVectors:
    classes: int
    #: The support vectors' codes, as int32 [column, vector].
    vectors: Array
    #: Their weights, as a sparse matrix [vector, pair]. A positive margin favours the later class.
    table: Any
    #: The bias of each pair of classes, as [pair].
    bias: Array

    @classmethod
    def fit(cls, name: str, examples: CodedRows, seed: int, progress: Progress) -> "SupportVectors":
        codes, answers = examples.codes, examples.answers
        pairs = list(itertools.combinations(range(examples.classes), 2))
        supports, duals, bias = [np.zeros(0, int)], [np.zeros(0)], np.zeros(len(pairs))
        for place, (first, second) in enumerate(pairs):
            progress.step(place / len(pairs))
            rows = np.flatnonzero((answers == first) | (answers == second))
            signs = np.where(answers == second, 1, -1)
            support, dual, bias[place] = _fit_pair(examples, rows, signs, progress)
            supports.append(support)
            duals.append(dual)
        kept, vector = np.unique(np.concatenate(supports), return_inverse=True)
        pair = np.repeat(np.arange(len(pairs)), [len(each) for each in supports[1:]])
        table = sparse.csr_matrix(
            (np.concatenate(duals), (vector, pair)), (len(kept), len(pairs)), dtype=np.float32
        )
        return cls(examples.classes, codes[kept].T.copy(), table, bias)

    def scores(self, codes: Array) -> Array:
        """The odds [example, class]. A class is as good as its worst margin against another."""
        margins = _weighed(codes, self.vectors, self.table) + self.bias
        return softmax(1.5 * pair_margins(margins, *np.triu_indices(self.classes, 1), self.classes))

    def state(self) -> State:
        return {"vectors": self.vectors, "bias": self.bias} | table_state(self.table)

    @classmethod
    def restore(cls, state: State, coding: Coding, classes: int) -> "SupportVectors":
        vectors = stored(state, "vectors", np.int32, coding.width, None)
        pairs = classes * (classes - 1) // 2
        bias = stored(state, "bias", np.float64, pairs)
        return cls(classes, vectors, restore_table(state, vectors.shape[1], pairs), bias)


def _fit_pair(
    examples: CodedRows, rows: Array, signs: Array, progress: Progress
) -> tuple[Array, Array, float]:
    """Fit the machine for one pair of classes, and return what `_machine` returns.

    `rows` lists the pair's examples, and `signs` [example] is 1 for the later class and otherwise
    -1. The method is chunking (Vapnik 1982): it fits some rows, adds those on which it fails, and
    fits again. Only support vectors matter, and a chunk's kernel matrix can be computed whole, many
    times faster than LIBSVM computes it.
    """
    codes = examples.codes
    sides = [rows[signs[rows] == sign] for sign in (-1, 1)]
    chunk = np.concatenate([side[:: 1 + 2 * len(side) // GROWTH] for side in sides])
    for turn in itertools.count():
        progress.check()
        if len(chunk) > WHOLE_KERNEL:
            chunk = rows
        support, dual, bias = _machine(examples, chunk, signs)
        rest = np.setdiff1d(rows, chunk)
        margins = signs[rest] * (_weighed(codes[rest], codes[support].T.copy(), dual) + bias)
        failed = rest[np.argsort(margins)[: np.count_nonzero(margins < 1 - TOLERANCE / 2)]]
        if len(failed) <= STRAGGLERS * len(rows):
            break
        # Later chunks only grow, so that the loop must end.
        chunk = np.concatenate(
            [support if turn < 5 else chunk, failed[: max(GROWTH, len(support))]]
        )
    return support, dual, bias


def _machine(examples: CodedRows, rows: Array, signs: Array) -> tuple[Array, Array, float]:
    """Fit one machine. Return its support vectors' rows and weights [vector], and its bias."""
    from sklearn.svm import SVC

    codes, common = examples.codes[rows], {"C": COST, "tol": TOLERANCE, "shrinking": False}
    if len(rows) <= WHOLE_KERNEL:
        machine, shown = (
            SVC(kernel="precomputed", **common),
            quadratic_kernel(codes, codes.T.copy()),
        )
    else:
        machine = SVC(kernel="poly", degree=2, gamma=1 / codes.shape[1], **common)
        shown = examples.coding.one_hot(codes)
    machine.fit(shown, signs[rows], sample_weight=examples.weights[rows])
    dual = sparse.csr_matrix(machine.dual_coef_).toarray()[0]
    return rows[machine.support_], dual, machine.intercept_[0]


def _weighed(codes: Array, vectors: Array, weights: Any) -> Array:
    """The kernel [example, vector] of `codes` and `vectors`, times `weights` [vector, ...].

    It is worked out for a block of examples at a time, to save memory.
    """
    blocks = np.array_split(codes, 1 + len(codes) // 128)
    return np.concatenate([quadratic_kernel(block, vectors) @ weights for block in blocks])
