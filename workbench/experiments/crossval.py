"""k-fold cross-validation: every tree is parsed by a model that never saw it."""

import random
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.errors import WorkbenchError
from workbench.figures.tables import Table
from workbench.learning.evaluation import Start, predict
from workbench.learning.knowing import NO_FACTS, FactsByFold
from workbench.learning.parallel import run_all
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.scoring.attachment import MEASURES, Scores, score
from workbench.treebank import repeats
from workbench.treebank.gold import has_sound_arcs
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.sentence import Sentence


@dataclass(frozen=True)
class Validation:
    recipe: Recipe
    #: Each fold is given as the places of its trees.
    folds: list[list[int]]
    scores: list[Scores]
    #: The parses are in the order of the trees.
    parses: list[Sentence]
    #: This is the processor time that one word took to parse, in each fold.
    seconds_per_relation: list[float]

    @property
    def overall(self) -> Scores:
        """Return the scores of all the folds' words together."""
        return sum(self.scores, Scores())

    def mean(self, measure: str) -> float:
        return statistics.fmean(each.as_json()[measure] for each in self.scores)

    def spread(self, measure: str) -> float:
        """Return the standard deviation over the folds."""
        return statistics.stdev(each.as_json()[measure] for each in self.scores)

    def as_json(self) -> dict[str, Any]:
        folds = [
            each.as_json() | {"sentences": len(fold), "seconds_per_relation": seconds}
            for fold, each, seconds in zip(
                self.folds, self.scores, self.seconds_per_relation, strict=True
            )
        ]
        means = {measure: self.mean(measure) for measure in MEASURES}
        means["seconds_per_relation"] = statistics.fmean(self.seconds_per_relation)
        return means | {"parser": self.recipe.parser, "folds": folds}

    def table(self) -> Table:
        speeds = [1e6 * seconds for seconds in self.seconds_per_relation]
        rows: list[list[Any]] = [
            [str(place + 1), len(self.folds[place]), each.las, each.uas, each.la, speeds[place]]
            for place, each in enumerate(self.scores)
        ]
        rows.append(["Mean", None, *map(self.mean, MEASURES), statistics.fmean(speeds)])
        rows.append(
            ["Standard deviation", None, *map(self.spread, MEASURES), statistics.stdev(speeds)]
        )
        return Table(["Fold", "Trees", *MEASURES, "µs per relation"], rows)


def split_folds(trees: Sequence[Sentence], count: int, seed: int) -> list[list[int]]:
    """Deal the places of the trees into folds at random. Repeats of a sentence share a fold."""
    if count < 2:
        raise WorkbenchError("Cross-validation needs at least 2 folds.")
    dealt = repeats.groups(trees)
    random.Random(seed).shuffle(dealt)
    with_trees = [any(has_sound_arcs(trees[place]) for place in group) for group in dealt]
    if sum(with_trees) < count:
        raise WorkbenchError(
            f"{count} folds need at least {count} different trees; there are {sum(with_trees)}."
        )
    folds: list[list[int]] = [[] for _ in range(count)]
    for number, group in enumerate(sorted(range(len(dealt)), key=lambda k: not with_trees[k])):
        folds[number % count] += dealt[group]
    return [sorted(fold) for fold in folds]


def validate_each(
    recipes: Sequence[Recipe],
    trees: Sequence[Sentence],
    folds: int,
    scheduler: str | None,
    progress: Progress,
    start: Start = Start.TAGS,
    facts: FactsByFold = NO_FACTS,
) -> list[Validation]:
    """Cross-validate several recipes on the same folds, dealt by the first recipe's seed."""
    places = split_folds(trees, folds, recipes[0].seed)
    trees = list(trees)
    tasks = [
        (recipe, trees, fold, start, facts.without(fold)) for recipe in recipes for fold in places
    ]
    results = iter(
        run_all(_parse_fold, tasks, scheduler=scheduler, progress=progress, unit="folds")
    )
    validations = []
    for recipe in recipes:
        parses, scores, speeds = list(trees), [], []
        for fold in places:
            parsed, seconds = next(results)
            speeds.append(seconds / sum(len(tree.words) for tree in parsed))
            for place, parse in zip(fold, parsed, strict=True):
                parses[place] = parse
            scored = [place for place in fold if has_sound_arcs(trees[place])]
            scores.append(score([trees[k] for k in scored], [parses[k] for k in scored]))
        validations.append(
            Validation(
                recipe=recipe,
                folds=places,
                scores=scores,
                parses=parses,
                seconds_per_relation=speeds,
            )
        )
    return validations


def _parse_fold(
    recipe: Recipe,
    trees: list[Sentence],
    fold: list[int],
    start: Start,
    known: Knowledge,
    progress: Progress,
) -> tuple[list[Sentence], float]:
    """Return the fold's parses, and the processor seconds that they took."""
    from workbench.models.cores import one_core
    from workbench.models.training import TrainingData, train

    held = set(fold)
    rest = [tree for place, tree in enumerate(trees) if place not in held]
    model = train(recipe, TrainingData(rest, knowledge=known), progress=progress.part(0, 0.95))
    with one_core():
        predict(model, rest[:1], start)  # The first parse also loads the kernels.
        began = time.thread_time()
        parses = predict(model, [trees[k] for k in fold], start, progress.part(0.95, 1))
        return parses, time.thread_time() - began
