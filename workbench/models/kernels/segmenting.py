"""The tokenizer's loops: logistic regression on gaps, and a semi-Markov CRF on spans of letters.

A lattice's nodes are the gaps where a word may end, and its edges are spans, sorted by their end.
Features are rows of indexes into the weights, where a negative one is no feature.

The CRF is that of Sarawagi and Cohen (2004). Training uses AdaGrad (Duchi, Hazan and Singer, 2011)
and drops features at random. The arrays have the same names in all the kernels:

    rows         [gap or span, template]  the number of each feature
    priors       [gap or span]            a score that is added to the learnt one
    spans        [span, 2]                the first node and the end node
    starts       [post + 1]               each post's first span, and then the number of spans
    weights      [feature] for gaps       for spans [feature, label + 1], the last for all labels
    squares      [feature]                AdaGrad's sums of squared gradients
    transitions  [label, label]           the score of each label after each other
    order        [gap or post]            the examples to learn, in turn
    random       [1]                      the state of the random generator
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.nn.optimisers import adagrad, adagrad_rows, squared_norm

# An error below this teaches too little to be worth an update.
_LEARNT = 0.004


@helper
def _dropped(random: Array, dropout: float) -> bool:
    """Whether to drop a feature, by the next number of a linear congruential generator."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (random[0] >> np.uint64(40)) < dropout * 2.0**24


@kernel
def learn_gaps(
    rows: Array,
    priors: Array,
    cuts: Array,
    order: Array,
    weights: Array,
    squares: Array,
    rate: float,
    dropout: float,
    random: Array,
) -> None:
    """One pass of AdaGrad on the log loss. `cuts` [gap] says which gaps the trees cut."""
    kept = np.empty(rows.shape[1], np.int32)
    for gap in order:
        count, score = 0, 0.0
        for column in range(rows.shape[1]):
            if not _dropped(random, dropout) and rows[gap, column] >= 0:
                kept[count] = rows[gap, column]
                count += 1
        for place in range(count):
            score += weights[kept[place]]
        error = cuts[gap] - 1 / (1 + np.exp(-priors[gap] - score / (1 - dropout)))
        if abs(error) > _LEARNT / 8:
            for place in range(count):
                weights[kept[place]] += error * adagrad(squares, kept[place], error * error, rate)


@kernel
def list_spans(nodes: Array, certain: Array, wholes: Array, reach: int) -> Array:
    """[span, 2] The first and end nodes of each span that crosses no certain cut.

    `nodes` [node] holds each node's row, and `certain` [node] whether it must be cut. A span covers
    at most `reach` nodes, unless it begins at a row that `wholes` [node, any] gives for its end.
    """
    spans = np.empty((len(nodes) * (reach + wholes.shape[1]), 2), np.int64)
    count = 0
    for end in range(1, len(nodes)):
        furthest = nodes[end]
        for column in range(wholes.shape[1]):
            furthest = min(furthest, wholes[end, column])
        for first in range(end - 1, -1, -1):
            wanted = end - first <= reach
            if not wanted and nodes[first] < furthest:
                break
            for column in range(wholes.shape[1]):
                wanted |= nodes[first] == wholes[end, column]
            if wanted:
                spans[count, 0], spans[count, 1] = first, end
                count += 1
            if certain[first]:
                break
    return spans[:count]


@helper
def _score(rows: Array, weights: Array, scale: float, scores: Array) -> None:
    """Sum the weights of one span's features into `scores` [label + 1]."""
    for label in range(len(scores)):
        scores[label] = 0
    for row in rows:
        if row >= 0:
            for label in range(len(scores)):
                scores[label] += weights[row, label]
    for label in range(len(scores) - 1):
        scores[label] = scale * (scores[label] + scores[-1])


@helper
def _marginals(
    spans: Array,
    priors: Array,
    scores: Array,
    steps: Array,
    work: Array,
    scales: Array,
    pairs: Array,
) -> None:
    """Turn one post's `scores` [span, label + 1] into marginals, in place.

    `steps` [label, label] holds the exponentials of the transitions, and the expected count of
    each transition is added to `pairs` [label, label]. `work` [4, node, label] and `scales` [node]
    are scratch space. The backward pass is the forward pass differentiated (Eisner, 2016), so it
    needs no scaling.
    """
    size, origin = len(steps), spans[0, 0]
    # For each node and label, `ending` is the share of the paths that end there with that label,
    # and `entering` the weight of going on with it. The other two are their backward counterparts.
    ending, entering, posterior, leaving = work[0], work[1], work[2], work[3]
    last = spans[-1, 1] - origin
    scales[0] = 0
    for label in range(size):
        entering[0, label] = 1
    edge = 0
    for node in range(1, last + 1):
        begin, top = edge, -1e30
        while edge < len(spans) and spans[edge, 1] - origin == node:
            best = scores[edge, 0]
            for label in range(size):
                best = max(best, scores[edge, label])
            top = max(top, best + priors[edge] + scales[spans[edge, 0] - origin])
            edge += 1
        for label in range(size):
            ending[node, label], entering[node, label], leaving[node, label] = 1e-20, 0, 0
        for span in range(begin, edge):
            first = spans[span, 0] - origin
            shift = np.float32(priors[span] + scales[first] - top)
            for label in range(size):
                score = scores[span, label] + shift
                scores[span, label] = np.exp(score) * entering[first, label] if score > -18 else 0
                ending[node, label] += scores[span, label]
        total = np.float32(0)
        for label in range(size):
            total += ending[node, label]
        scales[node] = top + np.log(total)
        for span in range(begin, edge):
            for label in range(size):
                scores[span, label] /= ending[node, label]
        for before in range(size):
            ending[node, before] /= total
            mass = ending[node, before]
            if mass > 1e-7:
                for label in range(size):
                    entering[node, label] += mass * steps[before, label]
    for node in range(last, 0, -1):
        for label in range(size):
            leaving[node, label] /= entering[node, label]
        for before in range(size):
            mass, onward = ending[node, before], np.float32(node == last)
            if mass > 1e-7:
                for label in range(size):
                    share = steps[before, label] * leaving[node, label]
                    onward += share
                    pairs[before, label] += mass * share
            posterior[node, before] = mass * onward if mass * onward > 1e-9 else 0
        while edge and spans[edge - 1, 1] - origin == node:
            edge -= 1
            for label in range(size):
                scores[edge, label] *= posterior[node, label]
                leaving[spans[edge, 0] - origin, label] += scores[edge, label]


@kernel
def learn_spans(
    rows: Array,
    spans: Array,
    starts: Array,
    priors: Array,
    gold: Array,
    order: Array,
    weights: Array,
    squares: Array,
    transitions: Array,
    rate: float,
    dropout: float,
    random: Array,
) -> None:
    """One pass of AdaGrad on a semi-Markov CRF.

    `gold` [span] has the label of each span of the right path, and is negative for the other spans.
    """
    size, most = len(transitions), 0
    for post in order:
        most = max(most, starts[post + 1] - starts[post])
    kept = np.empty((most, rows.shape[1]), np.int32)
    scores = np.empty((most, size + 1), np.float32)
    work, scales = np.zeros((4, most + 1, size), np.float32), np.empty(most + 1)
    steps, pairs = np.empty_like(transitions), np.empty_like(transitions)
    for post in order:
        first, end = starts[post], starts[post + 1]
        for span in range(end - first):
            for column in range(rows.shape[1]):
                kept[span, column] = -1 if _dropped(random, dropout) else rows[first + span, column]
            _score(kept[span], weights, 1 / (1 - dropout), scores[span])
        for before in range(size):
            for label in range(size):
                steps[before, label], pairs[before, label] = np.exp(transitions[before, label]), 0
        _marginals(spans[first:end], priors[first:end], scores, steps, work, scales, pairs)
        before = -1
        for span in range(end - first):
            gradient, label = scores[span], gold[first + span]
            if label >= 0:
                gradient[label] -= 1
                if before >= 0:
                    pairs[before, label] -= 1
                before = label
            gradient[size] = 0
            for label in range(size):
                gradient[size] += gradient[label]
            if squared_norm(gradient) > _LEARNT * _LEARNT:
                adagrad_rows(weights, squares, kept[span], gradient, rate)
        for before in range(size):
            for label in range(size):
                moved = transitions[before, label] - 0.2 * rate * pairs[before, label]
                transitions[before, label] = min(max(moved, -8), 8)


@kernel
def span_marginals(
    rows: Array, spans: Array, starts: Array, priors: Array, weights: Array, transitions: Array
) -> Array:
    """[span, label] The probability of each span with each label."""
    size, most = len(transitions), 0
    for post in range(len(starts) - 1):
        most = max(most, starts[post + 1] - starts[post])
    scores = np.empty((len(spans), size + 1), np.float32)
    work, scales = np.zeros((4, most + 1, size), np.float32), np.empty(most + 1)
    steps, pairs = np.exp(transitions), np.zeros_like(transitions)
    for post in range(len(starts) - 1):
        first, end = starts[post], starts[post + 1]
        for span in range(first, end):
            _score(rows[span], weights, 1.0, scores[span])
        _marginals(
            spans[first:end], priors[first:end], scores[first:end], steps, work, scales, pairs
        )
    return scores[:, :size]


@kernel
def best_path(spans: Array, gains: Array) -> Array:
    """The numbers of the spans on the path with the greatest sum of `gains` [span]."""
    totals = np.full(spans[-1, 1] + 1, -np.inf)
    arriving = np.zeros(len(totals), np.int64)
    totals[0] = 0
    for span in range(len(spans)):
        total = totals[spans[span, 0]] + gains[span]
        if total > totals[spans[span, 1]]:
            totals[spans[span, 1]], arriving[spans[span, 1]] = total, span
    path, count, node = np.empty(len(totals), np.int64), len(totals), len(totals) - 1
    while node:
        count -= 1
        path[count] = arriving[node]
        node = spans[path[count], 0]
    return path[count:]
