"""Conditional random fields over trees, with hashed features of pairs of words.

The same pass over the sentences either learns or gives each arc's probability. A feature's place in
the table of weights is the sum of four random numbers: one for what it reads around each of the two
words, one for their distance and one for what lies between them. The first two are worked out once
for each word, so a pair costs only additions.
"""

from typing import NamedTuple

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

#: A template may look at a word itself or at these neighbours.
NEIGHBOURS = ("", "prev", "next", "prev.prev", "next.next")
NEIGHBOUR_COUNT = len(NEIGHBOURS)
DISTANCES = 7
#: A span is a direction (left, right or from the root) with a class of distance.
SPANS = 3 * DISTANCES
#: Between two words lie none, one or more each of verbs, punctuation and words with the head's tag.
BETWEENS = 27
#: Longer sentences are given to the matrix-tree theorem, whose numbers stay in range.
LONGEST_CHART = 250


class TemplateTables(NamedTuple):
    """The feature templates of a CRF, in the form that the kernels read."""

    #: What each template reads, as [side, template, atom, 2]. The last axis holds a place in
    #: `NEIGHBOURS` and a column of the word table, or -1 after the template's last atom.
    atoms: Array
    #: What a template adds to its hash for each span, as [span, template].
    spans: Array
    #: What it adds for each class of what lies between the words, as [class, template].
    betweens: Array
    #: The first template of each kind of factor, and then the number of templates, as [kind + 1].
    bounds: Array


TRIPLES = 2 * TAGS**3
#: No arc scores less than this against the word's best, so that some tree is always possible.
_LOWEST = -22.0
_FLOOR = float(np.exp(np.float32(_LOWEST)))


@helper
def _describe(words: Array, atoms: Array, near: Array, sides: Array) -> None:
    """Fill `sides` [side, word, template] with a hash of what each template reads around a word.

    Side 0 takes the word as the head of a pair, and side 1 as the dependent. `near` is scratch
    space.
    """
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
    """Fill `pairs` [word, other, 3] with what depends on both words.

    The three numbers are the class of their span, the class of what lies between them, and the set
    of the tags between them, with one bit for each tag.
    """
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
    """Fill `places` with a pair's features for one `kind` of factor, and count them."""
    spans, betweens, bounds = templates.spans, templates.betweens, templates.bounds
    first, count = np.uint64(bounds[kind]), bounds[kind + 1] - bounds[kind]
    span, between = pairs[word, other, 0], pairs[word, other, 1]
    a, b, c, d = sides[0, other], sides[1, word], spans[span], betweens[between]
    for k in range(np.uint64(count)):
        at = first + k
        places[k] = (a[at] + b[at] + c[at] + d[at]) & mask
    if kind == ARC:
        # The first template is also joined with each tag that lies between the two words.
        base, tags = places[0] + 1, pairs[word, other, 2]
        for tag in range(TAGS):
            if not tags >> tag:
                break
            places[np.uint64(count)] = (base + tag) & mask
            count += tags >> tag & 1
    return count


@helper
def _mark_siblings(likely: Array, marks: Array) -> None:
    """Put 1 in `marks` [word, other] where the two words have a `likely` head in common."""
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
    weights: Array,
    kept: Array,
    likely: Array,
    factors: Array,
) -> None:
    """Fill in one sentence's `factors` [kind, word, other].

    `kept` [template] is 0 for a template that is dropped, and otherwise 1. `likely` is the
    sentence's flattened [word, head] table of the arcs that are worth scoring. If it is empty, all
    are scored.
    """
    templates, sides, pairs, places = features
    size, mask, pruning = len(pairs), len(weights) - TRIPLES - 1, len(likely) > 0
    if pruning and len(factors) == KINDS:
        _mark_siblings(likely, factors[SIBLING])
    for kind in range(len(factors)):
        # Only an arc can have the root as its other end.
        first_other = 0 if kind == ARC else 1
        for word in range(1, size):
            row, top = factors[kind, word], -np.inf
            for other in range(first_other, size):
                if other == word:
                    continue
                if pruning and not (row[other] if kind == SIBLING else likely[word * size + other]):
                    row[other] = -np.inf if kind == ARC else 0.0
                    continue
                count = _places(templates, sides, pairs, kind, word, other, mask, places)
                total, on = np.float32(0), kept[templates.bounds[kind] :]
                for k in range(count):
                    total += weights[np.uint64(places[k])] * on[k]
                row[other], top = total, max(top, total)
            for other in range(first_other, size):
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
    """Add `sign` times each factor's expected count to the outputs, by whichever method applies."""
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
    """Go through the sentences in `order`, either to learn from them or to fill `tables`.

    - `all_given` [row] has the arcs to learn or to keep, and `tree_weights` [sentence] says how
      much each sentence counts in learning.
    - `weights` [place] is the hashed table, followed by the weights of the tag triples. `triples`
      [side, tag, tag, tag] holds the exponentials of the latter, and is kept up to date.
    - `squares` [place] holds AdaGrad's sums. If it is empty, nothing is learnt and `tables` is
      filled.
    - `tables` receives each arc's probability. An arc whose cell is 0 beforehand is not scored, and
      counts as all but impossible.
    """
    atoms, bounds = templates.atoms, templates.bounds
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
        # Dropout is drawn once for a sentence, so a template is seen at every pair or at none.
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
    """Rule out, in `arcs` [word, head], every other head of a word whose head is given."""
    for word in range(1, len(arcs)):
        if given[word] != UNKNOWN:
            for head in range(len(arcs)):
                arcs[word, head] = head == given[word]


@kernel
def tree_marginals(weights: Array, starts: Array, given: Array) -> Array:
    """Each arc's probability among the trees that have the `given` arcs.

    `weights` and the result are [word, head] tables, end to end.
    """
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
