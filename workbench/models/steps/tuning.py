"""The step that tunes a pretrained encoder, which then votes in the tokenizer, tagger and parser.

Those steps learn from the frozen encoder alone. So they never come to trust vectors that already
know their training trees, and can be trained again while the tuned encoder stays as it is.
"""

import hashlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.encoder.tuning import resuming
from workbench.models.encoder.tuning.driving import drive
from workbench.models.encoder.tuning.examples import (
    UNKNOWN,
    Labels,
    SplittingExample,
    TuningExample,
)
from workbench.models.encoder.tuning.resuming import Unfinished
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
#: The next tuning then goes on from it, as if this share of its own steps had been taken.
_GOING_ON = 0.55
#: Tuning begins afresh once the trees are so many times as many as when it last did.
_MOST_GROWTH = 1.6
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
    effort = 25.0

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
            tuned = tuning(trees, weights, start=borrowed, previous=job.previous, progress=progress)
            return cls(tuned)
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
        present = _digests([*job.data.trees, *job.data.automatic])
        users_trees = len(self.tuned.trees) - len(job.data.automatic)
        return _unlearnt(self.tuned, present) < _OUTGROWN * users_trees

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
    previous: Pipeline | None = None,
    masked: float = _MASKED,
    progress: Progress = SILENT,
) -> TunedEncoder:
    """Tune on whole or partial trees: afresh, or on from `start`.

    It resumes an interrupted tuning of these trees. Given the `previous` steps of a `TrainingJob`,
    it also goes on from one that had fewer of them, whether that was finished or not.
    If the language `is_foreign` to the encoder, the network also reads letters. Elsewhere they
    would cost accuracy, since they are quicker to learn than the encoder's better knowledge.
    """
    options: FineTunedSettings = recipe.options
    progress.step(0, TuningStep.activity)
    encoder = start.encoder if start else options.open_tuned(_FOREIGN_LAYERS if is_foreign else 1)
    examples = [
        TuningExample(tree, tags, whole, weight)
        for tree, (tags, whole), weight in zip(trees, known_tags(trees), weights, strict=True)
        if tree.words
    ]
    labels = Labels.of(examples, start.labels if start else None)
    raw, missed = _raw_examples([] if options.spaces_only else trees)
    wanted = TunedEncoder(
        encoder=encoder,
        labels=labels,
        weights={},
        splits=missed >= _LEAST_MISSED,
        trees=_digests(trees),
        votes=FOREIGN_VOTES if is_foreign else Votes(),
        begun_with=len(trees),
    )
    settings = {
        "follows": start is not None,
        "reads_letters": is_foreign,
        "passes": options.tuning_epochs,
        "masked": masked,
        "seed": recipe.seed,
    }
    lessons = settings | {
        "sentences": [(each.tree.forms, labels.targets(each), each.weight) for each in examples],
        "raw": raw if wanted.splits else [],
        "raw_share": min(missed, _MOST_RAW),
    }
    method = repr((encoder, settings, start and start.fingerprint))
    first = _furthest(wanted, method, previous)
    if first:
        wanted = replace(wanted, begun_with=first.tuned.begun_with)
    elif start:
        first = Unfinished(start, 0)
    return drive(wanted, lessons, first, method, progress)


def _furthest(wanted: TunedEncoder, method: str, previous: Pipeline | None) -> Unfinished | None:
    """The earlier work that brings the `wanted` tuning furthest, if any may serve."""
    found = list(resuming.kept(method))
    if previous is None:
        return next(
            (each for each in found if np.array_equal(each.tuned.trees, wanted.trees)), None
        )
    if last := tuned_encoder(previous):
        found.append(Unfinished(last, 1))
    usable = []
    for tuned, done in found:
        new = _unlearnt(tuned, wanted.trees)
        is_alike = all(
            getattr(tuned, name) == getattr(wanted, name) for name in ("encoder", "splits", "votes")
        )
        if is_alike and new < math.inf and len(wanted.trees) < _MOST_GROWTH * tuned.begun_with:
            usable.append(Unfinished(tuned, min(done, _GOING_ON) if new else done))
    return max(usable, key=lambda each: each.done, default=None)


def _unlearnt(tuned: TunedEncoder, present: Array) -> float:
    """How many of the `present` `_digests` are new or changed: infinity if a tree has left."""
    if not np.isin(tuned.trees[:, 0], present[:, 0]).all():
        return math.inf
    return int(np.count_nonzero(~np.isin(present[:, 1], tuned.trees[:, 1])))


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
