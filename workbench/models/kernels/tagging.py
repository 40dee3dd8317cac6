"""The tagger's loops: feature look-up, a linear-chain CRF, and the choice of morphology.

A word's features are a row of indexes into the weights, where ABSENT is no feature.
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.nn.layers import softmax_in_place
from workbench.models.nn.optimisers import adagrad, adagrad_rows, descend, squared_norm

ABSENT = -1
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
def combine(attributes: Array, starts: Array, templates: Array, seeds: Array, keys: Array) -> None:
    """Hash each template's (attribute, offset) pairs. A value of 0 leaves the feature out."""
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        for word in range(first, end):
            for template in range(len(templates)):
                key = seeds[template] * _MIX
                for part in range(templates.shape[1]):
                    attribute = templates[template, part, 0]
                    if attribute == ABSENT:
                        break
                    other = word + templates[template, part, 1]
                    value = attributes[other, attribute] if first <= other < end else _MIX
                    if not value:
                        key = np.uint64(0)
                        break
                    key = (key ^ (key >> _HALF) ^ value) * _MIX
                keys[word, template] = key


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
    odds: Array, given: Array, steps: Array, forward: Array, backward: Array, pairs: Array,
    sign: float,
) -> None:  # fmt: skip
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
    rows: Array, starts: Array, tags: Array, order: Array, importance: Array, weights: Array,
    squares: Array, transitions: Array, rate: float, dropout: float, random: Array,
) -> None:  # fmt: skip
    """One pass of AdaGrad on the marginal likelihood of the given tags (Lafferty et al. 2001)."""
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
                scores[tag] = 0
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
    offsets: Array, weights: Array, parts: Array, width: int, scale: float, sums: Array,
    scores: Array,
) -> None:  # fmt: skip
    """An analysis scores the sum of its parts, so rare ones borrow from common ones."""
    for part in range(width):
        sums[part] = 0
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
        scores[analysis] = scale * total


@kernel
def learn_analyses(
    offsets: Array, tags: Array, gold: Array, order: Array, importance: Array, bounds: Array,
    parts: Array, widths: Array, weights: Array, rate: float, dropout: float, random: Array,
) -> None:  # fmt: skip
    """One pass of AdaGrad on a softmax over the analyses of each word's tag.

    A feature's weights start at its offset; the place after them holds its AdaGrad sum.
    """
    kept = np.empty(offsets.shape[1], np.int32)
    sums = np.empty(len(parts) * parts.shape[1], np.float32)
    scores = np.empty(len(parts), np.float32)
    for word in order:
        first, end, width = bounds[tags[word]], bounds[tags[word] + 1], widths[tags[word]]
        active = kept[: _dropout(offsets[word], dropout, random, kept)]
        _score_analyses(active, weights, parts[first:end], width, 1 / (1 - dropout), sums, scores)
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


@kernel
def choose_analyses(
    offsets: Array, tags: Array, usual: Array, bonus: float, bounds: Array, parts: Array,
    widths: Array, weights: Array, values: Array, wanted: Array, chosen: Array,
    probabilities: Array,
) -> None:  # fmt: skip
    """The best analysis of each word, with a bonus for the one it usually had in training.

    Those whose `values` are the `wanted` ones come first. `probabilities` gets the probability of
    each value of the best.
    """
    sums = np.empty(len(parts) * parts.shape[1], np.float32)
    scores = np.empty(len(parts), np.float32)
    for word in range(len(tags)):
        first, end, width = bounds[tags[word]], bounds[tags[word] + 1], widths[tags[word]]
        best = 0
        if end - first > 1:
            _score_analyses(offsets[word], weights, parts[first:end], width, 1.0, sums, scores)
            if first <= usual[word] < end:
                scores[usual[word] - first] += bonus
            for analysis in range(end - first):
                for column in range(2):
                    value = wanted[word, column]
                    if value != ABSENT and value != values[first + analysis, column]:
                        scores[analysis] -= 1000
            best = _softmax(scores[: end - first])
            for column in range(2):
                same = 0.0
                for analysis in range(end - first):
                    if values[first + analysis, column] == values[first + best, column]:
                        same += scores[analysis]
                probabilities[word, column] = same
        chosen[word] = first + best
