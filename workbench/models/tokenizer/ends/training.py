"""Learning where sentences end, from trees laid end to end as running text."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from workbench.models.arrays import Array, rounded
from workbench.models.kernels import segmenting
from workbench.models.tagger.keys import KeyTable, distinct, hashed
from workbench.models.tokenizer.conventions import KeyedNumbers
from workbench.models.tokenizer.ends.chunks import (
    Chunks,
    always_stopped,
    as_running_text,
    digest,
    stopped_word,
)
from workbench.models.tokenizer.ends.divider import BY_RULES, Divider
from workbench.models.tokenizer.ends.weights import (
    TAG_BASE,
    TEMPLATES,
    EndWeights,
    feature_keys,
    priors,
    word_keys,
)
from workbench.models.tokenizer.pieces import TreePiece, is_decided, pieces_of
from workbench.models.tokenizer.segmenter import TemplateWeights
from workbench.treebank.documents import begins_paragraph
from workbench.treebank.sentence import Sentence

_EPOCHS = 8
_RATE = 0.15
_DROPOUT = 0.3
_FIRST_SQUARE = 1.0
#: This share of a borrowed weight is kept when the user's trees take over.
_BORROWED = 0.7
#: A feature is dropped if its weight is no further from 0 than this.
_SMALLEST = 0.02
#: At most so many trees are learnt from.
_MOST_TREES = 3000
#: A sentence ends where the probability is above the first of these. Where most ends are not
#: marked, few are ever that likely, and the second gives sentences of the usual length.
_THRESHOLD, _UNMARKED_THRESHOLD = 0.55, 0.19


def learn(trees: Sequence[Sentence], base: Divider = BY_RULES, seed: int = 0) -> Divider:
    """Learn, onwards from `base`, from the trees whose words a person has vouched for."""
    trees = _ending_by_themselves([tree for tree in trees if tree.words and is_decided(tree)])
    trees = trees[:: 1 + len(trees) // (_MOST_TREES + 1)]
    cut = list(map(pieces_of, trees))
    texts = [text for text, _ in cut]
    if not any(texts):
        return base
    random = np.random.default_rng(seed)
    laid = list(filter(str.strip, map(as_running_text, trees, texts)))
    # The first sentence comes once more, so that the last has an end too.
    firsts = list(accumulate(map(len, laid), initial=0))
    chunks = Chunks.of("".join([*laid, laid[0]]), firsts)
    is_end = np.isin(chunks.starts, firsts)
    tags = _usual_tags(cut, base.weights.tags if base.weights else None)
    weights = _fit(chunks, is_end, tags, base.weights, random)
    is_marked = 2 * np.count_nonzero(is_end & (priors(chunks) > 0)) > len(laid)
    threshold = _THRESHOLD if is_marked else _UNMARKED_THRESHOLD
    return Divider(EndWeights(weights, tags, threshold), _stops(chunks, is_end, base))


def _ending_by_themselves(trees: list[Sentence]) -> list[Sentence]:
    """Leave out what is a whole paragraph, as a heading is, unless most of the trees are.

    Nothing in a heading shows its end, so it would teach that sentences end anywhere.
    """
    opens = [begins_paragraph(tree) for tree in trees]
    pairs = zip(trees, opens, [*opens[1:], False][: len(trees)], strict=True)
    kept = [tree for tree, is_first, is_last in pairs if not (is_first and is_last)]
    return kept if 2 * len(kept) > len(trees) else trees


def _usual_tags(
    cut: Sequence[tuple[str, list[TreePiece]]], known: KeyedNumbers | None
) -> KeyedNumbers:
    """The commonest first and last tags of the words that occur more than once.

    The others stay unknown, so that training meets unknown words as new text will.
    """
    seen: Counter[tuple[str, str, str]] = Counter()
    for text, pieces in cut:
        chunk: list[str] = []
        for piece in pieces:
            start = piece.start
            if any(map(str.isalnum, piece.form)):
                chunk += piece.tags.split()
            end = start + len(piece.form)
            if chunk and text[end : end + 1] in ("", " "):
                seen[text[text.rfind(" ", 0, end) + 1 : end], chunk[0], chunk[-1]] += 1
                chunk = []
    counts: Counter[tuple[int, int]] = Counter()
    if seen:
        texts, firsts, lasts = zip(*seen, strict=True)
        first, last = (hashed(tags) % (TAG_BASE - 2) + 1 for tags in (firsts, lasts))
        pairs = zip(word_keys(texts).tolist(), (first * TAG_BASE + last).tolist(), strict=True)
        for pair, count in zip(pairs, seen.values(), strict=True):
            counts[pair] += count
    # The commonest pair comes last, and so replaces the others of its word.
    usual = [pair for pair, count in reversed(counts.most_common()) if count > 1]
    known = known or KeyedNumbers(KeyTable(np.zeros(0, np.uint64)), np.zeros(0, np.int32))
    keys = np.array([word for word, _ in usual], np.uint64)
    return known.updated(keys, np.array([tags for _, tags in usual], np.int32))


def _fit(
    chunks: Chunks,
    is_end: Array,
    tags: KeyedNumbers,
    base: EndWeights | None,
    random: np.random.Generator,
) -> TemplateWeights:
    templates = base.weights.templates if base else TEMPLATES
    known = base.weights.keys.keys if base else np.zeros(0, np.uint64)
    found = feature_keys(templates, chunks, tags)
    keys, rows = distinct(np.concatenate([known, found.ravel()]))
    weights = np.zeros(len(keys), np.float32)
    if base:
        weights[: len(known)] = _BORROWED * base.weights.values
    squares = np.full(len(keys), _FIRST_SQUARE, np.float32)
    state = random.integers(1 << 62, size=1, dtype=np.uint64)
    by_rules = priors(chunks)
    for _ in range(_EPOCHS):
        segmenting.learn_gaps(
            rows=rows[len(known) :].reshape(found.shape),
            priors=by_rules,
            cuts=is_end,
            order=1 + random.permutation(len(is_end) - 1),
            weights=weights,
            squares=squares,
            rate=_RATE,
            dropout=_DROPOUT,
            random=state,
        )
    kept = abs(weights) > _SMALLEST
    return TemplateWeights(templates, KeyTable(keys[kept]), rounded(weights[kept]))


def _stops(chunks: Chunks, is_end: Array, base: Divider) -> dict[int, bool]:
    """The abbreviations: words that nearly always have a stop, and never end a sentence."""
    ending: set[str] = set()
    inner: set[str] = set()
    for chunk, ends in zip(chunks.texts, is_end[1:].tolist(), strict=False):
        if word := stopped_word(chunk):
            (ending if ends else inner).add(word)
    refuted = set(map(digest, ending))
    kept = {word: ends for word, ends in base.stops.items() if word not in refuted}
    return kept | dict.fromkeys(map(digest, always_stopped(inner - ending, chunks.texts)), False)
