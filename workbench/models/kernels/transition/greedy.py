"""Greedy transition parsing and labelling with the built-in linear learner.

The same pass parses and learns: a scorer that has `squares` is being trained.
"""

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
from workbench.models.kernels.uncounted import uncounted

#: Feature plan, weights, AdaGrad's sums (empty when not learning), mask, rate and dropout.
ScorerArrays = tuple[Plan, Array, Array, int, float, float]
#: Scratch space for atoms and for features, and the random generator.
Scratch = tuple[Array, Array, Array]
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
    """Fill `scores`, leave the features' places in the scratch, and return their number."""
    plan, weights, squares, mask, _, dropout = scorer
    atoms, places, rng = scratch
    count = len(plan[2])
    extract(state, words, plan, head, word, atoms, places)
    to_places(places, count, mask)
    if len(squares):
        count = drop_some(places, count, dropout, rng)
    add_up(weights, places, count, scores)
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
    """The arc's label: `right` where that is known, and then it is learnt from."""
    count = _score(state, words, head, word, scorer, scratch, probabilities)
    best = masked_softmax(probabilities, allowed)
    if right == UNKNOWN:
        return best
    _, weights, squares, _, rate, _ = scorer
    if len(squares) and allowed[right]:
        for label in range(len(probabilities)):
            gradient = (probabilities[label] - (label == right)) * weight
            update(weights, squares, scratch[1], count, label, gradient, rate)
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
    """The likeliest of the cheapest moves; an explorer takes the likeliest of all.

    Learning raises the cheapest moves' joint probability, so partial trees need nothing special.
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
    _, weights, squares, _, rate, _ = scorer
    for move in range(MOVES):
        share = probabilities[move] / good if costs[move] == lowest else 0.0
        if len(squares):
            update(
                weights,
                squares,
                scratch[1],
                count,
                move,
                (probabilities[move] - share) * weight,
                rate,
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
    space: Scratch,
    out: tuple[Array, Array, Array],
) -> None:
    state, words, gold = uncounted(sentence)
    mover, (costs, valid, probabilities) = uncounted(moving)
    labeller, allowed, label_probabilities = uncounted(labelling)
    scratch, (heads, labels, confidence) = uncounted(space), uncounted(out)
    while not state[0, DONE]:
        move_costs(state, gold, costs)
        explore = exploration > 0 and uniform(scratch[2]) < exploration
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
    """Parse the sentences in `order`, keeping to what `all_gold` knows unless exploring.

    `confidence` takes the probability of each word's move and that of its label.
    """
    scratch = (np.zeros(SCRATCH, np.int64), np.zeros(SCRATCH, np.int64), rng)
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
    """Label finished trees from the leaves up, near dependents first; skip the roots."""
    scratch = (np.zeros(SCRATCH, np.int64), np.zeros(SCRATCH, np.int64), rng)
    all_words, labeller, allowed = uncounted((all_words, labeller, allowed))
    for sentence in order:
        first, end = starts[sentence], starts[sentence + 1]
        words, heads, size = all_words[first:end], all_heads[first:end], end - first
        state, queue = np.empty((size, FIELDS), np.int32), np.empty(size, np.int64)
        begin(state, ARC_STANDARD)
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
