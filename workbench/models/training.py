"""Training a model, one step of the pipeline after another."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.models import pipeline
from workbench.models.kinship import OUTGROWN, is_outgrown
from workbench.models.learnt import Learnt
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.steps.clusters import ClusterStep
from workbench.models.steps.ends import EndStep
from workbench.models.steps.grammar.imposed import ImposedRules
from workbench.models.steps.grammar.step import GrammarStep
from workbench.models.steps.knowledge import KnowledgeStep
from workbench.models.steps.parser.step import ParserStep
from workbench.models.steps.parser.training import has_arc
from workbench.models.steps.parser.untaught import untaught_builder
from workbench.models.steps.spellings import RespellingStep, SpellingStep, respelt_data
from workbench.models.steps.step import Pipeline, Step, TrainingData, TrainingJob
from workbench.models.steps.tagger import TaggerStep
from workbench.models.steps.tokenizer import TokenizerStep
from workbench.models.steps.tuning import TuningStep
from workbench.models.tagger.tagger import ClassTagger
from workbench.progress import SILENT, Progress
from workbench.treebank.sentence import Sentence
from workbench.treebank.tree import tree_fault

__all__ = ["NoTrees", "TrainingData", "train", "train_before_arcs", "train_borrowed"]

#: A refusal to train names at most so many of the trees that were left out.
_NOTES_SHOWN = 5
#: These steps can learn from sentences that have no arcs.
_NEED_NO_ARCS = (KnowledgeStep, SpellingStep, EndStep, TokenizerStep, TaggerStep)
_NO_ARCS = "It has learnt words and tags only, since no arc has been checked yet."


class NoTrees(WorkbenchError):
    """Training was given no arc to learn from."""


def train(
    recipe: Recipe,
    data: TrainingData | Sequence[Sentence],
    *,
    borrowed: Model | None = None,
    previous: Model | None = None,
    tagger_from: Model | None = None,
    progress: Progress = SILENT,
) -> Model:
    """Train a model. `data` may be plain trees, whole or partial, if there is nothing else.

    `borrowed` is a model from `train_borrowed`, of the same recipe. Training goes on from it, and
    then needs no trees. One of an unrelated language is only kept, once there are enough trees.
    `previous` is the model that this one follows. Its steps are kept where they still serve.
    `tagger_from` is a model whose clusters, tokenizer and tagger are kept in any case, as when
    parsers are compared. What it has learnt counts as learnt.
    """
    if not isinstance(data, TrainingData):
        data = TrainingData(data)
    data, notes = _without_broken_trees(data)
    if borrowed and not any(map(has_arc, data.trees)):
        steps = Pipeline(step.as_borrowed() for step in borrowed.steps)
        untrained = replace(
            borrowed, steps=steps, trained_on=0, notes=notes, borrowed=borrowed, digest=""
        )
        return untrained.knowing(data.knowledge)
    _require_arcs(data, notes)
    borrowed_steps = Pipeline()
    if borrowed and is_outgrown(borrowed, data.trees):
        notes.append(OUTGROWN)
    elif borrowed:
        borrowed_steps = borrowed.steps
    before = None
    if previous:
        before = previous.steps if _was_trained_alike(previous, recipe, borrowed) else Pipeline()
    job = TrainingJob(recipe, data, borrowed_steps, trees_are_borrowed=False, previous=before)
    kept = [step for step in before or () if step.still_serves(job)]
    if tagger_from:
        kept += [tagger_from.steps[kind] for kind in (ClusterStep, TokenizerStep, TaggerStep)]
    steps = _train_steps(job, Pipeline(kept), progress)
    return _model(job, steps, notes, borrowed=borrowed, tagger_from=tagger_from)


def train_before_arcs(
    recipe: Recipe, data: TrainingData, borrowed: Model | None, progress: Progress = SILENT
) -> Model:
    """Train the tokenizer and the tagger on sentences that have no arcs yet.

    The arcs are left to the `borrowed` parser, or else to UD's general rules.
    """
    borrowed_steps = borrowed.steps if borrowed else Pipeline()
    job = TrainingJob(recipe, data, borrowed=borrowed_steps, trees_are_borrowed=False)
    kept = [step.as_borrowed() for step in borrowed_steps if not isinstance(step, _NEED_NO_ARCS)]
    if not borrowed:
        kept = [ParserStep(untaught_builder()), GrammarStep(ImposedRules())]
    # An encoder is tuned on arcs, so there is none unless it was borrowed.
    steps = _train_steps(job, Pipeline(kept), progress, left_out=() if borrowed else (TuningStep,))
    if not (tagger := steps[TaggerStep].tagger).parts:
        steps = steps.with_step(TaggerStep(ClassTagger(tagger.lexicon, None)))
    return _model(job, steps, [_NO_ARCS], borrowed=borrowed)


def train_borrowed(recipe: Recipe, trees: Sequence[Sentence], progress: Progress = SILENT) -> Model:
    """Train on other people's whole trees the model that `train` takes as `borrowed`."""
    data, notes = _without_broken_trees(TrainingData(trees))
    _require_arcs(data, notes)
    job = TrainingJob(recipe, data, borrowed=Pipeline(), trees_are_borrowed=True)
    return _model(job, _train_steps(job, Pipeline(), progress), notes)


def _train_steps(
    job: TrainingJob, kept: Pipeline, progress: Progress, left_out: Sequence[type[Step]] = ()
) -> Pipeline:
    """Every step that the recipe wants. One that is among the `kept` is not trained again."""
    wanted = [
        kind for kind in pipeline.STEPS if kind.is_wanted(job.recipe) and kind not in left_out
    ]
    total = sum(kind.effort for kind in wanted if kept.get(kind) is None)
    steps, done = Pipeline(), 0.0
    for kind in wanted:
        step = kept.get(kind)
        if step is None:
            part = progress.part(done / total, (done + kind.effort) / total)
            if kind.activity:
                part.step(0, kind.activity)
            step = kind.train(job, steps.inputs_of(kind), part)
            done += kind.effort
        steps = steps.with_step(step)
        if kind is RespellingStep:
            # The later steps are shown misspelt words by their right spelling, so they learn so.
            job = replace(job, data=respelt_data(job.data))
    return steps


def _model(
    job: TrainingJob,
    steps: Pipeline,
    notes: list[str],
    *,
    borrowed: Model | None = None,
    tagger_from: Model | None = None,
) -> Model:
    """The trained steps, with the record of what they have learnt."""
    trees = [*job.data.trees, *job.data.automatic]
    vocabulary = frozenset(word.form for tree in trees for word in tree.words)
    if borrowed:
        vocabulary |= borrowed.vocabulary
    inherited = [model.learnt for model in (tagger_from, borrowed) if model]
    return Model(
        recipe=job.recipe,
        steps=steps,
        vocabulary=vocabulary,
        trained_on=sum(map(has_arc, job.data.trees)),
        learnt=Learnt.of(trees, inherited),
        notes=notes,
        borrowed=borrowed,
    )


def _was_trained_alike(model: Model, recipe: Recipe, borrowed: Model | None) -> bool:
    """Whether the model learnt the user's trees with these settings and this borrowed model."""
    digests = {each.digest if each else None for each in (model.borrowed, borrowed)}
    return (
        model.trained_on > 0
        and len(digests) == 1
        and model.recipe.options == recipe.options
        and model.recipe.seed == recipe.seed
    )


def _without_broken_trees(data: TrainingData) -> tuple[TrainingData, list[str]]:
    """The data without the trees whose heads cannot be right, and a note on each of those."""
    trees, weights, notes = [], [], []
    for number, (tree, weight) in enumerate(zip(data.trees, data.tree_weights, strict=True), 1):
        if fault := tree_fault(tree.heads):
            name = tree.comment("sent_id") or number
            notes.append(f"Sentence {name} was left out of training: {fault}.")
        else:
            trees.append(tree)
            weights.append(weight)
    return replace(data, trees=trees, weights=weights), notes


def _require_arcs(data: TrainingData, notes: list[str]) -> None:
    if not any(map(has_arc, data.trees)):
        raise NoTrees(" ".join(["There are no trees to learn from.", *notes[:_NOTES_SHOWN]]))
