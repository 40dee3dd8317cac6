"""Loads a parser's kernels, compiling them at the first start, before they are needed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from workbench.annotation.advice import ArcAdvice
from workbench.annotation.correcting import reparse
from workbench.assets import asset
from workbench.progress import Progress
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word

if TYPE_CHECKING:
    from workbench.models.model import Model

_TREES = 12


def warm_up(on_compiling: Callable[[], None], progress: Progress) -> None:
    from workbench.models.jit import on_compile
    from workbench.models.recipe import Recipe
    from workbench.models.suggestions import Suggestions
    from workbench.models.training import train

    on_compile(on_compiling)
    starter()  # numba compiles one kernel at a time, and a new project needs only these few.
    trees = conllu.read(asset("sample_data/english/train.conllu"))[:_TREES]
    model = train(Recipe(), trees, progress=progress)
    (parsed,) = model.parse([trees[0].unparsed(keep_tags=False)], progress=progress)
    Suggestions(model, parsed).heads(1)


def warmed(model: "Model") -> "Model":
    """Return the model, once its kernels are loaded and it answers without a wait."""
    from workbench.models.steps.grammar.choices import load_kernels

    load_kernels()
    (sample,) = reparse(model, [Sentence([Word("a"), Word("b")])])
    ArcAdvice(model, sample, 1).relations(2)
    return model


def starter() -> "Model":
    """Return the model that proposes trees while the project has none, ready to answer."""
    from workbench.models.starter import starter_model

    return warmed(starter_model())
