"""The step that applies the user's saved rewrites to a proposal."""

from dataclasses import dataclass
from typing import Self

from workbench.models.arrays import State
from workbench.models.recipe import Recipe
from workbench.models.steps.knowledge import knowledge_of
from workbench.models.steps.step import Chunk, Pipeline, Step, TrainingJob
from workbench.progress import Progress
from workbench.treebank.knowledge.rules.book import REWRITE, rules_for
from workbench.treebank.knowledge.rules.rewriting import rewrite_proposal


@dataclass(frozen=True)
class RewriteStep(Step):
    """It changes only the model's cells, and skips a match that it cannot change whole."""

    name = "rewrites"
    needs = ("knowledge", "trees")
    gives = ("rewritten trees",)
    stored_words = {}

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls()

    @classmethod
    def untrained(cls) -> Self:
        return cls()

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        if rules := rules_for(knowledge_of(inputs), REWRITE):
            for sentence in chunk.sentences:
                rewrite_proposal(rules, sentence)

    def state(self, borrowed: Pipeline) -> State:
        return {}

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls()
