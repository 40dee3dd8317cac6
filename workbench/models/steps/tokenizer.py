"""The step that turns raw text into words."""

from dataclasses import dataclass, replace
from typing import Self

from workbench.models.arrays import State
from workbench.models.privacy import drop_private_rules, hide_words
from workbench.models.recipe import Recipe
from workbench.models.steps.ends import divider_of
from workbench.models.steps.knowledge import knowledge_of
from workbench.models.steps.spellings import known_spellings
from workbench.models.steps.step import Pipeline, Step, TrainingJob
from workbench.models.steps.tuning import tuned_encoder
from workbench.models.tokenizer.tokenizer import Tokenizer
from workbench.progress import Progress


@dataclass(frozen=True)
class TokenizerStep(Step):
    """It makes the sentences on which later steps run, so it has `splitter` in place of `run`."""

    name = "tokenizer"
    needs = ("knowledge", "known spellings", "sentences", "tuned encoder")
    gives = ("words",)
    stored_words = {"rewrites": hide_words, "endings": drop_private_rules}
    activity = "Training the tokenizer"

    tokenizer: Tokenizer

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        options = job.recipe.options
        borrowed, tuned = job.borrowed.get(cls), tuned_encoder(inputs)
        # A tuned encoder that has learnt to split takes the place of the frozen one.
        reads_frozen_encoder = not (job.trees_are_borrowed or (tuned and tuned.splits))
        tokenizer = Tokenizer.fit(
            job.data.trees,
            knowledge=knowledge_of(inputs),
            borrowed=borrowed.tokenizer if borrowed else None,
            trees_are_borrowed=job.trees_are_borrowed,
            spaces_only=options.spaces_only,
            encoder=options.open_encoder() if reads_frozen_encoder else None,
            seed=job.recipe.seed,
            progress=progress.quiet(),
        )
        return cls(tokenizer)

    def splitter(self, inputs: Pipeline) -> Tokenizer:
        """The tokenizer together with its inputs, ready for whatever reads raw text."""
        tokenizer = replace(
            self.tokenizer,
            knowledge=knowledge_of(inputs),
            spellings=known_spellings(inputs),
            divider=divider_of(inputs),
        )
        tuned = tuned_encoder(inputs)
        if tuned and tuned.splits and tokenizer.segmenter:
            return replace(tokenizer, tuned=tuned)
        return tokenizer

    def state(self, borrowed: Pipeline) -> State:
        return self.tokenizer.state()

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls(Tokenizer.restore(state))
