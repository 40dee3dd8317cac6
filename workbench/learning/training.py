"""Training a project's models, and moving them in and out of it."""

import hashlib
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.learning import pace
from workbench.learning.adoption import Decision, decide
from workbench.learning.automatic import AutomaticTrees
from workbench.learning.borrowing import note_imported, project_borrowed_model
from workbench.learning.evaluation import GoldSet, score_model
from workbench.learning.from_test import nothing_to_learn
from workbench.learning.knowing import (
    model_to_export,
    take_columns_of,
    take_facts_of,
    with_answers_of,
)
from workbench.models.recipe import PARSERS, Recipe
from workbench.progress import SILENT, Progress
from workbench.project import lineage
from workbench.project.datasets import entries_without_arcs, pool_ids, repeat_ids, training_trees
from workbench.project.entry import Filter, Split, Status
from workbench.project.guard import check_output
from workbench.project.project import Project
from workbench.settings import describe
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

_RECIPE = "recipe"
_STAMP = "dev_stamp"
#: Raise this number when the choice of trees to score on changes, so that stored scores are
#: made again.
_SCORING_RULES = 3
#: Word clusters gain little from more raw sentences than this.
MOST_RAW = 20_000


def project_recipe(project: Project) -> Recipe:
    """Return the parser and settings that the project trains with."""
    stored = project.get(_RECIPE)
    return Recipe.from_json(stored) if stored else Recipe()


def choose_recipe(project: Project, recipe: Recipe) -> None:
    project.put(_RECIPE, recipe.to_json())


def recipe_name(recipe: Recipe) -> str:
    """Name a recipe by its parser's title, and the settings that are not the defaults."""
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
    """Describe for the user what a model would learn from and be scored on.

    The second value says whether there is anything to learn from.
    """
    barred = repeat_ids(project)
    accepted, in_progress = (
        set(project.ids(Filter((Split.TRAIN, Split.POOL), status)))
        for status in (Status.ACCEPTED, Status.IN_PROGRESS)
    )
    trees, begun = len(accepted - barred), len(in_progress - barred)
    counts = project.counts()
    dev, borrowed = (counts[split, Status.ACCEPTED] for split in (Split.DEV, Split.BORROWED))
    if not trees + begun + borrowed:
        return "There are no trees to learn from yet.", False
    learning = f"Trees to learn from: {trees:,}"
    if begun:
        learning += f" and {begun:,} unfinished"
    if borrowed:
        learning += f", after {borrowed:,} borrowed"
    scoring = f"Dev trees to score on: {dev:,}" if dev else "No dev trees to score on"
    more = []
    # The Corpus panel counts every tree, so each one that is not learnt is accounted for here.
    if repeated := len(accepted & barred):
        more.append(f"Left out for repeating dev or test: {repeated:,}")
    if test := counts[Split.TEST, Status.ACCEPTED]:
        more.append(f"Kept for the test: {test:,}")
    current = project.models.current_id
    for model in project.models.list():
        if model.id == current and not trees <= model.trees <= trees + begun:
            more.append(f"The model in use was trained earlier, on {model.trees:,}")
    return "\n".join("   ·   ".join(line) for line in ([learning, scoring], more) if line), True


def trees_to_learn(project: Project) -> list[Sentence]:
    if trees := training_trees(project):
        return trees
    raise nothing_to_learn(project)


def train_model(
    project: Project,
    recipe: Recipe,
    progress: Progress,
    previous: "Model | None" = None,
    automatic: AutomaticTrees | None = None,
) -> "Model":
    """Train on the project's trees, reusing any step of `previous` that is still up to date."""
    from workbench.models.training import TrainingData, train, train_before_arcs

    progress.step(0, "Reading the trees")
    borrowed = project_borrowed_model(project, recipe, progress.part(0, 0.5))
    begun = [entry.sentence for entry in entries_without_arcs(project)]
    trees = training_trees(project) if borrowed or begun else trees_to_learn(project)
    if borrowed:
        progress = progress.part(0.5, 1)
    known = project.knowledge.without_held_out()
    data = TrainingData(trees + begun, raw=_raw_text(project, progress), knowledge=known)
    if automatic:
        data = replace(data, automatic=automatic.trees, automatic_weight=automatic.weight)
    if begun and not trees:
        model = train_before_arcs(recipe, data, borrowed, progress)
    else:
        is_afresh = not (borrowed or automatic or (previous and previous.recipe == recipe))
        with pace.timing(recipe, trees) if is_afresh else nullcontext():
            model = train(recipe, data, borrowed=borrowed, previous=previous, progress=progress)
    # The model has learnt from the entries, and their sentences may yet be kept aside as dev.
    return with_answers_of(project, model, set(known.dictionary.prompted_by.values()))


def train_for_use(project: Project, recipe: Recipe, progress: Progress) -> tuple[int, Decision]:
    """Train a model, score it on dev and store it. `adoption.decide` says if it takes over."""
    model = train_model(project, recipe, progress.part(0, 0.8))
    decision = decide(project, model, progress.part(0.8, 0.95), chosen=True)
    id = store_model(project, model, recipe_name(recipe), progress.part(0.95, 1))
    if decision.takes_over:
        project.models.adopt(id)
    return id, decision


def import_model(project: Project, path: Path, progress: Progress) -> tuple[int, str]:
    """Store a model file. Return its id, and what to say of the facts that came with it."""
    from workbench.models.storage import load_model

    model = load_model(path)
    note_imported(project, model)
    said = f"{take_facts_of(project, model, path)} {take_columns_of(project, model)}".strip()
    return store_model(project, model, path.stem, progress), said


def export_model(project: Project, model_id: int, path: Path) -> None:
    from workbench.models.storage import save_model

    check_output(path, project.path)
    save_model(model_to_export(project, model_id), path, lineage.every_wording(project))


def _raw_text(project: Project, progress: Progress) -> Iterator[Sentence]:
    for entry in project.entries(Filter(ids=pool_ids(project)[:MOST_RAW])):
        progress.check()
        yield entry.sentence


def store_model(project: Project, model: "Model", name: str, progress: Progress) -> int:
    scores = dev_scores(project, model, progress)
    progress.step(1, "Storing the model")
    return project.models.add(model, name, scores)


def dev_scores(project: Project, model: "Model", progress: Progress = SILENT) -> dict[str, Any]:
    """Return what is stored beside a model: its notes, its dev scores and a digest of dev."""
    stamp = _dev_stamp(project)
    progress.step(0, "Scoring on the dev set")
    model = model.knowing(project.knowledge.without_held_out())
    found = score_model(model, GoldSet.of(project, Split.DEV), progress=progress)
    return found.as_json() | {"notes": model.notes, _STAMP: stamp}


def current_scores(project: Project) -> dict[int, dict[str, Any]]:
    """Return, by model id, the stored scores that are up to date. No others may be shown."""
    stamp = _dev_stamp(project)
    return {m.id: m.scores for m in project.models.list() if m.scores.get(_STAMP) == stamp}


def rescore(project: Project, progress: Progress = SILENT) -> dict[int, dict[str, Any]]:
    """Score the models whose scores no longer hold, and return `current_scores`."""
    current = current_scores(project)
    for stored in reversed(project.models.list()):
        if stored.id not in current:
            # A model that cannot be run, such as one whose encoder is missing, stays unscored.
            with suppress(WorkbenchError):
                scores = dev_scores(project, project.models.load(stored.id), progress)
                current[stored.id] = scores
                project.models.put_scores(stored.id, scores)
    return current


def _dev_stamp(project: Project) -> str:
    """Return a digest that changes whenever stored scores go out of date.

    It changes with any dev tree, with the facts that may be scored with, and with any import,
    since an import may change the pool.
    """
    state = (
        _SCORING_RULES,
        lineage.gold_versions(project, Split.DEV),
        lineage.imports(project),
        project.knowledge.without_held_out().digest,
    )
    return hashlib.blake2b(repr(state).encode(), digest_size=8).hexdigest()
