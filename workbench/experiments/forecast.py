"""What more corrected trees would bring, judged from the learning curve."""

import random
from dataclasses import dataclass

import numpy as np

from workbench.errors import WorkbenchError
from workbench.figures.charts.series import Curve
from workbench.learning.borrowing import project_borrowed_model
from workbench.learning.evaluation import GoldSet, describe_basis, score_model
from workbench.learning.parallel import run_all
from workbench.learning.training import project_recipe
from workbench.learning.unchecked import nothing_to_score
from workbench.models.model import Model
from workbench.models.training import TrainingData, train
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Split
from workbench.project.project import Project
from workbench.treebank.sentence import Sentence

#: The forecast is for this many more trees.
MORE = 100
#: A model is trained on each of these shares of the training trees.
_SHARES = (0.15, 0.25, 0.4, 0.65, 1.0)
_FEWEST = 20


@dataclass(frozen=True)
class Forecast:
    """Dev LAS by the number of training trees, and the power law fitted to its errors."""

    trees: list[int]
    las: list[float]
    scale: float
    exponent: float
    #: The note says which trees the scores were measured on.
    note: str

    def at(self, trees: float) -> float:
        return 100 - self.scale * trees**self.exponent

    @property
    def gain(self) -> float:
        return self.at(self.trees[-1] + MORE) - self.at(self.trees[-1])

    @property
    def curves(self) -> list[Curve]:
        sizes = np.linspace(self.trees[0], self.trees[-1] + MORE).tolist()
        fitted = Curve("Fitted", sizes, list(map(self.at, sizes)), colour=1, dash=1)
        return [Curve("Measured LAS", self.trees, self.las), fitted]

    def as_json(self) -> dict[str, object]:
        return {"trees": self.trees, "LAS": self.las, "gain": self.gain, "note": self.note}

    def __str__(self) -> str:
        if self.gain <= 0:
            return "The learning curve does not rise, so no gain can be estimated from it."
        return (
            f"{MORE} more corrected trees would add about {self.gain:.1f} points to a dev LAS of "
            f"{self.las[-1]:.1f}, if the curve up to {self.trees[-1]:,} trees goes on as it is."
        )


def forecast(project: Project, progress: Progress) -> Forecast:
    """Train the project's parser on growing shares of its whole trees."""
    recipe = project_recipe(project)
    trees = [tree for tree in datasets.training_trees(project) if tree.is_tree]
    dev = GoldSet.of(project, Split.DEV)
    if len(trees) < _FEWEST or not dev.trees:
        raise WorkbenchError(
            f"A learning curve needs dev trees and {_FEWEST} training trees. "
            "The Parsers panel, or `workbench keep-aside`, can keep some of yours aside as dev."
        )
    dev = dev.unlearnt()
    if not dev.trees:
        raise nothing_to_score("the dev set", dev.unchecked)
    random.Random(recipe.seed).shuffle(trees)

    borrowed = project_borrowed_model(project, recipe, progress.quiet())

    known = project.knowledge.without_held_out()

    def learn(some: list[Sentence], progress: Progress) -> Model:
        return train(
            recipe, TrainingData(some, knowledge=known), borrowed=borrowed, progress=progress
        )

    sizes = [round(share * len(trees)) for share in _SHARES]
    models = run_all(
        learn, [(trees[:size],) for size in sizes], scheduler=None, progress=progress, unit="sizes"
    )
    dev = dev.unlearnt(*models).scored_with(known)
    las = [score_model(model, dev, progress=progress.quiet()).scores.las for model in models]
    note = f"{describe_basis(dev.as_json())} {dev.unlike}".strip()
    errors = np.maximum(100 - np.array(las), 0.1)
    exponent, log_scale = np.polyfit(np.log(sizes), np.log(errors), 1)
    return Forecast(
        trees=sizes, las=las, scale=float(np.exp(log_scale)), exponent=float(exponent), note=note
    )
