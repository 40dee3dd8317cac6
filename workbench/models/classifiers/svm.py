"""The SVM with a quadratic kernel, one machine for each pair of classes, as in LIBSVM."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from workbench.models.classifiers.coding import (
    Array,
    Coding,
    Examples,
    require,
    restore_table,
    restore_vector,
    softmax,
    table_state,
)
from workbench.models.kernels.classifiers import pair_margins, quadratic_kernel
from workbench.progress import Progress

COST = 3.0
#: LIBSVM's stopping tolerance; MaltParser's is twice as loose.
TOLERANCE = 0.5
#: Up to this many rows (128 MB), a pair's kernel is computed whole, which is much quicker.
WHOLE_KERNEL = 4000


@dataclass(frozen=True)
class SupportVectors:
    classes: int
    #: The support vectors' codes, columns by vectors.
    vectors: Array
    #: Sparse, vectors by pairs of classes; a positive margin is for the later class.
    table: Any
    bias: Array

    @classmethod
    def fit(cls, name: str, examples: Examples, seed: int, progress: Progress) -> "SupportVectors":
        from sklearn.svm import SVC

        codes, answers = examples.codes, examples.answers
        pairs = list(itertools.combinations(range(examples.classes), 2))
        common = {"C": COST, "tol": TOLERANCE, "shrinking": False}
        one_hot = examples.coding.one_hot(codes)
        supports, duals, bias = [np.zeros(0, int)], [np.zeros(0)], np.zeros(len(pairs))
        for place, (first, second) in enumerate(pairs):
            progress.step(place / len(pairs))
            rows = np.flatnonzero((answers == first) | (answers == second))
            if len(rows) <= WHOLE_KERNEL:
                machine = SVC(kernel="precomputed", **common)
                shown = quadratic_kernel(codes[rows], codes[rows].T.copy())
            else:
                machine = SVC(kernel="poly", degree=2, gamma=1 / codes.shape[1], **common)
                shown = one_hot[rows]
            machine.fit(shown, answers[rows] == second, sample_weight=examples.weights[rows])
            supports.append(rows[machine.support_])
            duals.append(sparse.csr_matrix(machine.dual_coef_).toarray()[0])
            bias[place] = machine.intercept_[0]
        kept, vector = np.unique(np.concatenate(supports), return_inverse=True)
        pair = np.repeat(np.arange(len(pairs)), [len(each) for each in supports[1:]])
        table = sparse.csr_matrix(
            (np.concatenate(duals), (vector, pair)), (len(kept), len(pairs)), dtype=np.float32
        )
        return cls(examples.classes, codes[kept].T.copy(), table, bias)

    def scores(self, codes: Array) -> Array:
        """A class is as good as its worst duel."""
        worst = np.zeros((len(codes), self.classes))
        first, second = np.triu_indices(self.classes, 1)
        for start in range(0, len(codes), 128):
            likeness = quadratic_kernel(codes[start : start + 128], self.vectors)
            margins = likeness @ self.table + self.bias
            worst[start : start + 128] = pair_margins(margins, first, second, self.classes)
        return softmax(1.5 * worst)

    def state(self) -> dict[str, Any]:
        return {"vectors": self.vectors, "bias": self.bias} | table_state(self.table)

    @classmethod
    def restore(cls, state: Mapping[str, Any], coding: Coding, classes: int) -> "SupportVectors":
        vectors = np.ascontiguousarray(state["vectors"], np.int32)
        require(vectors.ndim == 2 and len(vectors) == coding.width, "support vectors")
        pairs = classes * (classes - 1) // 2
        bias = restore_vector(state["bias"], pairs)
        return cls(classes, vectors, restore_table(state, vectors.shape[1], pairs), bias)
