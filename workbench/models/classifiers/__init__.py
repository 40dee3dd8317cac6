"""Classifiers over nominal features: scikit-learn fits them, and plain arrays apply them.

Keeping arrays, not estimators, lets a model open without running code and under any later
scikit-learn. This module is light: the learners are imported when first used.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array, State, require, stored, within
from workbench.models.classifiers.coding import CodedRows, Coding
from workbench.progress import Progress


@dataclass(frozen=True)
class AboutClassifier:
    title: str
    help: str


CLASSIFIERS = {
    "linear-svm": AboutClassifier(
        "Linear SVM", "Weighs every feature for and against each move, as MaltParser does."
    ),
    "kernel-svm": AboutClassifier(
        "Kernel SVM", "Also weighs every pair of features (LIBSVM). Slow on large treebanks."
    ),
    "logistic": AboutClassifier(
        "Logistic regression", "Like the linear SVM, but learns how probable each move is."
    ),
    "decision-tree": AboutClassifier(
        "Decision tree", "Asks yes-or-no questions and prunes the doubtful ones, like J48."
    ),
    "id3": AboutClassifier("ID3", "A decision tree that is never pruned, so it learns noise too."),
    "random-tree": AboutClassifier(
        "Random tree", "A decision tree that picks each question from a random few."
    ),
    "random-forest": AboutClassifier("Random forest", "Many random trees, which vote."),
    "naive-bayes": AboutClassifier(
        "Naive Bayes", "Counts each feature on its own. The quickest, and usually the weakest."
    ),
}
TREES = ("decision-tree", "id3", "random-tree")


class Estimator(Protocol):
    """What is kept of a fitted learner. Each family of learners has its own kind."""

    @classmethod
    def fit(cls, name: str, examples: CodedRows, seed: int, progress: Progress) -> "Estimator": ...

    def scores(self, codes: Array) -> Array:
        """The odds [example, class], given `codes` [example, column]."""

    def state(self) -> State: ...

    @classmethod
    def restore(cls, state: State, coding: Coding, classes: int) -> "Estimator": ...


def _family(name: str) -> type[Estimator]:
    from workbench.models.classifiers import linear, svm, trees

    if name not in CLASSIFIERS:
        known = ", ".join(CLASSIFIERS)
        raise WorkbenchError(f"There is no classifier {name!r}. Choose from: {known}.")
    if name == "kernel-svm":
        return svm.SupportVectors
    return trees.Forest if name in (*TREES, "random-forest") else linear.LinearModel


@dataclass(frozen=True)
class Classifier:
    name: str
    coding: Coding
    #: These are the class numbers that were met in training, in rising order, as [class].
    classes: Array
    estimator: Estimator

    @classmethod
    def fit(
        cls,
        name: str,
        features: Array,
        classes: Array,
        weights: Array | None,
        seed: int,
        progress: Progress,
    ) -> "Classifier":
        """Learn `classes` [example], numbered from 0, from `features` [example, column].

        The features are nominal values, so their order means nothing. `weights` is [example].
        """
        family = _family(name)
        weights = np.ones(len(classes)) if weights is None else np.asarray(weights, float)
        used = weights > 0
        if not used.any():
            raise WorkbenchError("There is nothing for the classifier to learn from.")
        met, answers = np.unique(np.asarray(classes, np.int64)[used], return_inverse=True)
        # A question about a value seen once can only memorise, and such values are the bulk.
        rarest = 2 if name in (*TREES, "random-forest") else 1
        coding = Coding.learn(features[used], rarest)
        examples = CodedRows(coding, coding.codes(features[used]), answers, weights[used])
        return cls(name, coding, met, family.fit(name, examples, seed % 2**32, progress))

    @property
    def columns(self) -> int:
        return self.coding.width

    @property
    def width(self) -> int:
        """The number of columns of `scores`: the highest class met, plus one."""
        return int(self.classes[-1]) + 1

    def scores(self, features: Array) -> Array:
        """The probabilities [example, width], given `features` [example, column].

        A class that was met in training has more than 0, and any other has 0.
        """
        require(features.shape[1] == self.columns)
        scores = np.zeros((len(features), self.width))
        odds = np.maximum(self.estimator.scores(self.coding.codes(features)), 1e-30)
        scores[:, self.classes] = odds / odds.sum(axis=1, keepdims=True)
        return scores

    def state(self) -> State:
        own = {"name": self.name, "classes": self.classes}
        return own | self.coding.state() | self.estimator.state()

    @classmethod
    def restore(cls, state: State) -> "Classifier":
        """Read a stored classifier. A damaged state raises ValueError, KeyError or TypeError."""
        name, classes = state["name"], stored(state, "classes", np.int64, None)
        require(name in CLASSIFIERS and within(classes, 0, 2**20))
        require(classes.size and (np.diff(classes) > 0).all())
        coding = Coding.restore(state)
        return cls(name, coding, classes, _family(name).restore(state, coding, len(classes)))
