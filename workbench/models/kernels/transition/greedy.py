"""Greedy transition parsing and labelling with the built-in linear learner.

The same pass parses and learns: a scorer that has `squares` is being trained. `state`, `gold` and
`costs` are described in `moves.py`. `allowed` [label] says which of a labeller's scores stand for a
label, since their number is rounded up.
"""

from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.linear import add_up, drop_some, masked_softmax, uniform, update
from workbench.models.kernels.transition.features import Plan, extract, to_places
from workbench.models.kernels.transition.moves import (
    ARC_STANDARD,
    DONE,
    FIELDS,
    GOLD_HEAD,
    GOLD_LABEL,
    INVALID,
    MOVES,
    RIGHT2,
    apply,
    arc_of,
    attach,
    begin,
    move_costs,
)


class ScorerArrays(NamedTuple):
    """A linear scorer of moves or of labels, in the form that the kernels read."""

    plan: Plan
    #: The hashed table, as float32 [place].
    weights: Array
    #: AdaGrad's sums, as float32 [place]. It is empty unless the scorer is learning.
    squares: Array
    #: A feature's place is the bits of its hash that this mask keeps.
    mask: int
    rate: float
    dropout: float


class Scratch(NamedTuple):
    """The working space that one call of a kernel uses for all its sentences."""

    #: The values of the atoms, followed by the words at the addresses.
    atoms: Array
    #: The places of the features that were scored last, from which learning goes on.
    places: Array
    #: The state of the random generator.
    rng: Array


#: This is more than the number of features, or of atoms and addresses, that a plan may have.
SCRATCH = 4096


@helper
def _score(
    state: Array,
    words: Array,
    head: int,
    word: int,
    scorer: ScorerArrays,
    scratch: Scratch,
    scores: Array,
) -> int:
    """Fill `scores` [class], leave the features' places in `scratch`, and return their number."""
    count = len(scorer.plan.templates)
    extract(state, words, scorer.plan, head, word, scratch.atoms, scratch.places)
    to_places(scratch.places, count, scorer.mask)
    if len(scorer.squares):
        count = drop_some(scratch.places, count, scorer.dropout, scratch.rng)
    add_up(scorer.weights, scratch.places, count, scores)
    return count


@helper
def _label(
    state: Array,
    words: Array,
    head: int,
    word: int,
    right: int,
    weight: float,
    scorer: ScorerArrays,
    allowed: Array,
    scratch: Scratch,
    probabilities: Array,
) -> int:
    """Choose an arc's label, and fill `probabilities` [label].

    If the `right` label is known it is chosen, and a scorer that is being trained learns from it.
    """
    count = _score(state, words, head, word, scorer, scratch, probabilities)
    best = masked_softmax(probabilities, allowed)
    if right == UNKNOWN:
        return best
    if len(scorer.squares) and allowed[right]:
        for label in range(len(probabilities)):
            gradient = (probabilities[label] - (label == right)) * weight
            update(
                scorer.weights, scorer.squares, scratch.places, count, label, gradient, scorer.rate
            )
    return right


@helper
def _choose_move(
    state: Array,
    words: Array,
    costs: Array,
    weight: float,
    explore: bool,
    scorer: ScorerArrays,
    scratch: Scratch,
    valid: Array,
    probabilities: Array,
) -> int:
    """Choose the likeliest of the cheapest moves or, with `explore`, the likeliest valid move.

    It fills `valid` and `probabilities`, both [move]. Learning raises the summed probability of the
    cheapest moves, so partial trees need nothing special.
    """
    lowest, options, free = INVALID, 0, 0
    for move in range(MOVES):
        valid[move] = costs[move] < INVALID
        probabilities[move] = valid[move]
        options += valid[move]
        free += costs[move] == 0
        lowest = min(lowest, costs[move])
    count = _score(state, words, 0, 0, scorer, scratch, probabilities) if options > 1 else 0
    best = masked_softmax(probabilities, valid)
    if free == options:
        return best  # No known arc tells the moves apart, so there is nothing to keep to or learn.
    good, chosen = 0.0, -1
    for move in range(MOVES):
        if costs[move] == lowest:
            good += probabilities[move]
            if chosen < 0 or probabilities[move] > probabilities[chosen]:
                chosen = move
    for move in range(MOVES):
        share = probabilities[move] / good if costs[move] == lowest else 0.0
        if len(scorer.squares):
            gradient = (probabilities[move] - share) * weight
            update(
                scorer.weights, scorer.squares, scratch.places, count, move, gradient, scorer.rate
            )
        probabilities[move] = share
    return best if explore else chosen


@helper
def _walk_sentence(
    sentence: tuple[Array, Array, Array],
    weight: float,
    exploration: float,
    moving: tuple[ScorerArrays, tuple[Array, Array, Array]],
    labelling: tuple[ScorerArrays, Array, Array],
    scratch: Scratch,
    out: tuple[Array, Array, Array],
) -> None:
    """Parse one sentence from its first state, and fill its rows of the arrays in `out`."""
    state, words, gold = sentence
    mover, (costs, valid, probabilities) = moving
    labeller, allowed, label_probabilities = labelling
    heads, labels, confidence = out
    while not state[0, DONE]:
        move_costs(state, gold, costs)
        explore = exploration > 0 and uniform(scratch.rng) < exploration
        move = _choose_move(
            state, words, costs, weight, explore, mover, scratch, valid, probabilities
        )
        label = 0
        if move <= RIGHT2:
            head, word = arc_of(state, move)
            right = gold[word, GOLD_LABEL] if gold[word, GOLD_HEAD] == head else UNKNOWN
            label = _label(
                state,
                words,
                head,
                word,
                right,
                weight,
                labeller,
                allowed,
                scratch,
                label_probabilities,
            )
            heads[word], labels[word] = head, label
            confidence[word, 0] = probabilities[move]
            confidence[word, 1] = label_probabilities[label]
        apply(state, words, move, label)


@kernel
def walk(
    system: int,
    all_words: Array,
    starts: Array,
    all_gold: Array,
    order: Array,
    tree_weights: Array,
    mover: ScorerArrays,
    labeller: ScorerArrays,
    allowed: Array,
    exploration: float,
    rng: Array,
    heads: Array,
    labels: Array,
    confidence: Array,
) -> None:
    """Parse the sentences in `order`, keeping to the arcs that `all_gold` [row, field] knows.

    - `tree_weights` [sentence] says how much each sentence counts in learning.
    - `exploration` is the share of moves in which the parser follows its own choice, right or
      wrong, so that it learns to go on after a mistake (Goldberg and Nivre 2012).
    - `heads` and `labels` [row] receive the trees.
    - `confidence` [row, 2] receives the probability of each word's move and that of its label.
    """
    scratch = Scratch(np.zeros(SCRATCH, np.int64), np.zeros(SCRATCH, np.int64), rng)
    choice = np.zeros(MOVES, np.int64), np.zeros(MOVES, np.bool_), np.zeros(MOVES, np.float32)
    labelling = labeller, allowed, np.zeros(len(allowed), np.float32)
    for sentence in order:
        rows = slice(starts[sentence], starts[sentence + 1])
        state = np.empty((rows.stop - rows.start, FIELDS), np.int32)
        begin(state, system)
        _walk_sentence(
            (state, all_words[rows], all_gold[rows]),
            tree_weights[sentence],
            exploration,
            (mover, choice),
            labelling,
            scratch,
            (heads[rows], labels[rows], confidence[rows]),
        )


@kernel
def label_trees(
    all_words: Array,
    starts: Array,
    all_heads: Array,
    given: Array,
    order: Array,
    tree_weights: Array,
    labeller: ScorerArrays,
    allowed: Array,
    rng: Array,
    probabilities: Array,
    scores_given: bool,
) -> None:
    """Label finished trees from the leaves up, near dependents first. Roots get no label.

    - `all_heads` [row] holds the trees, and `given` [row] the labels that are known.
    - `probabilities` [row, label] receives the result. Training, which does not need the result,
      passes a single row, and that row is used for every word.
    - `scores_given` says whether the arcs whose labels are known are scored too, as learning needs.
    """
    scratch = Scratch(np.zeros(SCRATCH, np.int64), np.zeros(SCRATCH, np.int64), rng)
    for sentence in order:
        first, end = starts[sentence], starts[sentence + 1]
        words, heads, size = all_words[first:end], all_heads[first:end], end - first
        state, queue = np.empty((size, FIELDS), np.int32), np.empty(size, np.int64)
        begin(state, ARC_STANDARD)
        # The queue lists each head before its dependents, and those from the outside in.
        # Labelling then reads it backwards.
        filled = 0
        for word in range(1, size):
            if heads[word] <= 0:
                queue[filled] = word
                filled += 1
        for done in range(size - 1):
            head = queue[done]
            for word in range(1, size):
                outside_in = word if word < head else size + head - word
                if word != head and heads[outside_in] == head:
                    queue[filled] = outside_in
                    filled += 1
        for place in range(size - 2, -1, -1):
            word = queue[place]
            head, label = heads[word], np.int64(given[first + word])
            if head > 0:
                if scores_given or label == UNKNOWN:
                    label = _label(
                        state,
                        words,
                        head,
                        word,
                        label,
                        tree_weights[sentence],
                        labeller,
                        allowed,
                        scratch,
                        probabilities[(first + word) % len(probabilities)],
                    )
                attach(state, words, head, word, label)
