"""The step that divides running text into sentences."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import State, stored
from workbench.models.recipe import Recipe
from workbench.models.steps.step import Pipeline, Step, TrainingJob
from workbench.models.tokenizer.ends.divider import BY_RULES, Divider
from workbench.models.tokenizer.ends.training import learn
from workbench.models.tokenizer.ends.weights import EndWeights
from workbench.progress import Progress


@dataclass(frozen=True)
class EndStep(Step):
    """It goes on from a borrowed model's weights. The tokenizer reads running text through it."""

    name = "sentence ends"
    needs = ()
    gives = ("sentences",)
    stored_words = {}

    divider: Divider

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls(learn(job.data.trees, divider_of(job.borrowed), job.recipe.seed))

    def state(self, borrowed: Pipeline) -> State:
        weights, stops = self.divider.weights, self.divider.stops
        return {
            "weights": weights and weights.state(),
            "abbreviations": np.array(sorted(word for word in stops if not stops[word]), np.int64),
        }

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        weights = EndWeights.restore(state["weights"]) if state["weights"] else None
        abbreviations = stored(state, "abbreviations", np.int64, None).tolist()
        return cls(Divider(weights, dict.fromkeys(abbreviations, False)))


def divider_of(steps: Pipeline) -> Divider:
    """The divider among these steps, or else the rules."""
    step = steps.get(EndStep)
    return step.divider if step else BY_RULES
