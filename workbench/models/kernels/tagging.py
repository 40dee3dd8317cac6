"""The tagger's loops: feature look-up, a linear-chain CRF, and the choice of morphology and lemma.

A feature is first a key, which is a 64-bit hash, and then a row, which is its place in a table of
weights. The key 0 and the row ABSENT both mean that a word lacks the feature. Shapes are given in
square brackets. Kernels fill the arrays that they are given, and check no bounds.
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.lanes import load, store, zeros
from workbench.models.nn.layers import softmax_in_place
from workbench.models.nn.optimisers import adagrad, adagrad_rows, descend, squared_norm

ABSENT = -1
#: Every attribute has this value beyond the ends of the sentence.
OUTSIDE = np.uint64(0x9E3779B97F4A7C15)
# So many words are hashed together, which lets the processor work on several at once.
_BLOCK = 128
# So many weights are added in one instruction.
_LANES = 8
# Multiplying by this odd number spreads a key's bits (Knuth's multiplicative hashing).
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
# No choice gets less than these odds against the best, so that a given tag is never impossible.
_CUTOFF = 25.0
_FLOOR = np.exp(-_CUTOFF)
# A word whose error is below this teaches too little to be worth an update.
_LEARNT = np.float32(0.01)


@helper
def _slot(slots: Array, keys: Array, key: np.uint64) -> int:
    """Find the slot that holds `key` in an open-addressing table, or the free one where it belongs.

    Each of the `slots` holds a place in `keys`, or ABSENT. Their number is a power of two.
    """
    mask = len(slots) - 1
    slot = np.int64((key * _MIX) >> _HALF) & mask
    # With `&` this is one branch that is seldom taken, while `and` would be often mispredicted.
    while (slots[slot] != ABSENT) & (keys[max(slots[slot], 0)] != key):
        slot = (slot + 1) & mask
    return slot


@kernel
def number_keys(wanted: Array, slots: Array, keys: Array, rows: Array) -> int:
    """Number the distinct non-zero keys in the order met, and return how many there are.

    They are put in `keys`, and the number of each of `wanted` is put in `rows`.
    """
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
    """Put in `rows` the place of each of `wanted` among `keys`, or ABSENT."""
    if len(keys) == 0:
        rows.fill(ABSENT)
        return
    for place in range(len(wanted)):
        rows[place] = slots[_slot(slots, keys, wanted[place])]


@kernel
def combine(values: Array, templates: Array, seeds: Array, keys: Array) -> None:
    """Hash the attributes of each template into `keys` [word, template].

    `values` is [attribute, word]. `templates` [template, part] lists each template's attributes,
    padded with ABSENT, and `seeds` [template] keeps the keys of different templates apart. The key
    is 0 if any of the values is 0.
    """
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
    """Add `step` to the counts of the dictionary entries of the words `first` to `end`."""
    for word in range(first, end):
        if tags[word] != ABSENT:
            for column in range(entries.shape[1]):
                if entries[word, column] != ABSENT:
                    counts[entries[word, column], tags[word]] += step


@kernel
def recall(
    counts: Array, queries: Array, starts: Array, entries: Array, tags: Array, out: Array
) -> None:
    """Sum up what the tag dictionary says of each query.

    `counts` is [spelling, tag], and `queries` [word, query] holds rows of it. `out` [word, 3 *
    query] gets three blocks of attributes: the commonest tag, that tag with how sure it is, and the
    set of common tags. A spelling that was never seen has the value 1 in all three.

    In training, `entries` [word, entry] holds the rows in which each word's tag in `tags` [word]
    was counted. A sentence's own words are taken out of the counts while it is looked up, so that
    training meets unknown words as often as tagging will. Otherwise `entries` has no rows.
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
                # In a near tie, taking out a word's own tag makes the other one win, which would
                # give the answer away in training. So the set of tags stands in for the winner.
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
def _present(rows: Array, kept: Array) -> int:
    """Copy the rows that are not ABSENT to `kept`, and return how many there are."""
    count = 0
    for row in rows:
        kept[count] = row
        count += row != ABSENT
    return count


@helper
def _sum_weights(weights: Array, rows: Array, stride: int, width: int, sums: Array) -> None:
    """Put in `sums` the sum of `width` weights from each of the rows, of which none is ABSENT.

    A row begins at `stride` times its number in the flattened `weights`.
    """
    if width < _LANES:
        for column in range(width):
            single = zeros(1)
            for row in rows:
                single = single + load(weights, row * stride + column, 1)
            store(sums, column, single)
        return
    for block in range(0, width, _LANES):
        # The last block overlaps the one before it, so that nothing beyond a row is read.
        first = min(block, width - _LANES)
        total = zeros(_LANES)
        for row in rows:
            total = total + load(weights, row * stride + first, _LANES)
        store(sums, first, total)


@helper
def _softmax(scores: Array) -> int:
    """Turn the scores into probabilities, and return the place of the best."""
    return softmax_in_place(scores, _CUTOFF, _FLOOR)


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
    """Run the forward-backward algorithm on one sentence, and leave the marginals in `forward`.

    `odds`, `forward` and `backward` are [word, tag]. Only the paths through the tags in `given`
    [word] count, where ABSENT allows any. `steps` [tag before, tag] holds the odds of the
    transitions.

    `sign` times the expected count of each transition is added to `pairs` [tag before, tag]. The
    caller must still multiply those by `steps`.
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
    """Make one pass of AdaGrad on the likelihood of the known tags (Lafferty et al. 2001).

    `rows` is [word, template], and `tags` [word] is ABSENT where the tag is not known. Sentence n
    has the words `starts[n]` to `starts[n + 1]`, and counts by `importance[n]`. The sentences are
    taken in `order`. The weights add to the scores in `evidence` [word, tag], if that has any rows.

    It changes `weights` [feature, tag], their sums of squared gradients `squares` [feature],
    `transitions` [tag before, tag], and the state of the generator in `random` [1].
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
            _sum_weights(weights, kept[word, : counts[word]], size, size, scores)
            for tag in range(size):
                scores[tag] *= scale
                if len(evidence):
                    scores[tag] += evidence[first + word, tag]
            _softmax(scores)
        for before in range(size):
            for tag in range(size):
                steps[before, tag] = np.exp(transitions[before, tag])
                pairs[before, tag] = 0
        # The gradient is the difference between the marginals with and without the known tags.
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
def tag_scores(rows: Array, weights: Array, scores: Array) -> None:
    """Fill `scores` [word, tag] with the sums of the weights of `rows` [word, template]."""
    kept, size = np.empty(rows.shape[1], np.int32), weights.shape[1]
    for word in range(len(rows)):
        _sum_weights(weights, kept[: _present(rows[word], kept)], size, size, scores[word])


@kernel
def tag_marginals(
    scores: Array, starts: Array, given: Array, transitions: Array, marginals: Array
) -> None:
    """Fill `marginals` [word, tag] with each tag's probability, over the paths through `given`.

    `scores` [word, tag] is overwritten. The other arrays are as in `learn_tags`.
    """
    steps, backward = np.exp(transitions), np.empty_like(scores)
    for word in range(len(scores)):
        _softmax(scores[word])
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        _marginals(
            scores[first:end], given[first:end], steps, marginals[first:end], backward, steps, 0.0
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
    """Add to `scores` [analysis] the sum of each analysis's parts, for one word and one tag.

    `offsets` and `shared_rows` are the word's features, of which none is ABSENT. `parts` and
    `columns` are the tag's share of the arrays of those names in `Inventory`. `sums` [part] and
    `shared_sums` [shared part] are room to work in.
    """
    width, shared_width = len(columns), len(shared_sums)
    _sum_weights(weights, offsets, 1, width, sums)
    _sum_weights(shared_weights, shared_rows, shared_width, shared_width, shared_sums)
    for part in range(width):
        if columns[part] != ABSENT:
            sums[part] += shared_sums[columns[part]]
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
    """Make one pass of AdaGrad on a softmax over the analyses of each word's tag.

    `offsets` [word, template] says where each feature's weights begin in `weights`. It has one for
    each part of the tag, and then its sum of squared gradients. `shared_rows` [word, template]
    holds rows of `shared_weights` [feature, shared part] and `shared_squares` [feature].

    `tags`, `gold` and `importance` are [word], where `gold` is the right analysis. The scores of a
    word's analyses add to those in `prior`, from the place `starts[word]` on. `bounds`, `parts`,
    `widths` and `columns` are those of `Inventory`.
    """
    kept = np.empty(offsets.shape[1], np.int32)
    shared_kept = np.empty(shared_rows.shape[1], np.int32)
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
    """Add the scores of each word's analyses to `totals`, from the place `starts[word]` on.

    The other arrays are as in `learn_analyses`.
    """
    kept = np.empty(offsets.shape[1], np.int32)
    shared_kept = np.empty(shared_rows.shape[1], np.int32)
    sums = np.empty(columns.shape[1], np.float32)
    shared_sums = np.empty(shared_weights.shape[1], np.float32)
    for row in range(len(tags)):
        tag = tags[row]
        _score_analyses(
            kept[: _present(offsets[row], kept)],
            weights,
            shared_kept[: _present(shared_rows[row], shared_kept)],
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
    """Turn the scores of each word's analyses into probabilities, and choose the best.

    A word's `scores` run from `starts[word]` to `starts[word + 1]`, and belong to the analyses from
    `firsts[word]` on. The row `constraints[word]` of `penalties` [row, analysis] is taken off
    first.

    `best` [word] gets the best analysis. `shares` [word, column] gets the total probability of the
    analyses that agree with it in that column of `values` [analysis, column].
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
    """Fill `out` [candidate] with one group's probabilities, from these columns of `rows`."""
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
    """Make one pass of AdaGrad on the probability of choosing a right candidate in each group.

    `rows` is [candidate, template], and group n has the candidates `starts[n]` to `starts[n + 1]`.
    `prior` [candidate] holds scores that the weights add to, and `right` [candidate] is 1 or 0.
    `weights` and `squares` are [feature].
    """
    shares, gradient = np.empty(len(rows), np.float32), np.empty(len(weights), np.float32)
    columns, kept = np.empty(rows.shape[1], np.int32), np.empty(rows.shape[1], np.int32)
    for column in range(len(columns)):
        columns[column] = column
    for row in range(len(gradient)):
        gradient[row] = 0
    for group in order:
        first, end = starts[group], starts[group + 1]
        # Dropout takes a template from all the candidates, so that their scores stay comparable.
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
    """Fill `out` [candidate] with the probabilities within each group. See `learn_ranking`."""
    columns = np.empty(rows.shape[1], np.int32)
    for column in range(len(columns)):
        columns[column] = column
    for group in range(len(starts) - 1):
        first, end = starts[group], starts[group + 1]
        _rank(rows[first:end], columns, weights, 1.0, prior[first:end], out[first:end])
