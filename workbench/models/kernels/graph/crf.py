"""Tree CRFs over hashed features of word pairs. The same pass gives marginals and learns.

A feature's place is the sum of four random numbers: one for what it reads around each of the
two words, one for their distance and one for what lies between (tabulation hashing).
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.columns import (
    PREDICATE,
    PUNCTUATION,
    ROLE,
    TAG,
    TAGS,
    UNKNOWN,
)
from workbench.models.kernels.graph.chart import ARC, KINDS, SIBLING, projective_marginals
from workbench.models.kernels.graph.trees import spanning_marginals
from workbench.models.kernels.linear import NEGLIGIBLE, scramble, uniform, update
from workbench.models.kernels.transition.features import distance_class
from workbench.models.kernels.uncounted import uncounted

#: Where a template may look from a word.
NEIGHBOURS = ("", "prev", "next", "prev.prev", "next.next")
NEIGHBOUR_COUNT = len(NEIGHBOURS)
DISTANCES = 7
#: Left, right or from the root, by distance.
SPANS = 3 * DISTANCES
#: Verbs, punctuation and words with the head's tag between the two: none, one or more of each.
BETWEENS = 27
#: Longer sentences are given to the matrix-tree theorem, whose numbers stay in range.
LONGEST_CHART = 250

#: The atoms of both sides [side, template, atom, (neighbour, column)], the numbers for spans and
#: for what is between [class, template], and where each kind of factor's templates start.
TemplateTables = tuple[Array, Array, Array, Array]
TRIPLES = 2 * TAGS**3
#: No arc scores less than this beside the word's best, so that some tree is always possible.
_LOWEST = -22.0
_FLOOR = float(np.exp(np.float32(_LOWEST)))


@helper
def _describe(words: Array, atoms: Array, near: Array, sides: Array) -> None:
    """Hash what each template reads around each word, as the first and second of a pair."""
    words, atoms, near, sides = uncounted((words, atoms, near, sides))
    size = len(words)
    for word in range(size):
        for slot, step in enumerate((0, -1, 1, -2, 2)):
            near[slot] = word + step if word and 0 < word + step < size else 0
        for side in range(2):
            for template in range(atoms.shape[1]):
                value = (2 * template + side + 1) * 0x9E3779B97F4A7
                for atom in range(atoms.shape[2]):
                    slot, column = atoms[side, template, atom, 0], atoms[side, template, atom, 1]
                    if slot < 0:
                        break
                    read = words[np.uint64(near[np.uint64(slot)]), np.uint64(column)]
                    value += read * (0x0C9E2D51 + atom * 0x1873594)
                sides[side, word, template] = scramble(value) >> 2


@helper
def _relate(words: Array, pairs: Array) -> None:
    """For each [word, other]: the class of the span, that of what is between, and its tags."""
    size = len(words)
    for word in range(1, size):
        for step in (-1, 1):
            verbs = stops = tags = twice = 0
            for other in range(word + step, -1 if step < 0 else size, step):
                tag = words[other, TAG]
                side = 2 if other == 0 else step > 0
                pairs[word, other, 0] = side * DISTANCES + distance_class(abs(other - word))
                alike = (tags >> tag & 1) + (twice >> tag & 1)
                pairs[word, other, 1] = min(verbs, 2) + 3 * min(stops, 2) + 9 * alike
                pairs[word, other, 2] = tags
                verbs += words[other, ROLE] == PREDICATE
                stops += words[other, ROLE] == PUNCTUATION
                twice |= tags & 1 << tag
                tags |= 1 << tag


@helper
def _places(
    templates: TemplateTables,
    sides: Array,
    pairs: Array,
    kind: int,
    word: int,
    other: int,
    mask: int,
    places: Array,
) -> int:
    _, spans, betweens, bounds = templates
    first, count = np.uint64(bounds[kind]), bounds[kind + 1] - bounds[kind]
    span, between = pairs[word, other, 0], pairs[word, other, 1]
    a, b, c, d = sides[0, other], sides[1, word], spans[span], betweens[between]
    for k in range(np.uint64(count)):
        at = first + k
        places[k] = (a[at] + b[at] + c[at] + d[at]) & mask
    if kind == ARC:
        # The first template, joined with each tag that lies between the two words.
        base, tags = places[0] + 1, pairs[word, other, 2]
        for tag in range(TAGS):
            if not tags >> tag:
                break
            places[np.uint64(count)] = (base + tag) & mask
            count += tags >> tag & 1
    return count


@helper
def _mark_siblings(likely: Array, marks: Array) -> None:
    """Put 1 at each [word, other] that have a likely head in common."""
    size = len(marks)
    for word in range(1, size):
        for head in range(1, size):
            if likely[word * size + head]:
                for other in range(1, size):
                    if likely[other * size + head]:
                        marks[word, other] = 1.0


@helper
def _weigh(
    features: tuple[TemplateTables, Array, Array, Array],
    all_weights: Array,
    all_kept: Array,
    likely_arcs: Array,
    out: Array,
) -> None:
    """Fill in a sentence's factors. With no table of `likely_arcs`, every arc is scored."""
    templates, sides, pairs, places = uncounted(features)
    weights, kept, likely, factors = uncounted((all_weights, all_kept, likely_arcs, out))
    size, mask, pruning = len(pairs), len(weights) - TRIPLES - 1, len(likely) > 0
    if pruning and len(factors) == KINDS:
        _mark_siblings(likely, factors[SIBLING])
    for kind in range(len(factors)):
        for word in range(1, size):
            row, top = factors[kind, word], -np.inf
            for other in range(kind != ARC, size):
                if other == word:
                    continue
                if pruning and not (row[other] if kind == SIBLING else likely[word * size + other]):
                    row[other] = -np.inf if kind == ARC else 0.0
                    continue
                count = _places(templates, sides, pairs, kind, word, other, mask, places)
                total, on = np.float32(0), kept[templates[3][kind] :]
                for k in range(count):
                    total += weights[np.uint64(places[k])] * on[k]
                row[other], top = total, max(top, total)
            for other in range(kind != ARC, size):
                score = row[other] - top if kind == ARC else row[other]
                if other == word:
                    row[other] = 0.0
                elif kind == ARC and not score > _LOWEST:
                    row[other] = _FLOOR
                else:
                    row[other] = np.exp(np.float32(score)) if score else 1.0


@kernel
def _add_marginals(
    factors: Array, triples: Array, tags: Array, sign: float, out: Array, triple_out: Array
) -> None:
    size = len(tags)
    chart = len(factors) == KINDS and size <= LONGEST_CHART
    if not (chart and projective_marginals(factors, triples, tags, sign, out, triple_out)):
        marginals = np.zeros((size, size))
        spanning_marginals(factors[ARC], marginals)
        for word in range(size):
            for head in range(size):
                out[ARC, word, head] += sign * marginals[word, head]


@kernel
def visit(
    all_words: Array,
    starts: Array,
    all_given: Array,
    order: Array,
    tree_weights: Array,
    templates: TemplateTables,
    weights: Array,
    squares: Array,
    triples: Array,
    rate: float,
    dropout: float,
    rng: Array,
    tables: Array,
) -> None:
    """Learn from the given arcs if there are `squares`; else fill `tables` with marginals.

    An arc whose cell of `tables` is 0 beforehand is not scored, and counts as all but impossible.

    `weights` ends with those of the tag triples, whose exponentials `triples` keeps.
    """
    atoms, _, _, bounds = templates
    kinds, learning = len(bounds) - 1, len(squares) > 0
    mask = len(weights) - TRIPLES - 1
    places = np.zeros(atoms.shape[1] + TAGS + 1, np.int64)
    near = np.zeros(NEIGHBOUR_COUNT, np.int64)
    d_triples = np.zeros((2, TAGS, TAGS, TAGS))
    at = 0
    for sentence in order:
        words = all_words[starts[sentence] : starts[sentence + 1]]
        given = all_given[starts[sentence] : starts[sentence + 1]]
        size = len(words)
        sides = np.empty((2, size, atoms.shape[1]), np.int32)
        pairs, tags = np.empty((size, size, 3), np.int64), np.empty(size, np.uint8)
        factors, gradients = np.zeros((kinds, size, size)), np.zeros((kinds, size, size))
        for word in range(size):
            tags[word] = words[word, TAG]
        _describe(words, atoms, near, sides)
        _relate(words, pairs)
        # One dropout per sentence: a template is either seen at every pair or at none.
        kept = np.empty(len(places), np.float32)
        for k in range(len(kept)):
            kept[k] = not learning or uniform(rng) >= dropout
        likely = tables[at : at + size * size]
        _weigh((templates, sides, pairs, places), weights, kept, likely, factors)
        if learning:
            _add_marginals(factors, triples, tags, 1.0, gradients, d_triples)
        _keep_given(factors[ARC], given)
        _add_marginals(factors, triples, tags, -1.0 if learning else 1.0, gradients, d_triples)
        if not learning:
            for word in range(size):
                for other in range(size):
                    tables[at + word * size + other] = gradients[ARC, word, other]
            at += size * size
            continue
        weight = tree_weights[sentence]
        for kind in range(kinds):
            for word in range(1, size):
                for other in range(size):
                    gradient = gradients[kind, word, other] * weight
                    if abs(gradient) > NEGLIGIBLE:
                        count = _places(templates, sides, pairs, kind, word, other, mask, places)
                        alive = 0
                        for k in range(count):
                            places[alive] = places[k]
                            alive += kept[bounds[kind] + k] > 0
                        update(weights, squares, places, alive, 0, gradient, rate)
        if kinds == KINDS:
            flat_gradients, flat_triples = d_triples.reshape(-1), triples.reshape(-1)
            for k in range(TRIPLES):
                if flat_gradients[k]:
                    places[0] = mask + 1 + k
                    update(weights, squares, places, 1, 0, flat_gradients[k] * weight, rate)
                    flat_triples[k], flat_gradients[k] = np.exp(weights[places[0]]), 0.0


@helper
def _keep_given(arcs: Array, given: Array) -> None:
    for word in range(1, len(arcs)):
        if given[word] != UNKNOWN:
            for head in range(len(arcs)):
                arcs[word, head] = head == given[word]


@kernel
def tree_marginals(weights: Array, starts: Array, given: Array) -> Array:
    """Each arc's probability among the trees that have the given arcs, from its own weight."""
    tables, at = np.empty_like(weights), 0
    for sentence in range(len(starts) - 1):
        size = starts[sentence + 1] - starts[sentence]
        arcs = weights[at : at + size * size].reshape(size, size).astype(np.float64)
        _keep_given(arcs, given[starts[sentence] : starts[sentence + 1]])
        marginals = np.zeros((size, size))
        spanning_marginals(arcs, marginals)
        tables[at : at + size * size] = marginals.ravel()
        at += size * size
    return tables
