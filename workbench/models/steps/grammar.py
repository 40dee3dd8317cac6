"""The step that makes a proposal keep to UD's rules and to the user's."""

from dataclasses import dataclass
from typing import Self

from workbench.models.arrays import State
from workbench.models.recipe import Recipe
from workbench.models.steps.step import Pipeline, Step, TrainingJob
from workbench.progress import Progress


@dataclass(frozen=True)
class GrammarStep(Step):
    name = "grammar"
    needs = ("knowledge", "trees", "final tags")
    gives = ("lawful trees",)
    stored_words = {}

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls()

    @classmethod
    def untrained(cls) -> Self:
        return cls()

    def state(self, borrowed: Pipeline) -> State:
        return {}

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls()
