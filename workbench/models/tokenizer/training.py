"""Learning to split from trees, from nothing or onwards from what borrowed trees taught."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto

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


class Source(Enum):
    """What trees are to the segmenter that they build on."""

    #: Another treebank. Its tokens are not remembered one by one.
    BORROWED = auto()
    #: All the user's trees, which overrule borrowed ones.
    OWN = auto()
    #: A few more of the user's.
    CORRECTIONS = auto()


def learn(
    trees: Iterable[Sentence],
    base: Segmenter | None,
    source: Source,
    encoder: Encoder | None,
    seed: int,
    progress: Progress,
) -> Segmenter | None:
    """Learn onwards from `base`, if there is one."""
    examples = Examples.of(trees)
    if not examples.pieces:
        return base
    base, letters, random = base or _blank(), examples.letters, np.random.default_rng(seed)
    if source is Source.OWN:
        base = _weakened(base)
    names, labels = _labels(examples.pieces, base.labels)
    lexicon, summaries = base.lexicon.extended(examples, labels, len(names))
    conventions = base.conventions.extended(
        examples, source is Source.BORROWED, source is Source.OWN
    )
    progress.step(0.2)
    gaps, scores = _learn_gaps(examples, conventions, summaries, base.gaps, random)
    cut, stage = examples.cuts != UNCUT, progress.part(0.3, 0.8 if encoder else 0.3)
    probe = GapProbe.fit(encoder, letters, scores, cut, stage) if encoder else base.probe
    stage = progress.part(0.8 if encoder else 0.3, 1)
    spans, transitions = _learn_spans(
        examples, labels, len(names), summaries, scores, base, random, stage
    )
    rewrites = [piece.rewrite for piece in examples.pieces]
    numbers = {rewrite: n for n, rewrite in enumerate(dict.fromkeys([*base.rewrites, *rewrites]))}
    endings = base.endings | _endings(examples.pieces, numbers)
    known = base.known_cuts, base.known_rewrites
    if source is not Source.BORROWED:
        rows, joined = places(letters), examples.cuts[examples.end] == JOINED
        pieces = piece_places(letters, rows, examples.first, examples.end, joined)
        cuts = gap_places(letters, rows), examples.cuts
        rewritten = pieces, np.array([numbers[rewrite] for rewrite in rewrites])
        if source is Source.OWN:
            known = Table.unanimous(*cuts), Table.unanimous(*rewritten)
        else:
            known = base.known_cuts.updated(*cuts), base.known_rewrites.updated(*rewritten)
    return Segmenter(
        names, lexicon, conventions, gaps, spans, transitions, list(numbers), endings, *known, probe
    )


def _blank() -> Segmenter:
    keys = KeyTable(np.zeros(0, np.uint64))
    table = Table(keys, np.zeros(0, np.int32))
    return Segmenter(
        [],
        Lexicon(keys, np.zeros((0, 1), np.int32)),
        Conventions(table, table),
        Weights(features.GAP_TEMPLATES, keys, np.zeros(0, np.float32)),
        Weights(features.SPAN_TEMPLATES, keys, np.zeros((0, 1), np.float32)),
        np.zeros((0, 0), np.float32),
        [UNCHANGED],
        {},
        table,
        table,
        None,
    )


def _weakened(base: Segmenter) -> Segmenter:
    gaps, spans = (replace(w, values=_BORROWED * w.values) for w in (base.gaps, base.spans))
    return replace(base, gaps=gaps, spans=spans, transitions=_BORROWED * base.transitions)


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


def _endings(pieces: Sequence[Piece], numbers: dict[Rewrite, int]) -> dict[tuple[bool, str], int]:
    counts: Counter[tuple[tuple[bool, str], int]] = Counter()
    for piece in pieces:
        if piece.rewrite != UNCHANGED:
            text = f"^{piece.form.lower()}"[-LONGEST_ENDING:]
            for start in range(len(text) - len(piece.rewrite.ending) + 1):
                counts[(piece.joined, text[start:]), numbers[piece.rewrite]] += 1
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
    examples: Examples, conventions: Conventions, summaries: Summaries, base: Weights,
    random: np.random.Generator,
) -> tuple[Weights, Array]:  # fmt: skip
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
        weights[: len(base.keys)] = base.values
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
    examples: Examples, labels: Array, size: int, summaries: Summaries, scores: Array,
    base: Segmenter, random: np.random.Generator, progress: Progress,
) -> tuple[Weights, Array]:  # fmt: skip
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
    weights[: len(base.spans.keys), [*range(known), size]] = base.spans.values
    transitions = np.zeros((size, size), np.float32)
    transitions[:known, :known] = base.transitions
    squares = np.full(len(keys), _FIRST_SQUARE, np.float32)
    state = random.integers(1 << 62, size=1, dtype=np.uint64)
    for epoch in range(_SPAN_EPOCHS):
        progress.step(epoch / _SPAN_EPOCHS)
        order = random.permutation(len(letters.starts) - 1)
        segmenting.learn_spans(
            rows, lattice.spans, lattice.starts, _GAP_TRUST * scores[end], gold, order, weights,
            squares, transitions, _SPAN_RATE, _SPAN_DROPOUT, state,
        )  # fmt: skip
    return _pruned(templates, keys, weights), transitions


def _pruned(templates: tuple[str, ...], keys: KeyTable, weights: Array) -> Weights:
    """Without the features that hardly moved, which are most of them."""
    kept = (abs(weights) > _SMALLEST).any(axis=tuple(range(1, weights.ndim)))
    return Weights(templates, KeyTable(keys.keys[kept]), rounded(weights[kept]))
