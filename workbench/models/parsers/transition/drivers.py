"""The two ways to choose moves: the built-in learner, and scikit-learn's classifiers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array, State, require
from workbench.models.classifiers import Classifier
from workbench.models.kernels.transition import greedy, moves
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import Parse, minibatches, new_rng, table_bits
from workbench.models.parsers.transition.scorer import Scorer
from workbench.models.parsers.transition.systems import TransitionSystem
from workbench.models.parsers.transition.templates import feature_lines
from workbench.models.parsers.transition.walks import Walks
from workbench.progress import Progress

#: After the first epoch, a system with a dynamic oracle follows its own choice so often.
_EXPLORATION = 0.9


@dataclass(frozen=True)
class LinearDriver:
    """One scorer ranks the moves and another labels the arcs, all inside one kernel."""

    system: TransitionSystem
    mover: Scorer
    labeller: Scorer

    @classmethod
    def fit(
        cls,
        system: TransitionSystem,
        batch: Batch,
        features: str,
        labels: int,
        epochs: int,
        seed: int,
        progress: Progress,
        base: "LinearDriver | None" = None,
    ) -> Self:
        mover = Scorer.start(
            features, moves.MOVES, table_bits(batch, 32), base.mover if base else None
        )
        learner = cls(
            system, mover, Scorer.for_labels(batch, labels, base.labeller if base else None)
        )
        gold, rng = system.gold(batch), new_rng(seed)
        for epoch, words, order in minibatches(batch, epochs, seed, progress):
            exploration = _EXPLORATION if system.dynamic and epoch else 0.0
            learner._walk(batch, words, gold, order, exploration, rng)
        return cls(system, mover.finished(), learner.labeller.finished())

    def parse(self, batch: Batch) -> Parse:
        gold, order = self.system.gold(batch), np.arange(len(batch))
        heads, labels, probabilities = self._walk(
            batch, batch.words, gold, order, exploration=0.0, rng=np.zeros(1, np.int64)
        )
        return Parse(heads, labels, probabilities.prod(axis=1))

    def _walk(
        self, batch: Batch, words: Array, gold: Array, order: Array, exploration: float, rng: Array
    ) -> tuple[Array, Array, Array]:
        """Parse the sentences in `order`, and learn from them if the scorers are learning.

        The results are the heads [row], the labels [row], and the probabilities [row, 2] of each
        word's move and label.
        """
        heads, labels = np.zeros((2, len(words)), np.int32)
        probabilities = np.full((len(words), 2), 0.9, np.float32)
        greedy.walk(
            system=self.system.number,
            all_words=words,
            starts=batch.starts,
            all_gold=gold,
            order=order,
            tree_weights=batch.weights,
            mover=self.mover.for_kernel,
            labeller=self.labeller.for_kernel,
            allowed=self.labeller.allowed,
            exploration=exploration,
            rng=rng,
            heads=heads,
            labels=labels,
            confidence=probabilities,
        )
        return heads, labels, probabilities

    def state(self) -> State:
        return {"mover": self.mover.state(), "labeller": self.labeller.state()}

    @classmethod
    def restore(cls, state: State, system: TransitionSystem, labels: int) -> Self:
        mover = Scorer.restore(state["mover"], moves.MOVES)
        return cls(system, mover, Scorer.restore(state["labeller"], labels))


@dataclass(frozen=True)
class ClassifierDriver:
    """One classifier ranks the moves and another labels the arcs, for all sentences at once."""

    system: TransitionSystem
    features: str
    mover: Classifier
    labeller: Classifier

    @classmethod
    def fit(
        cls,
        system: TransitionSystem,
        batch: Batch,
        features: str,
        name: str,
        seed: int,
        progress: Progress,
    ) -> Self:
        if batch.retagged is not None:
            # Classifiers see each state once, so every other sentence takes the automatic tags.
            odd = np.repeat(np.arange(len(batch)) % 2 == 1, batch.sizes)
            batch = replace(batch, words=np.where(odd[:, None], batch.retagged, batch.words))
        walks = Walks(system, batch)
        steps = [
            (walks.features(features, which)[sure], chosen[sure], labels[sure], which[sure])
            for which, chosen, labels, sure in walks.follow_oracle()
        ]
        if not any((chosen <= moves.RIGHT2).any() for _, chosen, _, _ in steps):
            raise WorkbenchError("There are no arcs between words to learn from.")
        states, chosen, labels, which = map(np.concatenate, zip(*steps, strict=True))
        weights, arcs = batch.weights[which], chosen <= moves.RIGHT2
        mover = Classifier.fit(name, states, chosen, weights, seed, progress.part(0, 0.6))
        labeller = Classifier.fit(
            name,
            _with_move(states, chosen)[arcs],
            labels[arcs],
            weights[arcs],
            seed,
            progress.part(0.6, 1),
        )
        return cls(system, features, mover, labeller)

    def parse(self, batch: Batch) -> Parse:
        walks = Walks(self.system, batch)
        confidence = np.full(len(batch.words), 0.8, np.float32)
        while len(which := walks.unfinished):
            states, costs = walks.features(self.features, which), walks.costs(which)
            probabilities = np.full(costs.shape, 1e-6)
            probabilities[:, : self.mover.width] += self.mover.scores(states)
            probabilities[costs > costs.min(axis=1, keepdims=True)] = 0
            chosen, labels = probabilities.argmax(axis=1), np.zeros(len(which), np.int64)
            if (arcs := chosen <= moves.RIGHT2).any():
                relations = self.labeller.scores(_with_move(states, chosen)[arcs])
                labels[arcs] = relations.argmax(axis=1)
                sure = probabilities.max(axis=1) / probabilities.sum(axis=1)
                confidence[walks.arcs(which, chosen)[1][arcs]] = sure[arcs] * relations.max(axis=1)
            walks.advance(which, chosen, labels)
        return Parse(walks.heads, walks.labels, confidence)

    def state(self) -> State:
        return {
            "features": self.features,
            "mover": self.mover.state(),
            "labeller": self.labeller.state(),
        }

    @classmethod
    def restore(cls, state: State, system: TransitionSystem, labels: int) -> Self:
        mover, labeller = Classifier.restore(state["mover"]), Classifier.restore(state["labeller"])
        columns = len(feature_lines(state["features"]))
        require(mover.width <= moves.MOVES and labeller.width <= labels)
        require((mover.columns, labeller.columns) == (columns, columns + 1))
        return cls(system, state["features"], mover, labeller)


def _with_move(states: Array, chosen: Array) -> Array:
    """The features `states` [state, feature], with the `chosen` move [state] as one more."""
    return np.column_stack([states, chosen + 1])
