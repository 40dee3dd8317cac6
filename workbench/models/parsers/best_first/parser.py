"""Jaf and Ramsay's parser, in which a classifier of parser states guides a best-first search.

The classifier learns from the states and actions that lead to the training trees.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array, State, require
from workbench.models.classifiers import Classifier
from workbench.models.kernels.transition import moves
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.best_first.agenda import search
from workbench.models.parsers.best_first.patterns import Patterns
from workbench.models.parsers.best_first.settings import BestFirstSettings
from workbench.models.parsers.parser import Parse, Parser
from workbench.models.parsers.transition.completion import completed
from workbench.models.parsers.transition.lifting import lifted
from workbench.models.parsers.transition.systems import SYSTEMS
from workbench.models.parsers.transition.walks import Walks
from workbench.progress import Progress

SYSTEM = SYSTEMS["arc-standard"]


def force(batch: Batch) -> Iterator[tuple[Walks, Array, Array]]:
    """Make the moves that lead to the given trees, and yield before each step.

    Each item has the walks, the numbers [state] of the sentences whose tree calls for an action,
    and those actions [state].
    """
    # The actions carry no labels, so an arc with no relation teaches as much as any.
    walks = Walks(SYSTEM, lifted(replace(batch, labels=np.zeros_like(batch.labels))))
    for which, actions, _, sure in walks.follow_oracle():
        yield walks, which[sure], actions[sure]


def state_action_pairs(batch: Batch, settings: BestFirstSettings) -> tuple[Array, Array, Array]:
    """The features [state, feature], actions [state] and sentences [state] of forced parsing."""
    text = settings.feature_text
    steps = [(walks.features(text, which), acts, which) for walks, which, acts in force(batch)]
    if not any(len(which) for *_, which in steps):
        raise WorkbenchError("There are no arcs between words in these trees.")
    features, actions, sentences = map(np.concatenate, zip(*steps, strict=True))
    return features, actions, sentences


@dataclass(frozen=True)
class BestFirstParser(Parser):
    settings: BestFirstSettings
    classifier: Classifier
    patterns: Patterns

    @classmethod
    def fit(cls, batch: Batch, settings: BestFirstSettings, seed: int, progress: Progress) -> Self:
        features, actions, sentences = state_action_pairs(
            completed(batch, seed, progress), settings
        )
        weights = batch.weights[sentences]
        classifier = Classifier.fit(settings.classifier, features, actions, weights, seed, progress)
        return cls(settings, classifier, Patterns.fit(batch, settings.between))

    def action_probabilities(self, features: Array) -> Array:
        """The probabilities [state, move], given `features` [state, feature]."""
        probabilities = np.full((len(features), moves.MOVES), 1e-9)
        probabilities[:, : self.classifier.width] += self.classifier.scores(features)
        return probabilities

    def accuracy(self, batch: Batch) -> float:
        """The percentage of the trees' forced states in which the right action is recommended."""
        features, actions, _ = state_action_pairs(batch, self.settings)
        return 100 * float(np.mean(self.action_probabilities(features).argmax(axis=1) == actions))

    def parse(self, batch: Batch) -> Parse:
        walks, text = Walks(SYSTEM, batch), self.settings.feature_text
        confidence = search(
            walks,
            lambda which: self.action_probabilities(walks.features(text, which)),
            self.settings.agenda,
        )
        probabilities = self.patterns.probabilities(batch, walks.heads)
        return Parse(
            walks.heads, probabilities.argmax(axis=1), confidence * probabilities.max(axis=1)
        )

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        return self.patterns.probabilities(batch, heads)

    def state(self) -> State:
        return {"classifier": self.classifier.state(), "patterns": self.patterns.state()}

    @classmethod
    def restore(cls, state: State, settings: BestFirstSettings, relations: int) -> Self:
        classifier = Classifier.restore(state["classifier"])
        require(classifier.width <= moves.MOVES and classifier.columns == len(settings.columns))
        patterns = Patterns.restore(state["patterns"], settings.between, relations)
        return cls(settings, classifier, patterns)
