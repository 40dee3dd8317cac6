"""Learning to split from trees, from nothing or onwards from what borrowed trees taught."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.models.arrays import Array, rounded
from workbench.models.encoder.vectors import Encoder
from workbench.models.kernels import segmenting
from workbench.models.tagger.keys import KeyTable, distinct, distinct_in, renumber
from workbench.models.tokenizer import features
from workbench.models.tokenizer.conventions import (
    Conventions,
    Table,
    contexts,
    gap_places,
    piece_places,
    places,
)
from workbench.models.tokenizer.examples import Examples
from workbench.models.tokenizer.lattice import SETTLED, Lattice, rule_scores
from workbench.models.tokenizer.letters import JOINED, UNCUT
from workbench.models.tokenizer.lexicon import Lexicon, Summaries
from workbench.models.tokenizer.pieces import UNCHANGED, Piece, Rewrite
from workbench.models.tokenizer.probe import GapProbe
from workbench.models.tokenizer.segmenter import (
    LONGEST_ENDING,
    Label,
    Segmenter,
    Weights,
    open_gaps,
)
from workbench.progress import Progress
from workbench.treebank.sentence import Sentence

_GAP_EPOCHS, _GAP_RATE, _GAP_DROPOUT = 5, 0.2, 0.3
_SPAN_EPOCHS, _SPAN_RATE, _SPAN_DROPOUT = 8, 0.1, 0.5
_GAP_FOLDS = 4
_GAP_TRUST = 0.15
_FIRST_SQUARE = 0.1
#: How much of a borrowed weight is kept when the user's trees take over.
_BORROWED = 0.7
# A label or a feature must be seen this often, unless the feature is on a right span.
_LEAST_LABEL, _LEAST_FEATURE = 3, 4
_MOST_LABELS = 40
_ROWS_AT_ONCE = 50_000
_SMALLEST = 0.05


def learn(
    trees: Iterable[Sentence],
    base: Segmenter | None,
    borrowed: bool,
    encoder: Encoder | None,
    seed: int,
    progress: Progress,
) -> Segmenter | None:
    """Learn onwards from `base`. The tokens of `borrowed` trees are not remembered one by one."""
    examples = Examples.of(trees)
    if not examples.pieces:
        return base
    base, random = base or _blank(), np.random.default_rng(seed)
    names, labels = _labels(examples.pieces, base.labels)
    lexicon, summaries = base.lexicon.extended(examples, labels, len(names))
    conventions = base.conventions.extended(examples, borrowed)
    progress.step(0.2)
    gaps, scores = _learn_gaps(examples, conventions, summaries, base.gaps, random)
    probe, cut = None, examples.cuts != UNCUT
    if encoder:
        probe = GapProbe.fit(encoder, examples.letters, scores, cut, progress.part(0.3, 0.7))
    spans, transitions = _learn_spans(
        examples, labels, len(names), summaries, scores, base, random, progress.part(0.7, 1)
    )
    rewrites, cuts, rewritten = _choices(examples, base)
    known, words = (base.known_cuts, base.known_rewrites), base.known_words
    if not borrowed:
        known = Table.unanimous(*cuts), Table.unanimous(*rewritten)
        words = _hard_words(examples, lexicon, scores)
    endings = base.endings | _endings(examples.pieces, rewritten[1])
    return Segmenter(
        names,
        lexicon,
        conventions,
        gaps,
        spans,
        transitions,
        rewrites,
        endings,
        *known,
        words,
        probe,
    )


def remember(trees: Iterable[Sentence], base: Segmenter | None) -> Segmenter | None:
    """Add the trees' words and tokens, the latest winning, but leave the weights as they are.

    Corrections alone are no fair sample of text: weights that learnt them would split everything.
    """
    examples = Examples.of(trees)
    if not examples.pieces:
        return base
    base = base or _blank()
    rewrites, cuts, rewritten = _choices(examples, base)
    return replace(
        base,
        known_words=KeyTable(
            distinct(np.append(base.known_words.keys, _missed(examples, base)))[0]
        ),
        rewrites=rewrites,
        known_cuts=base.known_cuts.updated(*cuts),
        known_rewrites=base.known_rewrites.updated(*rewritten),
    )


def _hard_words(examples: Examples, lexicon: Lexicon, scores: Array) -> KeyTable:
    """The words of scripts without spaces that the scores cut up, though the trees never do."""
    letters, first, end = examples.letters, examples.first, examples.end
    cuts = np.cumsum(scores > 0)
    counts = lexicon.counts[lexicon.words.find(letters.keys(first, end))]
    hard = (cuts[end - 1] > cuts[first]) & (counts[:, 1:].sum(axis=1) >= counts[:, 0])
    return KeyTable(distinct(letters.keys(first, end)[hard & letters.unspaced[first]])[0])


def _missed(examples: Examples, base: Segmenter) -> Array:
    """The keys of the longer words of scripts without spaces that `base` does not find."""
    letters, first, end = examples.letters, examples.first, examples.end
    wanted = letters.unspaced[first] & (end - first > 1)
    if wanted.any():
        found = replace(base, probe=None).segment(examples.posts)
        pieces = set(zip(found.posts, found.forms, strict=True))
        own = zip(letters.posts[first].tolist(), letters.spellings(first, end), strict=True)
        wanted &= [piece not in pieces for piece in own]
    return letters.keys(first[wanted], end[wanted])


def _choices(
    examples: Examples, base: Segmenter
) -> tuple[list[Rewrite], tuple[Array, Array], tuple[Array, Array]]:
    """All the rewrites; the key and cut of each gap; and the key and rewrite of each piece."""
    letters, own = examples.letters, [piece.rewrite for piece in examples.pieces]
    numbers = {rewrite: n for n, rewrite in enumerate(dict.fromkeys([*base.rewrites, *own]))}
    rows, joined = places(letters), examples.cuts[examples.end] == JOINED
    pieces = piece_places(letters, rows, examples.first, examples.end, joined)
    rewritten = np.array([numbers[rewrite] for rewrite in own])
    return list(numbers), (gap_places(letters, rows), examples.cuts), (pieces, rewritten)


def _blank() -> Segmenter:
    keys = KeyTable(np.zeros(0, np.uint64))
    table = Table(keys, np.zeros(0, np.int32))
    return Segmenter(
        [Label("", False, False)],
        Lexicon(keys, np.zeros((0, 2), np.int32)),
        Conventions(table, table),
        Weights(features.GAP_TEMPLATES, keys, np.zeros(0, np.float32)),
        Weights(features.SPAN_TEMPLATES, keys, np.zeros((0, 2), np.float32)),
        np.zeros((1, 1), np.float32),
        [UNCHANGED],
        {},
        table,
        table,
        keys,
        None,
    )


def _labels(pieces: Sequence[Piece], known: list[Label]) -> tuple[list[Label], Array]:
    """The labels, after those that are known, and each piece's number. Rare tags are pooled."""
    # Words of one letter have other neighbours than longer ones, so their labels are apart.
    own = [
        (piece.tags + "/1" * (len(piece.form) == 1), piece.joined, piece.rewrite != UNCHANGED)
        for piece in pieces
    ]
    names, numbers = list(known), {}
    for fields, count in Counter(own).most_common():
        label = Label(*fields)
        if label not in names and (count < _LEAST_LABEL or len(names) >= _MOST_LABELS):
            label = label._replace(tags="")
        if label not in names:
            names.append(label)
        numbers[fields] = names.index(label)
    return names, np.array([numbers[fields] for fields in own])


def _endings(pieces: Sequence[Piece], numbers: Array) -> dict[tuple[bool, str], int]:
    counts: Counter[tuple[tuple[bool, str], int]] = Counter()
    for piece, number in zip(pieces, numbers.tolist(), strict=True):
        if piece.rewrite != UNCHANGED:
            text = f"^{piece.form.lower()}"[-LONGEST_ENDING:]
            for start in range(len(text) - len(piece.rewrite.ending) + 1):
                counts[(piece.joined, text[start:]), number] += 1
    return dict(entry for entry, _ in reversed(counts.most_common()))


def _features(
    base: Weights, keys_of: Callable[[slice], Array], right: Array, least: int
) -> tuple[KeyTable, Array]:
    """The features of `base` and then the new ones worth keeping, and each example's rows."""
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
    conventions: Conventions,
    summaries: Summaries,
    base: Weights,
    random: np.random.Generator,
) -> tuple[Weights, Array]:
    """The weights, and each gap's score by weights that did not learn its post."""
    letters = examples.letters
    scores, gaps = open_gaps(letters, conventions, contexts(letters))
    cut, priors = examples.cuts[gaps] != UNCUT, rule_scores(letters, gaps)
    keys, rows = _features(
        base, lambda part: features.gap_keys(base.templates, letters, summaries, gaps[part]), cut, 1
    )
    state = random.integers(1 << 62, size=1, dtype=np.uint64)

    def fit(chosen: Array) -> Array:
        weights = np.zeros(len(keys) + 1, np.float32)
        weights[: len(base.keys)] = _BORROWED * base.values
        squares = np.full(len(keys), _FIRST_SQUARE, np.float32)
        for _ in range(_GAP_EPOCHS):
            order = random.permutation(np.flatnonzero(chosen))
            segmenting.learn_gaps(
                rows, priors, cut, order, weights, squares, _GAP_RATE, _GAP_DROPOUT, state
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
) -> tuple[Weights, Array]:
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
            rows,
            lattice.spans,
            lattice.starts,
            _GAP_TRUST * scores[end],
            gold,
            order,
            weights,
            squares,
            transitions,
            _SPAN_RATE,
            _SPAN_DROPOUT,
            state,
        )
    return _pruned(templates, keys, weights), transitions


def _pruned(templates: tuple[str, ...], keys: KeyTable, weights: Array) -> Weights:
    """Without the features that hardly moved, which are most of them."""
    kept = (abs(weights) > _SMALLEST).any(axis=tuple(range(1, weights.ndim)))
    return Weights(templates, KeyTable(keys.keys[kept]), rounded(weights[kept]))
