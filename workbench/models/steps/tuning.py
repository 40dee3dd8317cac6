"""The step that tunes a pretrained encoder, which then votes in the tokenizer, tagger and parser.

Those steps learn from the frozen encoder alone. So they never come to trust vectors that already
know their training trees, and can be trained again while the tuned encoder stays as it is.
"""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.encoder.tuning.examples import (
    UNKNOWN,
    Labels,
    SplittingExample,
    TuningExample,
)
from workbench.models.encoder.tuning.tuned import FOREIGN_VOTES, TunedEncoder, Votes
from workbench.models.parsers.settings import FineTunedSettings
from workbench.models.recipe import Recipe
from workbench.models.steps.clusters import ClusterStep
from workbench.models.steps.step import Pipeline, Step, TrainingJob
from workbench.models.tagger.tuned import known_tags
from workbench.models.tokenizer.examples import Examples
from workbench.models.tokenizer.letters import INSIDE, START, UNCUT
from workbench.models.tokenizer.pieces import is_decided
from workbench.progress import SILENT, Progress
from workbench.treebank.sentence import Sentence

#: A tuning serves until the trees that are new or changed number this share of the user's.
_OUTGROWN = 0.25
#: Splitting is learnt if the rules miss the start of at least this share of the words.
_LEAST_MISSED = 0.05
#: Each pass reads as large a share of the raw texts as the rules miss of the words, up to this.
_MOST_RAW = 0.25
#: For a language that it does not know, the encoder's layers above this share add nothing.
_FOREIGN_LAYERS = 0.6
#: This share of the encoder's pieces is hidden while it learns.
_MASKED = 0.06
#: More is hidden in automatic trees: a student that saw all its teacher saw would only copy.
_MASKED_OF_STUDENT = 0.15


@dataclass(frozen=True)
class TuningStep(Step):
    """It goes on from the weights of a borrowed model's tuned encoder."""

    name = "tuning"
    needs = ("word clusters",)
    gives = ("tuned encoder",)
    # Its lemma rules hold endings, but never those of a link or a user's name.
    stored_words = {}
    activity = "Tuning the encoder"
    effort = 6.0

    tuned: TunedEncoder

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return isinstance(recipe.options, FineTunedSettings)

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        recipe, data, borrowed = job.recipe, job.data, tuned_encoder(job.borrowed)
        trees, weights = data.trees, data.tree_weights
        tuning = partial(tune, recipe, is_foreign=inputs[ClusterStep].lexicon.is_foreign_to_encoder)
        if not data.automatic:
            return cls(tuning(trees, weights, start=borrowed, progress=progress))
        taught = tuning(
            [*trees, *data.automatic],
            weights + [1.0 for _ in data.automatic],
            start=borrowed,
            masked=_MASKED_OF_STUDENT,
            progress=progress.part(0, 0.85),
        )
        tuned = tuning(trees, weights, start=taught, progress=progress.part(0.85, 1))
        return cls(replace(tuned, trees=taught.trees))

    def still_serves(self, job: TrainingJob) -> bool:
        """It serves if it has learnt nearly all of these trees, and no others."""
        learnt = self.tuned.trees
        present = _digests([*job.data.trees, *job.data.automatic])
        gone = ~np.isin(learnt[:, 0], present[:, 0])
        new_or_changed = ~np.isin(present[:, 1], learnt[:, 1])
        users_trees = len(learnt) - len(job.data.automatic)
        return not gone.any() and bool(new_or_changed.sum() < _OUTGROWN * users_trees)

    def state(self, borrowed: Pipeline) -> State:
        return self.tuned.state()

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls(TunedEncoder.restore(state))


def tuned_encoder(steps: Pipeline) -> TunedEncoder | None:
    """The tuned encoder among these steps, if there is one."""
    step = steps.get(TuningStep)
    return step.tuned if step else None


def tune(
    recipe: Recipe,
    trees: Sequence[Sentence],
    weights: Sequence[float],
    *,
    is_foreign: bool = False,
    start: TunedEncoder | None = None,
    masked: float = _MASKED,
    progress: Progress = SILENT,
) -> TunedEncoder:
    """Tune on whole or partial trees: afresh, or on from `start`.

    If the language `is_foreign` to the encoder, the network also reads letters. Elsewhere they
    would cost accuracy, since they are quicker to learn than the encoder's better knowledge.
    """
    options: FineTunedSettings = recipe.options
    progress.step(0, TuningStep.activity)
    # Opening the encoder tells the user if PyTorch is missing, so it comes before this import.
    encoder = options.open_tuned(_FOREIGN_LAYERS if is_foreign else 1)
    if start:
        encoder = start.encoder
    from workbench.models.encoder.tuning import training

    examples = [
        TuningExample(tree, tags, whole, weight)
        for tree, (tags, whole), weight in zip(trees, known_tags(trees), weights, strict=True)
        if tree.words
    ]
    labels = Labels.of(examples, start.labels if start else None)
    raw, missed = _raw_examples([] if options.spaces_only else trees)
    splits = missed >= _LEAST_MISSED
    learnt = training.tune(
        encoder,
        labels,
        examples,
        raw=raw if splits else [],
        raw_share=min(missed, _MOST_RAW),
        start=(start.labels, start.weights) if start else None,
        reads_letters=is_foreign,
        passes=options.tuning_epochs,
        masked=masked,
        seed=recipe.seed,
        progress=progress,
    )
    return TunedEncoder(
        encoder=encoder,
        labels=labels,
        weights=learnt,
        splits=splits,
        trees=_digests(trees),
        votes=FOREIGN_VOTES if is_foreign else Votes(),
    )


def _raw_examples(trees: Sequence[Sentence]) -> tuple[list[SplittingExample], float]:
    """The texts whose splits no model made, and the share of their words that the rules miss."""
    examples = Examples.of(filter(is_decided, trees))
    letters, cut = examples.letters, examples.cuts != UNCUT
    cuts, gaps = np.full(len(letters.text), UNKNOWN), letters.gaps != START
    cuts[letters.offsets[gaps] - 1] = cut[gaps]
    raw = [
        SplittingExample(letters.text[start : end - 1], cuts[start : end - 1])
        for start, end in itertools.pairwise(letters.origins.tolist())
    ]
    return raw, float((cut & (letters.gaps == INSIDE)).sum() / max(1, len(examples.pieces)))


def _digests(trees: Sequence[Sentence]) -> Array:
    """The digests [tree, 2] of each tree's letters, and of all its cells."""
    digests = bytearray()
    for tree in trees:
        letters = "".join(tree.spelled.split())
        cells = [(w.form, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in tree.words]
        for text in (letters, repr(cells)):
            digests += hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return np.frombuffer(bytes(digests), "<i8").reshape(-1, 2)
