"""Training a project's models, and moving them in and out of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.models.recipe import PARSERS, Recipe
from workbench.progress import Progress
from workbench.project.datasets import gold_trees, pool_ids, repeat_ids, training_trees
from workbench.project.entry import Filter, Split, Status
from workbench.project.guard import check_output
from workbench.project.store import Project
from workbench.settings import describe
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

_RECIPE = "recipe"
#: Word clusters gain little from more raw sentences than this.
MOST_RAW = 20_000
_SILENT = Progress()


def project_recipe(project: Project) -> Recipe:
    """The parser and settings that the project trains with."""
    stored = project.get(_RECIPE)
    return Recipe.from_json(stored) if stored else Recipe()


def choose_recipe(project: Project, recipe: Recipe) -> None:
    project.put(_RECIPE, recipe.to_json())


def recipe_name(recipe: Recipe) -> str:
    """The parser's title, with the settings that are not its defaults."""
    kind = PARSERS[recipe.parser]
    changes = []
    for each in describe(kind.settings):
        value = recipe.settings.get(each.name, each.default)
        if value == each.default:
            continue
        label = each.label.lower()
        if isinstance(value, bool):
            changes.append(f"{label} {'on' if value else 'off'}")
        elif each.kind:
            changes.append(f"own {label}")
        else:
            changes.append(str(value) if each.choices else f"{label} {value}")
    return f"{kind.title} ({', '.join(changes)})" if changes else kind.title


def material_summary(project: Project) -> tuple[str, bool]:
    """What a model would learn from and be scored on, in words, and whether there is any."""
    barred = repeat_ids(project)
    trees, begun = (
        len(set(project.ids(Filter((Split.TRAIN, Split.POOL), status))) - barred)
        for status in (Status.ACCEPTED, Status.IN_PROGRESS)
    )
    dev = project.counts().get((Split.DEV, Status.ACCEPTED), 0)
    if not trees + begun:
        return "There are no trees to learn from yet.", False
    unfinished = f" and {begun:,} unfinished" * bool(begun)
    scoring = f"Dev trees to score on: {dev:,}" if dev else "No dev trees to score on"
    return f"Trees to learn from: {trees:,}{unfinished}   ·   {scoring}", True


def trees_to_learn(project: Project) -> list[Sentence]:
    if trees := training_trees(project):
        return trees
    raise WorkbenchError(
        "There are no trees to learn from. Import corrected trees into the training set, "
        "or accept some in the Editor."
    )


def train_project(
    project: Project, recipe: Recipe | None = None, progress: Progress = _SILENT
) -> int:
    """Train, score on dev and store a model. Returns its id; adopting it is up to the caller."""
    from workbench.models.training import train

    recipe = recipe or project_recipe(project)
    progress.step(0, "Reading the trees")
    trees = trees_to_learn(project)
    raw = _raw_text(project, progress)
    model = train(recipe, trees, raw=raw, progress=progress.part(0, 0.92))
    return _store(project, model, recipe_name(recipe), progress.part(0.92, 1))


def import_model(project: Project, path: Path, progress: Progress) -> int:
    from workbench.models.storage import load_model

    return _store(project, load_model(path), path.stem, progress)


def export_model(project: Project, model_id: int, path: Path) -> None:
    from workbench.models.storage import save_model

    check_output(path, project.path)
    save_model(project.models.load(model_id), path)


def _raw_text(project: Project, progress: Progress) -> Iterator[Sentence]:
    for entry in project.entries(Filter(ids=pool_ids(project)[:MOST_RAW])):
        progress.check()
        yield entry.sentence


def dev_scores(project: Project, model: "Model", progress: Progress = _SILENT) -> dict[str, Any]:
    """The model's scores on the dev trees as they are now; empty if there are none."""
    from workbench.scoring.attachment import score

    if not (dev := gold_trees(project, Split.DEV)):
        return {}
    progress.step(0, "Scoring on the dev set")
    return score(dev, model.parse(dev, progress=progress)).as_json()


def _store(project: Project, model: "Model", name: str, progress: Progress) -> int:
    scores = {"notes": model.notes} | dev_scores(project, model, progress)
    progress.step(1, "Storing the model")
    return project.models.add(model, name, scores)
