"""Parsing with the network, and the three oracles that teach it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array, State, require, stored
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.transition import moves
from workbench.models.nn.layers import softmax
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import Parse, Parser, minibatches
from workbench.models.parsers.parsito.inputs import FEATURES, Vocabulary
from workbench.models.parsers.parsito.network import ARC_MOVES, FeedForward, Learner
from workbench.models.parsers.parsito.settings import NeuralSettings
from workbench.models.parsers.transition.completion import completed
from workbench.models.parsers.transition.lifting import lifted
from workbench.models.parsers.transition.systems import SYSTEMS, TransitionSystem
from workbench.models.parsers.transition.templates import plan_of
from workbench.models.parsers.transition.walks import Walks
from workbench.progress import Progress

STATES_PER_STEP = 128
#: The share of moves in which an oracle that allows it lets the parser have its own way.
EXPLORATION = 0.9
#: The share of sentences that the search-based oracle takes; the rest go by the static one.
SEARCHED = 1 / 8
#: A search looks only at states whose likeliest move is less sure than this.
DOUBT = 0.98
#: A search's cost grows with the square of the sentence's length.
LONGEST_SEARCHED = 80


class _OracleStates(NamedTuple):
    """Parser states with what the oracle says of them. The network learns from these."""

    #: The embedding of each input, as [state, input].
    rows: Array
    #: Which moves can be made, and which the oracle approves, both as Boolean [state, move].
    valid: Array
    good: Array
    #: The relation where a move makes a right arc, and otherwise UNKNOWN, as [state, arc move].
    labels: Array
    #: How much each state counts, as [state].
    weights: Array


@dataclass(frozen=True)
class NeuralParser(Parser):
    system: TransitionSystem
    vocabulary: Vocabulary
    network: FeedForward

    @classmethod
    def fit(cls, batch: Batch, settings: NeuralSettings, seed: int, progress: Progress) -> Self:
        system, rng = SYSTEMS[settings.engine_system], np.random.default_rng(seed)
        if not system.dynamic:
            batch = completed(batch, seed, progress)
        if system.projective:
            batch = lifted(batch)
        vocabulary, hiding = _learn_vocabulary(system, batch, progress)
        network = FeedForward.random(
            values=vocabulary.size,
            inputs=len(vocabulary.unknown),
            size=settings.embedding,
            units=settings.hidden,
            labels=len(batch.relations),
            rng=rng,
        )
        parser, learner = cls(system, vocabulary, network), Learner(network, rng)
        for epoch, words, order in minibatches(batch, settings.epochs, seed, progress):
            progress.check()
            minibatch = replace(batch, words=words).pick(order[batch.sizes[order] > 2])
            if not len(minibatch):
                continue
            # A search is only as good as the parser that finishes its parses.
            searching = settings.oracle == "search" and epoch >= settings.epochs // 4
            searched = rng.random(len(minibatch)) < (SEARCHED if searching else 0)
            searched &= minibatch.sizes <= LONGEST_SEARCHED
            exploring = np.where(searched | (system.dynamic and epoch > 0), EXPLORATION, 0)
            examples = parser._examples(Walks(system, minibatch), exploring, searched, rng)
            hidden = rng.random(examples.rows.shape) < hiding[examples.rows]
            examples = examples._replace(rows=np.where(hidden, vocabulary.unknown, examples.rows))
            shuffled = rng.permutation(len(examples.rows))
            for first in range(0, len(shuffled), STATES_PER_STEP):
                some = shuffled[first : first + STATES_PER_STEP]
                learner.learn(1 - epoch / settings.epochs, *(part[some] for part in examples))
        return cls(system, vocabulary, learner.averaged())

    def parse(self, batch: Batch) -> Parse:
        walks = Walks(self.system, batch)
        confidence = self._finish(walks)
        return Parse(walks.heads, walks.labels, confidence)

    def _look(self, walks: Walks, which: Array) -> tuple[Array, Array, Array]:
        """The states' embedding rows [state, input], and the results of `FeedForward.scores`."""
        rows = self.vocabulary.rows(walks.features(self.vocabulary.features, which))
        return rows, *self.network.scores(self.network.units(self.network.inputs(rows)))

    def _finish(self, walks: Walks) -> Array:
        """Parse greedily to the end, keeping to the given arcs. Return the confidences [row]."""
        confidence = np.full(len(walks.states), 0.9, np.float32)
        while len(which := walks.unfinished):
            _, move_scores, label_scores = self._look(walks, which)
            costs = walks.costs(which)
            probabilities = softmax(move_scores, costs == costs.min(axis=1, keepdims=True))
            chosen = probabilities.argmax(axis=1)
            relations = softmax(label_scores[np.arange(len(which)), chosen % ARC_MOVES])
            rows = walks.arcs(which, chosen)[1]
            confidence[rows] = probabilities.max(axis=1) * relations.max(axis=1)
            given = walks.gold[rows, moves.GOLD_LABEL]
            walks.advance(which, chosen, np.where(given >= 0, given, relations.argmax(axis=1)))
        return confidence

    def _examples(
        self, walks: Walks, exploring: Array, searched: Array, rng: np.random.Generator
    ) -> _OracleStates:
        """Walk through the trees, noting in each state what the oracle holds to be good.

        `exploring` [sentence] is the probability that the parser follows its own choice, and
        `searched` [sentence] says whether the search-based oracle takes over after a mistake.
        """
        batch, steps = walks.batch, []
        strayed = np.zeros(len(batch), bool)
        while len(which := walks.unfinished):
            rows, move_scores, label_scores = self._look(walks, which)
            costs, states = walks.costs(which), np.arange(len(which))
            valid, good = costs < moves.INVALID, costs == costs.min(axis=1, keepdims=True)
            probabilities = softmax(move_scores, valid)
            labels = np.stack([_right_label(walks, which, m) for m in range(ARC_MOVES)], axis=1)
            labels[~good[:, :ARC_MOVES]] = UNKNOWN
            guesses = label_scores.argmax(axis=2)
            # Once a searched sentence is off the right path, the static costs say nothing.
            good[strayed[which]] = valid[strayed[which]]
            if (doubtful := searched[which] & (probabilities.max(axis=1) < DOUBT)).any():
                ask = np.flatnonzero(doubtful & strayed[which])
                good[ask] = self._best_endings(walks, which[ask], valid[ask], guesses[ask])
            teaches = (good != valid).any(axis=1) | (labels >= 0).any(axis=1)
            step = _OracleStates(rows, valid, good, labels, batch.weights[which].astype(np.float32))
            steps.append([part[teaches] for part in step])
            own_way = rng.random(len(which)) < exploring[which]
            chosen = np.where(good | own_way[:, None] & valid, probabilities + 1, 0).argmax(axis=1)
            strayed[which] |= searched[which] & ~good[states, chosen]
            right, guess = (each[states, chosen % ARC_MOVES] for each in (labels, guesses))
            walks.advance(which, chosen, np.where(own_way | (right < 0), guess, right))
        return _OracleStates(*map(np.concatenate, zip(*steps, strict=True)))

    def _best_endings(self, walks: Walks, which: Array, valid: Array, labels: Array) -> Array:
        """Ask the search-based oracle after which moves greedy parsing gets most heads right.

        `valid` and the result are Boolean [state, move], and `labels` is [state, arc move].
        """
        if not len(which):
            return valid
        states, tried = np.nonzero(valid)
        trials = walks.pick(which[states])
        trials.gold[:] = moves.NOTHING, UNKNOWN, 0, 0, 0
        trials.advance(np.arange(len(tried)), tried, labels[states, tried % ARC_MOVES])
        self._finish(trials)
        right = np.full(valid.shape, -1)
        hits = trials.heads == trials.batch.heads
        right[states, tried] = np.add.reduceat(hits, trials.batch.starts[:-1])
        return right == right.max(axis=1, keepdims=True)

    def state(self) -> State:
        vocabulary = {"features": self.vocabulary.features, "keys": self.vocabulary.keys}
        return vocabulary | self.network.state()

    @classmethod
    def restore(cls, state: State, settings: NeuralSettings, relations: int) -> Self:
        inputs, keys = (
            len(plan_of(state["features"]).templates),
            stored(state, "keys", np.int64, None),
        )
        require(keys.size)
        vocabulary = Vocabulary(state["features"], keys)
        network = FeedForward.restore(state, vocabulary.size, inputs, relations)
        return cls(SYSTEMS[settings.engine_system], vocabulary, network)


def _right_label(walks: Walks, which: Array, move: int) -> Array:
    """For each state, the given relation if this move makes a given arc, or else UNKNOWN."""
    heads, rows = walks.arcs(which, np.full(len(which), move))
    return np.where(walks.batch.heads[rows] == heads, walks.batch.labels[rows], UNKNOWN)


def _learn_vocabulary(
    system: TransitionSystem, batch: Batch, progress: Progress
) -> tuple[Vocabulary, Array]:
    blank, seen = Vocabulary(FEATURES, np.zeros(0, np.int64)), []
    walks = Walks(system, batch)
    for which, *_ in walks.follow_oracle():
        progress.check()
        seen.append(blank.count(walks.features(FEATURES, which)))
    if not seen:
        raise WorkbenchError("There are no arcs between words to learn from.")
    return Vocabulary.learn(seen)
