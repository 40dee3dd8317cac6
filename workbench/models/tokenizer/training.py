"""Learning to split from trees, from nothing or onwards from what borrowed trees taught."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array, rounded
from workbench.models.encoder.vectors import Encoder
from workbench.models.kernels import segmenting
from workbench.models.tagger.keys import KeyTable, distinct, distinct_in, renumber
from workbench.models.tokenizer import features
from workbench.models.tokenizer.conventions import (
    KeyedNumbers,
    SplitConventions,
    contexts,
    gap_places,
    piece_places,
    places,
)
from workbench.models.tokenizer.examples import Examples
from workbench.models.tokenizer.lattice import SETTLED, Lattice, rule_scores
from workbench.models.tokenizer.letters import JOINED, MISSING_SPACE, UNCUT
from workbench.models.tokenizer.lexicon import PieceLexicon, Summaries
from workbench.models.tokenizer.pieces import UNCHANGED, Rewrite, TreePiece
from workbench.models.tokenizer.probe import GapProbe
from workbench.models.tokenizer.segmenter import (
    LONGEST_ENDING,
    Label,
    Segmenter,
    TemplateWeights,
    open_gaps,
)
from workbench.progress import Progress
from workbench.treebank.knowledge.writing import Writing
from workbench.treebank.sentence import Sentence

_GAP_EPOCHS = 5
_GAP_RATE = 0.2
_GAP_DROPOUT = 0.3
_GAP_FOLDS = 4
# Enclitics are few if less than this share of the gaps between letters part a multiword token.
_FEW_ENCLITICS = 0.02
_SPAN_EPOCHS = 8
_SPAN_RATE = 0.1
_SPAN_DROPOUT = 0.5
# A gap's score counts this much while the CRF is trained.
_GAP_TRUST = 0.15
# AdaGrad's sums of squared gradients begin at this, which keeps the first steps small.
_FIRST_SQUARE = 0.1
# This share of a borrowed weight is kept when the user's trees take over.
_BORROWED = 0.7
# A label that is seen less often than this loses its tags.
_LEAST_LABEL = 3
# A feature must be seen this often, unless it is seen on a span that is a piece of a tree.
_LEAST_FEATURE = 4
_MOST_LABELS = 40
# A rewrite is a habit if its ending has so many letters, and this share of its chances are taken.
_SHORTEST_HABIT, _HABITUAL = 2, 0.8
_ROWS_AT_ONCE = 50_000
# A feature is dropped if none of its weights is further from 0 than this.
_SMALLEST = 0.05


class _SplitChoices(NamedTuple):
    """What some trees do at each place in their tokens."""

    #: These are the rewrites that were known before, and then the new ones.
    rewrites: list[Rewrite]
    #: [row] The trees make these cuts at the gaps with these keys.
    gap_keys: Array
    cuts: Array
    #: [piece] The pieces with these keys have the rewrites with these numbers.
    piece_keys: Array
    rewrite_numbers: Array


def learn(
    trees: Iterable[Sentence],
    base: Segmenter | None,
    writing: Writing,
    borrowed: bool,
    encoder: Encoder | None,
    seed: int,
    progress: Progress,
) -> Segmenter | None:
    """Learn onwards from `base`. The tokens of `borrowed` trees are not remembered one by one."""
    examples = Examples.of(trees, writing, one_apostrophe=base is None or base.one_apostrophe)
    if not examples.pieces:
        return base
    base, random = base or _blank(), np.random.default_rng(seed)
    names, labels = _labels(examples.pieces, base.labels)
    lexicon, summaries = base.lexicon.extended(examples, labels, len(names))
    # Borrowed tokens are not remembered, so only the weights can keep their rare cuts.
    ignored = examples.mended if borrowed else base.conventions.run_together(examples)
    conventions = base.conventions.extended(examples, borrowed, ignored)
    progress.step(0.2)
    first_gaps = _with_enclitics(base.gaps, examples)
    gaps, scores = _learn_gaps(examples, conventions, ignored, summaries, first_gaps, random)
    probe, cut = None, examples.cuts != UNCUT
    if encoder:
        probe = GapProbe.fit(encoder, examples.letters, scores, cut, progress.part(0.3, 0.7))
    spans, transitions = _learn_spans(
        examples,
        labels=labels,
        size=len(names),
        summaries=summaries,
        scores=scores,
        base=base,
        random=random,
        progress=progress.part(0.7, 1),
    )
    choices = _choices(examples, base)
    learnt = replace(
        base,
        labels=names,
        lexicon=lexicon,
        conventions=conventions,
        gaps=gaps,
        spans=spans,
        transitions=transitions,
        rewrites=choices.rewrites,
        endings=base.endings | _endings(examples.pieces, choices.rewrites),
        openings=base.openings | _openings(examples.pieces),
        habits=_habits(examples.pieces, choices.rewrites, base.habits),
        probe=probe,
    )
    if borrowed:
        return learnt
    return replace(
        learnt,
        known_cuts=KeyedNumbers.unanimous(choices.gap_keys, choices.cuts),
        known_rewrites=KeyedNumbers.unanimous(choices.piece_keys, choices.rewrite_numbers),
        known_words=_hard_words(examples, lexicon, scores),
    )


def remember(
    trees: Iterable[Sentence], base: Segmenter | None, writing: Writing
) -> Segmenter | None:
    """Add the trees' words and tokens, the latest winning, but leave the weights as they are.

    Corrections alone are no fair sample of text: weights that learnt them would split everything.
    """
    examples = Examples.of(trees, writing, one_apostrophe=base is None or base.one_apostrophe)
    if not examples.pieces:
        return base
    base = base or _blank()
    choices = _choices(examples, base)
    return replace(
        base,
        known_words=KeyTable(
            distinct(np.append(base.known_words.keys, _missed(examples, base, writing)))[0]
        ),
        rewrites=choices.rewrites,
        known_cuts=base.known_cuts.updated(choices.gap_keys, choices.cuts),
        known_rewrites=base.known_rewrites.updated(choices.piece_keys, choices.rewrite_numbers),
    )


def _with_enclitics(gaps: TemplateWeights, examples: Examples) -> TemplateWeights:
    """The weights with the templates for enclitics, which help only where examples are few."""
    is_joined = examples.cuts[examples.letters.between_letters] == JOINED
    if not is_joined.any() or is_joined.mean() >= _FEW_ENCLITICS:
        return gaps
    return replace(
        gaps, templates=tuple(dict.fromkeys(gaps.templates + features.ENCLITIC_TEMPLATES))
    )


def _hard_words(examples: Examples, lexicon: PieceLexicon, scores: Array) -> KeyTable:
    """The words of scripts without spaces that the scores cut up, though the trees never do."""
    letters, first, end = examples.letters, examples.first, examples.end
    cuts = np.cumsum(scores > 0)
    counts = lexicon.counts[lexicon.words.find(letters.keys(first, end))]
    hard = (cuts[end - 1] > cuts[first]) & (counts[:, 1:].sum(axis=1) >= counts[:, 0])
    return KeyTable(distinct(letters.keys(first, end)[hard & letters.unspaced[first]])[0])


def _missed(examples: Examples, base: Segmenter, writing: Writing) -> Array:
    """The keys of the longer words of scripts without spaces that `base` does not find."""
    letters, first, end = examples.letters, examples.first, examples.end
    wanted = letters.unspaced[first] & (end - first > 1)
    if wanted.any():
        found = replace(base, probe=None).segment(examples.posts, writing)
        pieces = {
            (post, form)
            for post, (start, stop) in enumerate(pairwise(found.starts))
            for form in found.forms[start:stop]
        }
        own = zip(letters.posts[first].tolist(), letters.spellings(first, end), strict=True)
        wanted &= [piece not in pieces for piece in own]
    return letters.keys(first[wanted], end[wanted])


def _choices(examples: Examples, base: Segmenter) -> _SplitChoices:
    letters, own = examples.letters, [piece.rewrite for piece in examples.pieces]
    listed = dict.fromkeys([*base.rewrites, *own, *(rewrite.of_ending for rewrite in own)])
    numbers = {rewrite: n for n, rewrite in enumerate(listed)}
    rows, joined = places(letters), examples.cuts[examples.end] == JOINED
    return _SplitChoices(
        rewrites=list(numbers),
        gap_keys=gap_places(letters, rows),
        cuts=np.where(examples.mended, MISSING_SPACE, examples.cuts),
        piece_keys=piece_places(letters, rows, examples.first, examples.end, joined),
        rewrite_numbers=np.array([numbers[rewrite] for rewrite in own]),
    )


def _blank() -> Segmenter:
    """A segmenter that has learnt nothing, and so splits as the rules do."""
    no_keys = KeyTable(np.zeros(0, np.uint64))
    no_numbers = KeyedNumbers(no_keys, np.zeros(0, np.int32))
    return Segmenter(
        labels=[Label(tags="", joined=False, rewritten=False)],
        lexicon=PieceLexicon(no_keys, np.zeros((0, 2), np.int32)),
        conventions=SplitConventions(
            departures=no_numbers, joins=no_numbers, agreed_joins=no_numbers
        ),
        gaps=TemplateWeights(features.GAP_TEMPLATES, no_keys, np.zeros(0, np.float32)),
        spans=TemplateWeights(features.SPAN_TEMPLATES, no_keys, np.zeros((0, 2), np.float32)),
        transitions=np.zeros((1, 1), np.float32),
        rewrites=[UNCHANGED],
        endings={},
        openings={},
        habits=[],
        known_cuts=no_numbers,
        known_rewrites=no_numbers,
        known_words=no_keys,
        probe=None,
        one_apostrophe=True,
    )


def _label_of(piece: TreePiece) -> Label:
    tags = piece.tags
    # Words of one letter have other neighbours than longer ones, so their labels are kept apart.
    if len(piece.form) == 1:
        tags += "/1"
    return Label(tags, joined=piece.joined, rewritten=piece.rewrite.of_ending != UNCHANGED)


def _labels(pieces: Sequence[TreePiece], known: list[Label]) -> tuple[list[Label], Array]:
    """The labels, after those that are known, and each piece's number. Rare tags are pooled."""
    own = [_label_of(piece) for piece in pieces]
    names, numbers = list(known), {}
    for seen, count in Counter(own).most_common():
        label = seen
        if label not in names and (count < _LEAST_LABEL or len(names) >= _MOST_LABELS):
            label = label._replace(tags="")
        if label not in names:
            names.append(label)
        numbers[seen] = names.index(label)
    return names, np.array([numbers[seen] for seen in own])


def _endings(pieces: Sequence[TreePiece], rewrites: list[Rewrite]) -> dict[tuple[bool, str], int]:
    """For each ending, the place among the `rewrites` of the commonest one that changes it."""
    numbers = {rewrite: number for number, rewrite in enumerate(rewrites)}
    counts: Counter[tuple[tuple[bool, str], int]] = Counter()
    for piece in pieces:
        if number := numbers[piece.rewrite.of_ending]:
            text = f"^{piece.form.lower()}"[-LONGEST_ENDING:]
            for start in range(len(text) - len(piece.rewrite.ending) + 1):
                counts[(piece.joined, text[start:]), number] += 1
    return dict(entry for entry, _ in reversed(counts.most_common()))


def _openings(pieces: Sequence[TreePiece]) -> dict[str, str]:
    """The letter that each vowel sign most often stands for at the start of a piece."""
    counts = Counter(piece.rewrite[2:] for piece in pieces if piece.rewrite.opening)
    return {opening: letter for (opening, letter), _ in reversed(counts.most_common())}


def _habits(pieces: Sequence[TreePiece], rewrites: list[Rewrite], known: list[int]) -> list[int]:
    """The numbers of the rewrites that a joined piece nearly always takes if it has their ending.

    A Spanish gerund loses its accent so: *diciéndo-le* is *diciendo* and *le*.
    """
    joined = [piece for piece in pieces if piece.joined]
    taken = Counter(piece.rewrite.of_ending for piece in joined)
    habits = []
    for number, rewrite in enumerate(rewrites):
        if len(rewrite.ending) >= _SHORTEST_HABIT and (taken[rewrite] or number in known):
            fitting = sum(piece.form.lower().endswith(rewrite.ending) for piece in joined)
            if taken[rewrite] >= _HABITUAL * fitting:
                habits.append(number)
    return habits


def _features(
    base: TemplateWeights, keys_of: Callable[[slice], Array], right: Array, least: int
) -> tuple[KeyTable, Array]:
    """The features of `base` and the new ones worth keeping, and their numbers [example, template].

    A feature is kept if it is seen `least` times, or on an example that is `right` [example].
    """
    parts = (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(right) or 1, _ROWS_AT_ONCE))
    keys, rows = distinct_in(map(keys_of, parts))
    counts = np.zeros(len(keys) + 1, np.int32)
    np.add.at(counts, rows.ravel(), np.int32(1))
    counts[rows[right]] = least
    wanted = np.concatenate([base.keys.keys, keys[counts[:-1] >= least]])
    table = KeyTable(distinct(wanted)[0])
    return table, renumber(rows, len(keys), np.arange(len(keys)), table.find(keys))


def _learn_gaps(
    examples: Examples,
    conventions: SplitConventions,
    ignored: Array,
    summaries: Summaries,
    base: TemplateWeights,
    random: np.random.Generator,
) -> tuple[TemplateWeights, Array]:
    """The weights, and each gap's score [row] by weights that did not learn its post."""
    letters = examples.letters
    scores, gaps = open_gaps(letters, conventions, contexts(letters))
    gaps = gaps[~ignored[gaps]]
    cut, priors = examples.cuts[gaps] != UNCUT, rule_scores(letters, gaps)
    keys, rows = _features(
        base,
        keys_of=lambda part: features.gap_keys(base.templates, letters, summaries, gaps[part]),
        right=cut,
        least=1,
    )
    state = random.integers(1 << 62, size=1, dtype=np.uint64)

    def fit(chosen: Array) -> Array:
        weights = np.zeros(len(keys) + 1, np.float32)
        weights[: len(base.keys)] = _BORROWED * base.values
        squares = np.full(len(keys), _FIRST_SQUARE, np.float32)
        for _ in range(_GAP_EPOCHS):
            order = random.permutation(np.flatnonzero(chosen))
            segmenting.learn_gaps(
                rows=rows,
                priors=priors,
                cuts=cut,
                order=order,
                weights=weights,
                squares=squares,
                rate=_GAP_RATE,
                dropout=_GAP_DROPOUT,
                random=state,
            )
        return weights

    for fold in range(_GAP_FOLDS):
        held = letters.posts[gaps] % _GAP_FOLDS == fold
        scores[gaps[held]] = priors[held] + fit(~held)[rows[held]].sum(axis=1)
    weights = fit(np.ones(len(gaps), bool))[:-1]
    return _pruned(base.templates, keys, weights), scores.clip(-SETTLED, SETTLED)


def _learn_spans(
    examples: Examples,
    labels: Array,
    size: int,
    summaries: Summaries,
    scores: Array,
    base: Segmenter,
    random: np.random.Generator,
    progress: Progress,
) -> tuple[TemplateWeights, Array]:
    """The CRF's weights, and its transitions [label, label].

    `labels` [piece] holds numbers below `size`, and `scores` [row] the log odds of each cut.
    """
    letters, templates = examples.letters, base.spans.templates
    lattice = Lattice.of(letters, scores, examples.cuts != UNCUT)
    first, end = lattice.first, lattice.end
    pieces = np.searchsorted(examples.end, end)
    right = (examples.first[pieces] == first) & (examples.end[pieces] == end)
    gold = np.where(right, labels[pieces], -1)

    def keys_of(part: slice) -> Array:
        return features.span_keys(templates, letters, summaries, first[part], end[part])

    keys, rows = _features(base.spans, keys_of, right, _LEAST_FEATURE)
    weights, known = np.zeros((len(keys), size + 1), np.float32), len(base.labels)
    weights[: len(base.spans.keys), [*range(known), size]] = _BORROWED * base.spans.values
    transitions = np.zeros((size, size), np.float32)
    transitions[:known, :known] = _BORROWED * base.transitions
    squares = np.full(len(keys), _FIRST_SQUARE, np.float32)
    state = random.integers(1 << 62, size=1, dtype=np.uint64)
    for epoch in range(_SPAN_EPOCHS):
        progress.step(epoch / _SPAN_EPOCHS)
        order = random.permutation(len(letters.starts) - 1)
        segmenting.learn_spans(
            rows=rows,
            spans=lattice.spans,
            starts=lattice.starts,
            priors=_GAP_TRUST * scores[end],
            gold=gold,
            order=order,
            weights=weights,
            squares=squares,
            transitions=transitions,
            rate=_SPAN_RATE,
            dropout=_SPAN_DROPOUT,
            random=state,
        )
    return _pruned(templates, keys, weights), transitions


def _pruned(templates: tuple[str, ...], keys: KeyTable, weights: Array) -> TemplateWeights:
    """The weights without the features that hardly moved, which are most of them."""
    kept = (abs(weights) > _SMALLEST).any(axis=tuple(range(1, weights.ndim)))
    return TemplateWeights(templates, KeyTable(keys.keys[kept]), rounded(weights[kept]))
