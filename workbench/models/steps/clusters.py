"""The step that groups similar words, so that what is learnt of one serves the others."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from workbench.models.arrays import State
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.privacy import hide_words
from workbench.models.recipe import Recipe
from workbench.models.steps.step import Pipeline, Step, TrainingJob
from workbench.models.tagger.familiarity import knows_language
from workbench.progress import Progress


@dataclass(frozen=True)
class ClusterStep(Step):
    """It takes nothing from a borrowed model, whose tagger and parser keep their own clusters."""

    name = "clusters"
    needs = ()
    gives = ("word clusters",)
    stored_words = {"words": hide_words}
    activity = "Grouping similar words"

    lexicon: Lexicon

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        options = job.recipe.options
        lexicon = Lexicon.learn(
            [tree.forms for tree in job.data.trees] + job.data.raw_forms,
            vectors=Path(options.vectors) if options.vectors else None,
            seed=job.recipe.seed,
            encoder=options.open_encoder(),
        )
        if lexicon.encoder:
            is_known = knows_language(lexicon.encoder, job.data.trees, progress)
            lexicon.is_foreign_to_encoder = not is_known
        return cls(lexicon)

    def state(self, borrowed: Pipeline) -> State:
        return self.lexicon.state()

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls(Lexicon.restore(state))
