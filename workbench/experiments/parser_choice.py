"""Cross-validating on a project's trees. The project keeps the last result."""

from typing import Any

from workbench.experiments import best_parser, crossval
from workbench.figures.tables import Table
from workbench.learning.evaluation import help_given, help_note, project_start
from workbench.learning.from_test import nothing_to_learn
from workbench.learning.knowing import FactsByFold
from workbench.learning.training import recipe_name
from workbench.learning.unchecked import Checking, checked_entries, nothing_to_score
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.datasets import training_entries
from workbench.project.entry import Filter, Split
from workbench.project.project import Project
from workbench.treebank.sentence import Sentence

_LAST = "last cross-validation"


def last_result(project: Project) -> dict[str, Any] | None:
    """Return the last verdict and table, with the recipe of each row if it was a ranking."""
    result: dict[str, Any] | None = project.get(_LAST)
    return result


def validate(project: Project, recipe: Recipe, folds: int, progress: Progress) -> dict[str, Any]:
    trees, facts, checking = _trees(project)
    start = project_start(project)
    (result,) = crossval.validate_each(
        [recipe], trees, folds=folds, scheduler=None, progress=progress, start=start, facts=facts
    )
    verdict = (
        f"{recipe_name(recipe)} on {len(trees):,} trees, from {start}: "
        f"LAS {result.mean('LAS'):.2f} ± {result.spread('LAS'):.2f}. {checking}"
    )
    return _keep(project, verdict, result.table(), [])


def find_best(project: Project, own: Recipe, folds: int, progress: Progress) -> dict[str, Any]:
    trees, facts, checking = _trees(project)
    start = project_start(project)
    ranking = best_parser.find_best(
        best_parser.candidates(own),
        trees,
        folds=folds,
        scheduler=None,
        progress=progress,
        start=start,
        facts=facts,
    )
    recipes = [each.recipe for each in ranking.validations]
    verdict = f"{ranking.verdict} Scores are from {start}. {checking}"
    return _keep(project, verdict, ranking.table(), recipes)


def _trees(project: Project) -> tuple[list[Sentence], FactsByFold, Checking]:
    """Return the training trees that show enough checking to be scored against.

    Every fold is scored against in its turn, so the rule for unchecked trees holds for all.
    """
    entries = list(training_entries(project))
    if not entries:
        raise nothing_to_learn(project)
    kept, checking = checked_entries(project, entries)
    if not kept:
        raise nothing_to_score("the train set", checking.unchecked, "Correct them in the Editor.")
    facts = FactsByFold(project.knowledge.without_held_out(), [entry.id for entry in kept])
    return [entry.sentence for entry in kept], facts, checking


def _keep(project: Project, verdict: str, table: Table, recipes: list[Recipe]) -> dict[str, Any]:
    verdict = (
        f"{verdict.strip()} {help_note(help_given(project.knowledge.without_held_out()))}".strip()
    )
    if project.ids(Filter(Split.BORROWED)):
        verdict += " The borrowed trees were not used."
    result = {
        "verdict": verdict,
        "table": [table.headers, table.rows],
        "recipes": [recipe.to_json() for recipe in recipes],
    }
    project.put(_LAST, result)
    return result
