"""The classifiers that come down to one weight per value and class."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from workbench.models.arrays import Array, State, stored
from workbench.models.classifiers.coding import CodedRows, Coding, restore_table, table_state
from workbench.models.kernels.classifiers import add_rows
from workbench.models.nn.layers import softmax
from workbench.progress import Progress

#: Smaller weights are dropped: they are most of the table and decide nothing.
NEGLIGIBLE = 0.002
#: An SVM's margins are scaled by this, so that their softmax is near the rate of being right.
MARGIN_SCALE = 3.0
# LIBLINEAR has one random generator for the whole process.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class LinearModel:
    #: The weights, as a sparse matrix [code, class].
    table: Any
    #: What each class scores before any feature, as [class].
    bias: Array

    @classmethod
    def fit(cls, name: str, examples: CodedRows, seed: int, progress: Progress) -> "LinearModel":
        if examples.classes == 1:
            table, bias = sparse.csr_matrix((examples.coding.size, 1)), np.zeros(1)
        elif name == "naive-bayes":
            table, bias = _naive_bayes(examples)
        else:
            table, bias = _each_against_the_rest(name, examples, seed, progress)
        return cls(sparse.csr_matrix(table, dtype=np.float32), bias)

    def scores(self, codes: Array) -> Array:
        table = self.table
        sums = add_rows(codes, table.indptr, table.indices, table.data, table.shape[1])
        return softmax(sums + self.bias)

    def state(self) -> State:
        return {"bias": self.bias} | table_state(self.table)

    @classmethod
    def restore(cls, state: State, coding: Coding, classes: int) -> "LinearModel":
        table = restore_table(state, coding.size, classes)
        return cls(table, stored(state, "bias", np.float64, classes))


def _each_against_the_rest(
    name: str, examples: CodedRows, seed: int, progress: Progress
) -> tuple[Any, Array]:
    """Fit one machine for each class. Return the table [code, class] and the bias [class]."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    # The more columns there are, the less each may weigh.
    cost = 1 / examples.coding.width
    common = {"dual": True, "tol": 0.1, "max_iter": 10_000, "random_state": seed}
    if name == "linear-svm":
        learner, scale = LinearSVC(C=2 * cost, **common), MARGIN_SCALE
    else:
        learner, scale = LogisticRegression(C=40 * cost, solver="liblinear", **common), 1.0
    rows = examples.coding.one_hot(examples.codes)
    columns, bias = [], np.zeros(examples.classes)
    for answer in range(examples.classes):
        progress.step(answer / examples.classes)
        with _LIBLINEAR:
            learner.fit(rows, examples.answers == answer, sample_weight=examples.weights)
        weights = scale * learner.coef_
        columns.append(sparse.csr_matrix(weights * (abs(weights) > NEGLIGIBLE), dtype=np.float32))
        bias[answer] = scale * learner.intercept_[0]
    return sparse.vstack(columns).T, bias


def _naive_bayes(examples: CodedRows) -> tuple[Any, Array]:
    """Fit naive Bayes with Laplace's smoothing, as a table [code, class] and a bias [class].

    The bias includes what an unseen value would score in each column, which keeps the table sparse.
    """
    from sklearn.naive_bayes import CategoricalNB

    parts, order = [], []
    bias = np.log(np.bincount(examples.answers, examples.weights))
    for column in examples.codes.T:
        codes, values = np.unique(column, return_inverse=True)
        learner = CategoricalNB(min_categories=len(codes) + 1)
        learner.fit(values[:, None], examples.answers, sample_weight=examples.weights)
        logs = learner.feature_log_prob_[0].T
        bias += logs[-1]
        parts.append(sparse.csr_matrix(logs[:-1] - logs[-1]))
        order.append(codes)
    return sparse.vstack(parts, format="csr")[np.argsort(np.concatenate(order))], bias
