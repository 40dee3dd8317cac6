"""Tuning an encoder on trees, and giving it a vote in a model's tokenizer, tagger and parser.

The other voters read the frozen encoder. So they never learn to trust vectors that already know
their training trees, and can be trained again while the tuned encoder stays as it is.
"""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.examples import UNKNOWN, Example, Labels, RawExample
from workbench.models.encoder.tuning.tuned import TunedEncoder, Votes
from workbench.models.model import Model
from workbench.models.parsers.fine_tuned import FineTuned
from workbench.models.parsers.settings import FineTunedSettings
from workbench.models.recipe import Recipe
from workbench.models.tagger.tuned import known_tags
from workbench.models.tokenizer.examples import Examples
from workbench.models.tokenizer.letters import INSIDE, START, UNCUT
from workbench.models.tokenizer.pieces import is_decided
from workbench.progress import Progress
from workbench.treebank.sentence import Sentence

#: A tuning serves until the trees that are new or changed number this share of the user's.
_OUTGROWN = 0.25
#: Splitting is learnt if the rules miss the start of this share of the words. Each pass then
#: reads that share of the raw texts, up to a limit.
_LEAST_MISSED, _MOST_RAW = 0.05, 0.25
#: The share of the pieces that is hidden. A student that saw all its teacher saw would only copy.
_MASKED, _MASKED_OF_STUDENT = 0.06, 0.15


def tune(
    recipe: Recipe,
    trees: Sequence[Sentence],
    weights: Sequence[float],
    base: TunedEncoder | None,
    progress: Progress,
    automatic: Sequence[Sentence] = (),
) -> TunedEncoder:
    """Tune on whole or partial trees: afresh, or on from `base`.

    With `automatic` trees it learns all the trees first, and then briefly `trees` alone.
    """
    if not automatic:
        return _stage(recipe, trees, weights, base, _MASKED, progress)
    every, counted = [*trees, *automatic], [*weights, *[1.0] * len(automatic)]
    base = _stage(recipe, every, counted, base, _MASKED_OF_STUDENT, progress.part(0, 0.85))
    tuned = _stage(recipe, trees, weights, base, _MASKED, progress.part(0.85, 1))
    return replace(tuned, trees=base.trees)


def _stage(
    recipe: Recipe,
    trees: Sequence[Sentence],
    weights: Sequence[float],
    base: TunedEncoder | None,
    masked: float,
    progress: Progress,
) -> TunedEncoder:
    options: FineTunedSettings = recipe.options
    progress.step(0, "Tuning the encoder")
    encoder = options.open_tuned()
    from workbench.models.encoder.tuning import training

    examples = [
        Example(tree, tags, whole, weight)
        for tree, (tags, whole), weight in zip(trees, known_tags(trees), weights, strict=True)
        if tree.words
    ]
    labels = Labels.of(examples, base.labels if base else None)
    raw, missed = _raw_examples([] if options.spaces_only else trees)
    splits = missed >= _LEAST_MISSED
    learnt = training.tune(
        encoder,
        labels,
        examples,
        raw if splits else [],
        min(missed, _MOST_RAW),
        (base.labels, base.weights) if base else None,
        options.tuning_epochs,
        masked,
        recipe.seed,
        progress,
    )
    return TunedEncoder(encoder, labels, learnt, splits, _digests(trees), Votes())


def reusable(
    model: Model | None,
    recipe: Recipe,
    trees: Sequence[Sentence],
    borrowed: Model | None,
    automatic: Sequence[Sentence] = (),
) -> TunedEncoder | None:
    """The model's tuned encoder, if it has learnt nearly all these trees and no others."""
    if not (model and model.tuned and model.trained_on):
        return None
    stages = {stage.source if stage else None for stage in (model.borrowed, borrowed)}
    if len(stages) > 1 or (model.recipe.options, model.recipe.seed) != (
        recipe.options,
        recipe.seed,
    ):
        return None
    learnt, present = model.tuned.trees, _digests([*trees, *automatic])
    gone, new = ~np.isin(learnt[:, 0], present[:, 0]), ~np.isin(present[:, 1], learnt[:, 1])
    outgrown = new.sum() >= _OUTGROWN * (len(learnt) - len(automatic))
    return None if gone.any() or outgrown else model.tuned


def with_tuned(model: Model, tuned: TunedEncoder | None) -> Model:
    if not (tuned and isinstance(model.parser, FineTuned)):
        return model
    tokenizer = replace(model.tokenizer, tuned=tuned if tuned.splits else None)
    return replace(model, tuned=tuned, tokenizer=tokenizer)


def _raw_examples(trees: Sequence[Sentence]) -> tuple[list[RawExample], float]:
    """The texts whose splits no model made, and the share of their words that the rules miss."""
    examples = Examples.of(filter(is_decided, trees))
    letters, cut = examples.letters, examples.cuts != UNCUT
    cuts, gaps = np.full(len(letters.text), UNKNOWN), letters.gaps != START
    cuts[letters.offsets[gaps] - 1] = cut[gaps]
    raw = [
        RawExample(letters.text[start : end - 1], cuts[start : end - 1])
        for start, end in itertools.pairwise(letters.origins.tolist())
    ]
    return raw, float((cut & (letters.gaps == INSIDE)).sum() / max(1, len(examples.pieces)))


def _digests(trees: Sequence[Sentence]) -> Array:
    def digest(text: str) -> bytes:
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()

    digests = b"".join(
        digest("".join(tree.spelled.split()))
        + digest(
            repr([(w.form, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in tree.words])
        )
        for tree in trees
    )
    return np.frombuffer(digests, "<i8").reshape(-1, 2)
