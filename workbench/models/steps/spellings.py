"""The steps that read a misspelt word by its right spelling, and mark it."""

from dataclasses import dataclass
from typing import Self

from workbench.models.arrays import State
from workbench.models.recipe import Recipe
from workbench.models.steps.step import Pipeline, Step, TrainingJob
from workbench.progress import Progress


@dataclass(frozen=True)
class SpellingStep(Step):
    name = "spellings"
    needs = ("knowledge",)
    gives = ("known spellings",)
    stored_words = {}

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls()

    def state(self, borrowed: Pipeline) -> State:
        return {}

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls()


@dataclass(frozen=True)
class RespellingStep(Step):
    name = "respelling"
    needs = ("knowledge", "known spellings", "words")
    gives = ("right spellings",)
    stored_words = {}

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls()

    def state(self, borrowed: Pipeline) -> State:
        return {}

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls()


@dataclass(frozen=True)
class TypoStep(Step):
    name = "typos"
    needs = ("right spellings", "final tags")
    gives = ("typo marks",)
    stored_words = {}

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls()

    def state(self, borrowed: Pipeline) -> State:
        return {}

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls()
