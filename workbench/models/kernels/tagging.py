"""The tagger's loops: feature look-up, a linear-chain CRF, and the choice of morphology and lemma.

A word's features are a row of indexes into the weights, where ABSENT is no feature.
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.nn.layers import softmax_in_place
from workbench.models.nn.optimisers import adagrad, adagrad_rows, descend, squared_norm

ABSENT = -1
#: An attribute's value beyond the ends of the sentence.
OUTSIDE = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 128
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_FLOOR = np.exp(-25.0)
# A word whose error is below this teaches too little to be worth an update.
_LEARNT = np.float32(0.01)


@helper
def _slot(slots: Array, keys: Array, key: np.uint64) -> int:
    """Where `key` is, or would be, in an open-addressing table."""
    mask = len(slots) - 1
    slot = np.int64((key * _MIX) >> _HALF) & mask
    while slots[slot] != ABSENT and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def number_keys(wanted: Array, slots: Array, keys: Array, rows: Array) -> int:
    """Give each distinct non-zero key the next row; return how many there are."""
    count = 0
    for place in range(len(wanted)):
        rows[place] = ABSENT
        if wanted[place]:
            slot = _slot(slots, keys, wanted[place])
            if slots[slot] == ABSENT:
                slots[slot] = count
                keys[count] = wanted[place]
                count += 1
            rows[place] = slots[slot]
    return count


@kernel
def find_keys(wanted: Array, slots: Array, keys: Array, rows: Array) -> None:
    for place in range(len(wanted)):
        rows[place] = slots[_slot(slots, keys, wanted[place])] if wanted[place] else ABSENT


@kernel
def combine(values: Array, templates: Array, seeds: Array, keys: Array) -> None:
    """Hash each template's attributes. A value of 0 leaves the feature out."""
    block = np.empty(_BLOCK, np.uint64)
    present = np.empty(_BLOCK, np.uint64)
    for first in range(0, len(keys), _BLOCK):
        size = min(_BLOCK, len(keys) - first)
        for template in range(len(templates)):
            for row in range(size):
                block[row], present[row] = seeds[template] * _MIX, 1
            for attribute in templates[template]:
                if attribute == ABSENT:
                    break
                own = values[attribute, first : first + size]
                for row in range(size):
                    block[row] = (block[row] ^ (block[row] >> _HALF) ^ own[row]) * _MIX
                    present[row] &= np.uint64(own[row] != 0)
            for row in range(size):
                keys[first + row, template] = block[row] * present[row]


@helper
def _count(counts: Array, entries: Array, tags: Array, first: int, end: int, step: int) -> None:
    for word in range(first, end):
        if tags[word] != ABSENT:
            for column in range(entries.shape[1]):
                if entries[word, column] != ABSENT:
                    counts[entries[word, column], tags[word]] += step


@kernel
def recall(
    counts: Array, queries: Array, starts: Array, entries: Array, tags: Array, out: Array
) -> None:
    """For each query: its commonest tag, that tag with how sure it is, and its set of tags.

    Each sentence's own `entries`, if any are given, are taken out of the counts while it is
    looked up, so that training meets unknown words as often as tagging will.
    """
    width = queries.shape[1]
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        if len(entries):
            _count(counts, entries, tags, first, end, -1)
        for word in range(first, end):
            for query in range(width):
                row = queries[word, query]
                total, most, best, seen = 0, 0, 0, 0
                if row != ABSENT:
                    for tag in range(counts.shape[1]):
                        total += counts[row, tag]
                        if counts[row, tag] > most:
                            most, best = counts[row, tag], tag + 1
                    for tag in range(counts.shape[1]):
                        if counts[row, tag] * 8 > most:
                            seen = seen * 131 + tag + 1
                # In a near tie, the winner would only betray the tag that was taken out.
                if total > 4 and most * 10 < total * 6:
                    best = seen + counts.shape[1]
                sure = (total > 1) + (total > 4) if most * 10 >= total * 8 else 3
                out[word, query] = best + 1
                out[word, width + query] = best * 4 + sure + 1
                out[word, 2 * width + query] = seen + 1
        if len(entries):
            _count(counts, entries, tags, first, end, 1)


@helper
def _dropout(rows: Array, rate: float, random: Array, kept: Array) -> int:
    """Copy a word's features to `kept`, less a random share, and return how many are left."""
    count, state, limit = 0, random[0], np.uint64(rate * 2.0**32)
    for row in rows:
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        kept[count] = row
        count += (row != ABSENT) & (state >> _HALF >= limit)
    random[0] = state
    return count


@helper
def _softmax(scores: Array) -> int:
    return softmax_in_place(scores, 25.0, _FLOOR)


@helper
def _marginals(
    odds: Array,
    given: Array,
    steps: Array,
    forward: Array,
    backward: Array,
    pairs: Array,
    sign: float,
) -> None:
    """Forward-backward over the paths through `given`; leaves the marginals in `forward`.

    Adds `sign` times the expected tag pairs, still to be multiplied by `steps`, to `pairs`.
    """
    size, length = len(steps), len(given)
    for word in range(length):
        for tag in range(size):
            forward[word, tag] = 0 if word else 1
        for before in range(size if word else 0):
            mass = forward[word - 1, before]
            if mass > 1e-6:
                for tag in range(size):
                    forward[word, tag] += mass * steps[before, tag]
        total = np.float32(0)
        for tag in range(size):
            allowed = given[word] == ABSENT or given[word] == tag
            backward[word, tag] = odds[word, tag] if allowed else 0
            forward[word, tag] *= backward[word, tag]
            total += forward[word, tag]
        for tag in range(size):
            forward[word, tag] /= total
            backward[word, tag] /= total
    for word in range(length - 2, -1, -1):
        for before in range(size):
            mass, onward = forward[word, before], np.float32(0)
            if mass > 1e-6:
                for tag in range(size):
                    onward += steps[before, tag] * backward[word + 1, tag]
                if sign:
                    share = np.float32(sign) * mass
                    for tag in range(size):
                        pairs[before, tag] += share * backward[word + 1, tag]
            forward[word, before] *= onward
            backward[word, before] *= onward


@kernel
def learn_tags(
    rows: Array,
    starts: Array,
    tags: Array,
    evidence: Array,
    order: Array,
    importance: Array,
    weights: Array,
    squares: Array,
    transitions: Array,
    rate: float,
    dropout: float,
    random: Array,
) -> None:
    """One pass of AdaGrad on the marginal likelihood of the given tags (Lafferty et al. 2001).

    The weights add to the scores in `evidence`, if that has any rows.
    """
    size, longest = len(transitions), 0
    for sentence in order:
        longest = max(longest, starts[sentence + 1] - starts[sentence])
    kept, counts = np.empty((longest, rows.shape[1]), np.int32), np.empty(longest, np.int64)
    free = np.full(longest, ABSENT, np.int32)
    work = np.empty((4, longest, weights.shape[1]), np.float32)
    odds, wanted, expected, backward = work[0], work[1], work[2], work[3]
    steps, pairs = np.empty_like(transitions), np.empty_like(transitions)
    gradient = np.zeros(weights.shape[1], np.float32)
    scale = np.float32(1 / (1 - dropout))
    for sentence in order:
        first, end = starts[sentence], starts[sentence + 1]
        for word in range(end - first):
            counts[word] = _dropout(rows[first + word], dropout, random, kept[word])
            scores = odds[word]
            for tag in range(len(scores)):
                scores[tag] = evidence[first + word, tag] if len(evidence) else 0
            for row in kept[word, : counts[word]]:
                for tag in range(len(scores)):
                    scores[tag] += scale * weights[row, tag]
            _softmax(scores)
        for before in range(size):
            for tag in range(size):
                steps[before, tag] = np.exp(transitions[before, tag])
                pairs[before, tag] = 0
        _marginals(odds, tags[first:end], steps, wanted, backward, pairs, 1.0)
        _marginals(odds, free[: end - first], steps, expected, backward, pairs, -1.0)
        for before in range(size):
            for tag in range(size):
                change = importance[sentence] * pairs[before, tag] * steps[before, tag]
                moved = transitions[before, tag] + 0.2 * rate * change
                transitions[before, tag] = min(max(moved, -8), 8)
        for word in range(end - first):
            for tag in range(size):
                gradient[tag] = importance[sentence] * (expected[word, tag] - wanted[word, tag])
            if squared_norm(gradient) >= _LEARNT * _LEARNT:
                adagrad_rows(weights, squares, kept[word, : counts[word]], gradient, rate)


@kernel
def tag_marginals(
    rows: Array, starts: Array, given: Array, weights: Array, transitions: Array, scores: Array
) -> None:
    """Turn `scores`, which hold any outside evidence, into each tag's probability."""
    steps = np.exp(transitions)
    odds, backward = np.empty_like(scores), np.empty_like(scores)
    for word in range(len(rows)):
        for tag in range(scores.shape[1]):
            odds[word, tag] = scores[word, tag]
        for column in range(rows.shape[1]):
            row = rows[word, column]
            if row != ABSENT:
                for tag in range(scores.shape[1]):
                    odds[word, tag] += weights[row, tag]
        _softmax(odds[word])
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        _marginals(
            odds[first:end], given[first:end], steps, scores[first:end], backward, steps, 0.0
        )


@helper
def _score_analyses(
    offsets: Array,
    weights: Array,
    shared_rows: Array,
    shared_weights: Array,
    parts: Array,
    columns: Array,
    scale: float,
    sums: Array,
    shared_sums: Array,
    scores: Array,
) -> None:
    """Add to each analysis's score the sum of its parts, so rare ones borrow from common ones.

    `columns` gives the place of each of the tag's parts among the weights that all tags share.
    """
    width = len(columns)
    for column in range(len(shared_sums)):
        shared_sums[column] = 0
    for shared in shared_rows:
        if shared != ABSENT:
            for column in range(len(shared_sums)):
                shared_sums[column] += shared_weights[shared, column]
    for part in range(width):
        sums[part] = 0 if columns[part] == ABSENT else shared_sums[columns[part]]
    for offset in offsets:
        if offset != ABSENT:
            row = weights[offset : offset + width]
            for part in range(len(row)):
                sums[part] += row[part]
    for analysis in range(len(parts)):
        total = np.float32(0)
        for column in range(parts.shape[1]):
            if parts[analysis, column] == ABSENT:
                break
            total += sums[parts[analysis, column]]
        scores[analysis] += scale * total


@kernel
def learn_analyses(
    offsets: Array,
    shared_rows: Array,
    tags: Array,
    gold: Array,
    prior: Array,
    starts: Array,
    order: Array,
    importance: Array,
    bounds: Array,
    parts: Array,
    widths: Array,
    columns: Array,
    weights: Array,
    shared_weights: Array,
    shared_squares: Array,
    rate: float,
    shared_rate: float,
    dropout: float,
    random: Array,
) -> None:
    """One pass of AdaGrad on a softmax over the analyses of each word's tag.

    A feature's weights start at its offset; the place after them holds its AdaGrad sum. The
    scores of a word's analyses add to those in `prior`, from its place in `starts` on.
    """
    kept, shared_kept = (
        np.empty(offsets.shape[1], np.int32),
        np.empty(shared_rows.shape[1], np.int32),
    )
    sums = np.empty(columns.shape[1], np.float32)
    shared_sums = np.empty(shared_weights.shape[1], np.float32)
    scores = np.empty(len(parts), np.float32)
    for word in order:
        tag = tags[word]
        first, end, width = bounds[tag], bounds[tag + 1], widths[tag]
        active = kept[: _dropout(offsets[word], dropout, random, kept)]
        shared = shared_kept[: _dropout(shared_rows[word], dropout, random, shared_kept)]
        for analysis in range(end - first):
            scores[analysis] = prior[starts[word] + analysis]
        _score_analyses(
            active,
            weights,
            shared,
            shared_weights,
            parts[first:end],
            columns[tag, :width],
            1 / (1 - dropout),
            sums,
            shared_sums,
            scores,
        )
        _softmax(scores[: end - first])
        scores[gold[word] - first] -= 1
        if -scores[gold[word] - first] < _LEARNT:
            continue
        for part in range(width):
            sums[part] = 0
        for analysis in range(first, end):
            for column in range(parts.shape[1]):
                if parts[analysis, column] == ABSENT:
                    break
                sums[parts[analysis, column]] += importance[word] * scores[analysis - first]
        square = squared_norm(sums[:width])
        for offset in active:
            descend(weights[offset:], sums[:width], adagrad(weights, offset + width, square, rate))
        for column in range(len(shared_sums)):
            shared_sums[column] = 0
        for part in range(width):
            if columns[tag, part] != ABSENT:
                shared_sums[columns[tag, part]] = sums[part]
        adagrad_rows(shared_weights, shared_squares, shared, shared_sums, shared_rate)


@kernel
def score_analyses(
    offsets: Array,
    shared_rows: Array,
    tags: Array,
    bounds: Array,
    parts: Array,
    widths: Array,
    columns: Array,
    weights: Array,
    shared_weights: Array,
    starts: Array,
    totals: Array,
) -> None:
    """Add the scores of each row's analyses to `totals`, from its place in `starts` on."""
    sums = np.empty(columns.shape[1], np.float32)
    shared_sums = np.empty(shared_weights.shape[1], np.float32)
    for row in range(len(tags)):
        tag = tags[row]
        _score_analyses(
            offsets[row],
            weights,
            shared_rows[row],
            shared_weights,
            parts[bounds[tag] : bounds[tag + 1]],
            columns[tag, : widths[tag]],
            1.0,
            sums,
            shared_sums,
            totals[starts[row] :],
        )


@kernel
def choose_analyses(
    scores: Array,
    starts: Array,
    firsts: Array,
    constraints: Array,
    penalties: Array,
    values: Array,
    best: Array,
    shares: Array,
) -> None:
    """Turn each row's `scores`, less its row of `penalties`, into probabilities.

    Fills in its best analysis, and the probability of each of that analysis's `values`.
    """
    for row in range(len(firsts)):
        own, first = scores[starts[row] : starts[row + 1]], firsts[row]
        for analysis in range(len(own)):
            own[analysis] -= penalties[constraints[row], first + analysis]
        best[row] = first + _softmax(own)
        for column in range(values.shape[1]):
            shares[row, column] = 0
            for analysis in range(len(own)):
                if values[first + analysis, column] == values[best[row], column]:
                    shares[row, column] += own[analysis]


@helper
def _rank(
    rows: Array, columns: Array, weights: Array, scale: float, prior: Array, out: Array
) -> None:
    for candidate in range(len(rows)):
        total = np.float32(0)
        for column in columns:
            if rows[candidate, column] != ABSENT:
                total += weights[rows[candidate, column]]
        out[candidate] = prior[candidate] + scale * total
    _softmax(out)


@kernel
def learn_ranking(
    rows: Array,
    starts: Array,
    prior: Array,
    right: Array,
    order: Array,
    weights: Array,
    squares: Array,
    rate: float,
    dropout: float,
    random: Array,
) -> None:
    """One pass of AdaGrad on the probability that a group's chosen candidate is a right one."""
    shares, gradient = np.empty(len(rows), np.float32), np.empty(len(weights), np.float32)
    columns, kept = np.empty(rows.shape[1], np.int32), np.empty(rows.shape[1], np.int32)
    for column in range(len(columns)):
        columns[column] = column
    for row in range(len(gradient)):
        gradient[row] = 0
    for group in order:
        first, end = starts[group], starts[group + 1]
        # A template is dropped for all candidates alike, or its absence would tell them apart.
        active = kept[: _dropout(columns, dropout, random, kept)]
        _rank(
            rows[first:end], active, weights, 1 / (1 - dropout), prior[first:end], shares[first:end]
        )
        mass = np.float32(0)
        for candidate in range(first, end):
            mass += shares[candidate] * right[candidate]
        if not 0 < mass < 1 - _LEARNT:
            continue
        for candidate in range(first, end):
            error = shares[candidate] * (1 - right[candidate] / mass)
            for column in active:
                if rows[candidate, column] != ABSENT:
                    gradient[rows[candidate, column]] += error
        for candidate in range(first, end):
            for row in rows[candidate]:
                if row != ABSENT and gradient[row]:
                    step = adagrad(squares, row, gradient[row] * gradient[row], rate)
                    weights[row] -= step * gradient[row]
                    gradient[row] = 0


@kernel
def rank(rows: Array, starts: Array, weights: Array, prior: Array, out: Array) -> None:
    """Each candidate's probability within its group."""
    columns = np.empty(rows.shape[1], np.int32)
    for column in range(len(columns)):
        columns[column] = column
    for group in range(len(starts) - 1):
        first, end = starts[group], starts[group + 1]
        _rank(rows[first:end], columns, weights, 1.0, prior[first:end], out[first:end])
