"""Changing a tree, one move at a time, into a likely one that keeps to the rules.

A move gives one word another head, relation or tag. If the new head is one of the word's own
dependents, that one takes the word's place in the tree. So every move leaves a tree.
"""

from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.graph.faults import (
    CROSSINGS,
    FLAGS,
    FULL_WEIGHT,
    HEAD,
    LABEL,
    ONE_OBJECT,
    ONE_SUBJECT,
    OPEN_HEAD,
    OPEN_LABEL,
    TAG,
    RuleTables,
    is_under,
    mark_faults,
    own_faults,
    span,
)

#: A move has the three columns of a tree, and then these. `RISEN_LABEL` is the relation of a
#: dependent that takes the word's place, and `HANDS_OVER` says if it takes the other dependents.
WORD, RISEN_LABEL, HANDS_OVER = range(3, 6)
_MOVE_COLUMNS = 6
#: With another head, only so many of the likeliest relations are tried.
_LABELS_TRIED = 3
#: No more moves are tried for one fault than this, nor more suspects than `_SUSPECTS`.
_MOVES_TRIED, _SUSPECTS = 150, 8
#: So many moves that only exchange one fault for another are followed by a second move.
_DETOURS = 4
#: Each unit of a fault's weight is worth this much of the log probability.
_FINE = 1.5
#: Moves that are less likely than the present arc by this factor are tried only if no other serves.
_UNLIKELY = 0.01
#: Once a word's head or tag has changed, the parser's relations for it are only a hint. Each counts
#: by the square root of its probability plus this.
_HINT_FLOOR = 0.01
#: A word may keep a relation that the prior has never seen.
_KEPT_LABEL = 0.01
_TINY = 1e-12


class Odds(NamedTuple):
    """A model's probabilities, for one sentence or for the rows of a batch. They are float32."""

    #: This is the tree that the model proposed.
    proposed: Array
    #: These are the [word, head] tables, laid end to end.
    heads: Array
    #: [word, label] These hold for the proposed heads and tags.
    labels: Array
    #: [word, tag] A tag that the word may not be given has 0.
    tags: Array
    #: [tag, head's tag, head follows, label] These are the relations' shares in the training trees.
    prior: Array


@kernel
def _label_odds(tree: Array, word: int, head: int, tag: int, odds: Odds, out: Array) -> None:
    """Fill `out` [label] with the probabilities of the word's relation under this head and tag."""
    proposed = odds.proposed
    if head == proposed[word, HEAD] and tag == proposed[word, TAG]:
        for label in range(len(out)):
            out[label] = odds.labels[word, label]
        return
    prior, total = odds.prior[tag, tree[head, TAG], np.int64(head > word)], _TINY
    for label in range(len(out)):
        out[label] = prior[label]
        if proposed[word, HEAD] > 0:
            if label == proposed[word, LABEL]:
                out[label] += _KEPT_LABEL
            out[label] *= np.sqrt(odds.labels[word, label] + _HINT_FLOOR)
        total += out[label]
    for label in range(len(out)):
        out[label] /= total


@kernel
def arc_probability(tree: Array, word: int, traits: Array, odds: Odds) -> float:
    """The probability of the word's head and relation in this tree."""
    head = np.int64(tree[word, HEAD])
    probability: float = odds.heads[word * len(tree) + head]
    if head > 0 and traits[word, FLAGS] & OPEN_LABEL:
        labels = np.empty(odds.labels.shape[1])
        _label_odds(tree, word, head, np.int64(tree[word, TAG]), odds, labels)
        probability *= labels[tree[word, LABEL]]
    return probability


@kernel
def loss_between(before: Array, after: Array, traits: Array, odds: Odds) -> float:
    """How much lower the log probability of one tree is than that of another."""
    loss = 0.0
    for word in range(1, len(before)):
        old, new = before[word], after[word]
        if old[HEAD] != new[HEAD] or old[LABEL] != new[LABEL] or old[TAG] != new[TAG]:
            was = arc_probability(before, word, traits, odds) * odds.tags[word, old[TAG]]
            now = arc_probability(after, word, traits, odds) * odds.tags[word, new[TAG]]
            loss += np.log((was + _TINY) / (now + _TINY))
    return loss


@kernel
def moved(tree: Array, move: Array, traits: Array) -> Array:
    """A copy of the tree after this move."""
    after, word, head = tree.copy(), move[WORD], move[HEAD]
    if head > 0 and tree[head, HEAD] == word:
        for other in range(1, len(tree)):
            if move[HANDS_OVER] and tree[other, HEAD] == word and traits[other, FLAGS] & OPEN_HEAD:
                after[other, HEAD] = head
        after[head, HEAD], after[head, LABEL] = tree[word, HEAD], move[RISEN_LABEL]
    after[word, HEAD], after[word, LABEL], after[word, TAG] = head, move[LABEL], move[TAG]
    return after


@helper
def _take_largest(values: Array) -> tuple[int, float]:
    """Return the place and the value of the largest, and put minus infinity in its place."""
    best = 0
    for place in range(1, len(values)):
        if values[place] > values[best]:
            best = place
    value, values[best] = values[best], -np.inf
    return best, value


@kernel
def _fitting_tags(tree: Array, word: int, traits: Array, rules: RuleTables, odds: Odds) -> Array:
    """For each label, the word's own tag if that fits, or else the likeliest that does."""
    own = tree[word, TAG]
    fitting = np.empty(odds.labels.shape[1], np.int64)
    for label in range(len(fitting)):
        fitting[label], best = own, 0.0
        if own_faults(own, label, word, traits, rules):
            for tag in range(odds.tags.shape[1]):
                if odds.tags[word, tag] > best and not own_faults(tag, label, word, traits, rules):
                    fitting[label], best = tag, odds.tags[word, tag]
    return fitting


@helper
def _note(moves: Array, count: int, word: int, head: int, label: int, tag: int) -> None:
    moves[count, WORD], moves[count, HEAD] = word, head
    moves[count, LABEL], moves[count, TAG] = label, tag


@kernel
def moves_of(
    tree: Array, words: Array, traits: Array, rules: RuleTables, odds: Odds, least: float
) -> tuple[Array, Array]:
    """The moves [move, column] of these words, and the log probability that each gains.

    A move may be left out if it would multiply the tree's probability by `least` or less.
    """
    size, label_count, tag_count = len(tree), odds.labels.shape[1], odds.tags.shape[1]
    room = len(words) * (tag_count + 2 * label_count + 4 * _LABELS_TRIED * size)
    moves, gains, count = np.zeros((room, _MOVE_COLUMNS), np.int32), np.empty(room), np.int64(0)
    labels, retagged = np.empty(label_count), np.empty(label_count)
    for word in words:
        old_head, old_label, old_tag = tree[word, HEAD], tree[word, LABEL], tree[word, TAG]
        present = arc_probability(tree, word, traits, odds) * odds.tags[word, old_tag] + _TINY
        for tag in range(tag_count):
            if tag != old_tag and odds.tags[word, tag] > least * present:
                _note(moves, count, word, old_head, old_label, tag)
                after = moved(tree, moves[count], traits)
                gains[count] = -loss_between(tree, after, traits, odds)
                count += 1
        may_move, may_relabel = traits[word, FLAGS] & OPEN_HEAD, traits[word, FLAGS] & OPEN_LABEL
        fitting = _fitting_tags(tree, word, traits, rules, odds)
        for head in range(1, size):
            of_head = odds.heads[word * size + head]
            if head != old_head and not (may_move and of_head > least * present):
                continue
            rises = tree[head, HEAD] == word
            if rises:
                is_open = traits[head, FLAGS] & OPEN_HEAD
                # The root's relation passes from one word to the other, so neither may be settled.
                if old_head == 0 and not (may_relabel and traits[head, FLAGS] & OPEN_LABEL):
                    is_open = 0
                if not is_open:
                    continue
            elif is_under(tree, head, word):
                continue
            _label_odds(tree, word, head, np.int64(old_tag), odds, labels)
            tried = label_count if head == old_head else _LABELS_TRIED
            for _ in range(tried if may_relabel else 1):
                label, of_label = (
                    _take_largest(labels) if may_relabel else (np.int64(old_label), 1.0)
                )
                if of_head * of_label <= least * present:
                    break
                if rises:
                    count = _note_rises(tree, word, head, label, traits, odds, moves, gains, count)
                    continue
                if head == old_head and label == old_label:
                    continue
                _note(moves, count, word, head, label, old_tag)
                gains[count] = np.log(of_head * of_label * odds.tags[word, old_tag] / present)
                count += 1
                tag = fitting[label]
                if tag != old_tag and odds.tags[word, tag] > least * present:
                    if may_relabel:
                        _label_odds(tree, word, head, tag, odds, retagged)
                        of_label = retagged[label]
                    _note(moves, count, word, head, label, tag)
                    gains[count] = np.log(of_head * of_label * odds.tags[word, tag] / present)
                    count += 1
    return moves[:count], gains[:count]


@kernel
def _note_rises(
    tree: Array,
    word: int,
    risen: int,
    label: int,
    traits: Array,
    odds: Odds,
    moves: Array,
    gains: Array,
    count: int,
) -> int:
    """Add the moves that put the word under its dependent `risen`, and return the new count."""
    above = np.int64(tree[word, HEAD])
    # The risen word takes over the other's relation, or has the likeliest for its new place.
    inherited = likeliest = np.int64(tree[word, LABEL])
    if not traits[risen, FLAGS] & OPEN_LABEL:
        inherited = likeliest = np.int64(tree[risen, LABEL])
    elif above > 0:
        labels = np.empty(odds.labels.shape[1])
        _label_odds(tree, risen, above, np.int64(tree[risen, TAG]), odds, labels)
        likeliest, _ = _take_largest(labels)
    for choice in range(1 if inherited == likeliest else 2):
        for hands_over in range(2):
            _note(moves, count, word, risen, label, tree[word, TAG])
            moves[count, RISEN_LABEL] = likeliest if choice else inherited
            moves[count, HANDS_OVER] = hands_over
            gains[count] = -loss_between(tree, moved(tree, moves[count], traits), traits, odds)
            count += 1
    return count


@kernel
def _suspects(tree: Array, word: int, broken: int, rules: RuleTables) -> Array:
    """The words of which one must change if this word is no longer to break these rules."""
    suspects, count, head = np.empty(_SUSPECTS, np.int64), 1, np.int64(tree[word, HEAD])
    suspects[0] = word
    if head > 0:
        suspects[1], count = head, 2
    first, last = span(word, tree[word, HEAD])
    for other in range(1, len(tree)):
        if other in (word, head) or count == _SUSPECTS:
            continue
        above = tree[other, HEAD]
        is_rival = (
            above == head and rules.roles[tree[other, LABEL]] & rules.roles[tree[word, LABEL]]
        )
        crosses = (first < other < last) != (first < above < last) and above != head
        if (broken & (ONE_SUBJECT | ONE_OBJECT) and is_rival) or (broken & CROSSINGS and crosses):
            suspects[count] = other
            count += 1
    return suspects[:count]


@kernel
def _best_move(
    tree: Array,
    word: int,
    limit: int,
    least: float,
    traits: Array,
    rules: RuleTables,
    odds: Odds,
    detours: Array,
) -> tuple[Array, int]:
    """The best tree, one move from this, that is rid of a fault of the word's, and its weight.

    Its faults must weigh less than `limit`, or else the tree and the limit are returned unchanged.
    `detours` [detour, word, column] is filled with the likeliest that fail only by their weight.
    """
    marks = np.empty(len(tree), np.int64)
    mark_faults(tree, traits, rules, marks)
    broken = marks[word]
    moves, gains = moves_of(tree, _suspects(tree, word, broken, rules), traits, rules, odds, least)
    best, best_weight, best_value, noted = tree, limit, -np.inf, 0
    for _ in range(min(len(moves), _MOVES_TRIED)):
        place, gain = _take_largest(gains)
        if np.exp(gain) < least:
            break
        # The later moves are less likely, and would have to mend much more to make up for that.
        if gain + _FINE * min(limit, 2 * FULL_WEIGHT) <= best_value:
            break
        after = moved(tree, moves[place], traits)
        weight = mark_faults(after, traits, rules, marks)
        if marks[word] & broken == broken:
            continue
        value = gain + _FINE * (limit - weight)
        if weight < limit and value > best_value:
            best, best_weight, best_value = after, weight, value
        elif weight >= limit and best_weight == limit and noted < len(detours):
            _copy(after, detours[noted])
            noted += 1
    return best, best_weight


@helper
def _copy(tree: Array, target: Array) -> None:
    for word in range(len(tree)):
        for column in range(tree.shape[1]):
            target[word, column] = tree[word, column]


@kernel
def _mended(
    tree: Array, word: int, least: float, traits: Array, rules: RuleTables, odds: Odds
) -> tuple[Array, int]:
    """As `_best_move`, but the tree may also be two moves away."""
    size = len(tree)
    marks, later = np.empty(size, np.int64), np.empty(size, np.int64)
    weight = mark_faults(tree, traits, rules, marks)
    detours = np.zeros((_DETOURS, size, tree.shape[1]), np.int32)
    best, lighter = _best_move(tree, word, weight, least, traits, rules, odds, detours)
    best_value = -np.inf
    if lighter < weight:
        best_value = _FINE * (weight - lighter) - loss_between(tree, best, traits, odds)
    for number in range(_DETOURS):
        detour = detours[number]
        # A place that was not filled has only zeros, and no tree has two roots.
        if not (detour[1, HEAD] or detour[size - 1, HEAD]):
            break
        mark_faults(detour, traits, rules, later)
        for other in range(1, size):
            if later[other] & ~marks[other]:
                after, left = _best_move(
                    detour, other, weight, least, traits, rules, odds, detours[:0]
                )
                value = _FINE * (weight - left) - loss_between(tree, after, traits, odds)
                if left < weight and value > best_value:
                    best, lighter, best_value = after, left, value
                break
    return best, lighter


@kernel
def _repair(tree: Array, traits: Array, rules: RuleTables, odds: Odds) -> None:
    """Mend, in place, what faults of one sentence can be mended."""
    size = len(tree)
    marks = np.empty(size, np.int64)
    weight = mark_faults(tree, traits, rules, marks)
    has_failed = np.zeros(size, np.bool_)
    while True:
        # Punctuation comes last, since the other repairs may move what it crosses.
        word = np.int64(0)
        for other in range(size - 1, 0, -1):
            is_graver = marks[other] & ~CROSSINGS or not marks[word] & ~CROSSINGS
            if marks[other] and not has_failed[other] and is_graver:
                word = other
        if not word:
            return
        best, lighter = _mended(tree, word, _UNLIKELY, traits, rules, odds)
        if lighter == weight:
            best, lighter = _mended(tree, word, 0.0, traits, rules, odds)
        if lighter < weight:
            _copy(best, tree)
            weight = mark_faults(tree, traits, rules, marks)
        else:
            has_failed[word] = True


@kernel
def repair_all(trees: Array, traits: Array, starts: Array, rules: RuleTables, odds: Odds) -> Array:
    """Repair every sentence of a batch, in place, and return each arc's probability, as [row]."""
    probabilities, at = np.zeros(len(trees)), 0
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        size, tree, own_traits = end - first, trees[first:end], traits[first:end]
        own = Odds(
            odds.proposed[first:end],
            odds.heads[at : at + size * size],
            odds.labels[first:end],
            odds.tags[first:end],
            odds.prior,
        )
        _repair(tree, own_traits, rules, own)
        for word in range(1, size):
            probabilities[first + word] = arc_probability(tree, word, own_traits, own)
        at += size * size
    return probabilities
