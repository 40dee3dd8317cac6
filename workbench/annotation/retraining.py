"""Training the project's model unasked, as trees are checked, imported or borrowed."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from workbench.annotation.labels import ANSWER, CHECKS
from workbench.errors import WorkbenchError
from workbench.learning.adoption import decide
from workbench.learning.automatic import learnt_by, note_heir
from workbench.learning.borrowing import project_borrowed_model
from workbench.learning.choices import recipe_for
from workbench.learning.keeping_aside import offer
from workbench.learning.training import project_recipe, store_model, train_model
from workbench.models.encoder.files import Readiness, readiness
from workbench.progress import Progress
from workbench.project.datasets import entries_without_arcs
from workbench.project.entry import UNFINISHED, Filter, Split, Status
from workbench.project.lineage import moved_aside
from workbench.project.models import StoredModel
from workbench.project.project import Project
from workbench.project.reviews import ACCEPT
from workbench.project.stored.batches import as_dealt
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model

#: The models that are trained unasked have this name.
AUTOMATIC = "Trained automatically"
_LAST_TRY = "last automatic training"
#: Under this key, a project notes the id of the Standard model that stands in for Best.
_STAND_IN = "stand-in"
#: Best is trained again at most so many times to catch up with trees that came meanwhile.
_CATCHING_UP = 2
# This lists, for each accepted training tree changed since a time, whether it was imported.
_NEW_TREES = """SELECT json_group_array(is_import) FROM corpus
    CROSS JOIN versions ON versions.id = version CROSS JOIN steps ON steps.id = step
    WHERE corpus.split = 'train' AND corpus.status = 'accepted' AND time > ?"""
# This lists the labels of the steps since a time that changed an unfinished sentence of train or
# the pool.
_STEPS_ON_BEGUN = """SELECT json_group_array(label) FROM steps
    CROSS JOIN versions ON step = steps.id CROSS JOIN corpus ON corpus.id = sentence
    WHERE state IN ('done', 'settled') AND time > ? AND label IN (SELECT value FROM json_each(?))
    AND corpus.split IN ('train', 'pool') AND corpus.status = 'in-progress'"""
# This counts the steps up to a time that have one of some labels, and are still in force.
_STEPS_IN_FORCE = """SELECT count(*) FROM steps WHERE state IN ('done', 'settled')
    AND time <= ? AND label IN (SELECT value FROM json_each(?))"""
_BEGUN = Filter((Split.TRAIN, Split.POOL), Status.IN_PROGRESS)
#: So many answers to yes-or-no questions teach about as much as one checked layer.
_ANSWERS_PER_LAYER = 5
_STEPS_WITH_FACTS = """SELECT json_group_array(step) FROM knowledge
    CROSS JOIN steps ON steps.id = step WHERE time > ?"""
_FEWEST_NEW_ENTRIES = 20


class Due(Enum):
    #: Enough trees have been accepted, layers checked or entries added, or trees that the model
    #: learnt were moved to dev or test.
    ACCEPTED = auto()
    #: Trees were imported, or the borrowed ones have changed.
    IMPORTED = auto()


@dataclass(frozen=True)
class Retrained:
    adopted: bool
    message: str


@dataclass(frozen=True)
class _Try:
    """When a training began, what was borrowed then, and the model in use once it was over."""

    began: float = 0
    borrowed: list[int] = field(default_factory=lambda: [0, 0])
    model: int | None = None
    #: The dictionary had this many entries.
    entries: int = 0
    #: So many trees had been accepted and layers checked.
    checks: int = 0


def trees_to_wait_for(learnt: int) -> int:
    """Return how many new trees make training due, for a model that has learnt this many.

    It is every tree at first, then a tenth of those learnt, and from 200 on a twentieth.
    """
    return max(1, min(learnt // 10, 10), learnt // 20)


def what_is_due(project: Project) -> Due | None:
    current, last = project.models.current, _Try(**project.get(_LAST_TRY, {}))
    if current is None and not (project.ids(Filter(status=UNFINISHED)) or project.acceptances()):
        return None  # A finished treebank that is only being read needs no model.
    if (dealt := as_dealt(project)) and dealt.has_model and current:
        return None  # The model that came with this batch has learnt more trees than it holds.
    since = last.began
    if current and current.id != last.model:
        since = max(since, current.created.timestamp())
    elif current is None and last.model is not None:
        since = 0
    new = project.query_list(_NEW_TREES, (since,))
    if any(new) or _borrowed(project) != last.borrowed:
        return Due.IMPORTED
    if current and _has_many_new_entries(
        project, since, last if current.id == last.model else None
    ):
        return Due.ACCEPTED
    if current and moved_aside(project, since):
        return Due.ACCEPTED  # The model learnt trees that are now in dev or test.
    learnt = current.trees if current else 0
    if current and current.id == last.model:
        # The model would go on proposing what the user has taken back.
        undone = last.checks - _checks_until(project, last.began)
        if undone >= trees_to_wait_for(learnt):
            return Due.ACCEPTED
    if layers := _new_layers(project, since):
        # Each sentence of a pass makes training slower, so it counts as a learnt tree does.
        begun = len(project.ids(_BEGUN)) if current else 0
        if len(new) + layers >= trees_to_wait_for(learnt + begun):
            return Due.ACCEPTED
    return Due.ACCEPTED if len(new) >= trees_to_wait_for(learnt) else None


def _checks_until(project: Project, until: float) -> int:
    labels = json.dumps([ACCEPT, *CHECKS.values()])
    return int(project.query(_STEPS_IN_FORCE, (until, labels))[0][0])


def _new_layers(project: Project, since: float) -> float:
    """Count the layers checked since a time, in sentences that may be learnt but are not gold."""
    labels = project.query_list(_STEPS_ON_BEGUN, (since, json.dumps([ANSWER, *CHECKS.values()])))
    answers = labels.count(ANSWER)
    return len(labels) - answers + answers / _ANSWERS_PER_LAYER


def _has_many_new_entries(project: Project, since: float, last: _Try | None) -> bool:
    """Say whether the dictionary has changed enough to teach a model about other words too."""
    entries = len(project.knowledge.current().dictionary)
    steps = set(project.query_list(_STEPS_WITH_FACTS, (since,)))
    rows = project.knowledge.rows() if steps else []
    changed = sum(
        max(len(row.added), len(row.removed))
        for row in rows
        if row.step in steps and row.kind == "dictionary"
    )
    # An import that was undone has no step in force, and shows only in the count.
    undone = abs(entries - last.entries) if last else 0
    return max(changed, undone) >= max(_FEWEST_NEW_ENTRIES, entries // 10)


def retrain(project: Project, progress: Progress) -> Retrained:
    """Train a new model with the settings of the one in use, and drop it unless it takes over.

    Of the models that this makes only the latest is kept, unless the user has renamed one. A
    training that fails is not due again until there are new trees. A project whose recipe needs
    the encoder gets a Standard model first, which takes seconds: see `train_best`.
    """
    attempt, before = _begun(project), project.get(_LAST_TRY)
    try:
        outcome = _replace(project, project.models.current, progress)
    except WorkbenchError as error:
        outcome = Retrained(adopted=False, message=f"No model could be trained. {error}")
    # If Best took over meanwhile, it has noted what it has yet to learn.
    if project.get(_LAST_TRY) == before:
        project.put(_LAST_TRY, asdict(replace(attempt, model=project.models.current_id)))
    return outcome


def is_best_due(project: Project) -> bool:
    """Say whether Standard stands in for the project's own recipe, which can now be trained."""
    if not _has_stand_in(project):
        return False
    return readiness(project_recipe(project).options.encoder) is Readiness.READY


def train_best(project: Project, progress: Progress) -> Retrained:
    """Train the recipe for which Standard stands in. That may go on being retrained meanwhile."""
    recipe, model = project_recipe(project), project.models.load(project.get(_STAND_IN))
    # The borrowed trees take longest, and she may accept many of her own in that time.
    borrowed = project_borrowed_model(project, recipe, progress.part(0, 0.9))
    progress = progress.part(0.9 if borrowed else 0, 1)
    for _ in range(1 + _CATCHING_UP):
        attempt = _begun(project)
        model = train_model(project, recipe, progress.part(0, 0.9), previous=model)
        decision = decide(project, model, progress.part(0.9, 0.97), chosen=True)
        if decision.takes_over or not project.query_list(_NEW_TREES, (attempt.began,)):
            break
    lead = f"Best has learnt {_sources(project, model)}"
    if not decision.takes_over:
        project.put(_STAND_IN, None)
        return Retrained(False, f"{lead}, but Standard stays in use. {decision.reason}")
    new_id = store_model(project, model, AUTOMATIC, progress.part(0.97, 1))
    with project.transaction():
        if not _has_stand_in(project):
            return Retrained(False, f"{lead}. It is in the Parsers panel, since you chose another.")
        _take_over(project, new_id, project.models.current_id)
        project.put(_LAST_TRY, asdict(replace(attempt, model=new_id)))
    return Retrained(True, f"{lead}. It is now in use.")


def _has_stand_in(project: Project) -> bool:
    current = project.models.current_id
    is_noted = current is not None and current == project.get(_STAND_IN)
    return is_noted and project_recipe(project).reads_encoder


def _begun(project: Project) -> _Try:
    began, entries = time.time(), len(project.knowledge.current().dictionary)
    return _Try(began, _borrowed(project), None, entries, _checks_until(project, began))


def _replace(project: Project, old: StoredModel | None, progress: Progress) -> Retrained:
    models, old_id = project.models, old.id if old else None
    recipe = old.recipe if old else project_recipe(project)
    stands_in = _has_stand_in(project) or (old is None and recipe.reads_encoder)
    if stands_in and old is None:
        recipe = recipe_for("standard", recipe)
    in_use = None
    with suppress(WorkbenchError):
        in_use = models.load(old.id) if old else None
    automatic = learnt_by(project, old.id) if old else None
    model = train_model(
        project, recipe, progress=progress.part(0, 0.8), previous=in_use, automatic=automatic
    )
    # If the old model was made here, or from the same automatic trees, the new one is its
    # successor. It is then judged as leniently as a model that the user chose.
    chosen = old is not None and (old.name == AUTOMATIC or automatic is not None)
    if old and _has_many_new_entries(project, old.created.timestamp(), last=None):
        chosen = True
    if old and _new_layers(project, old.created.timestamp()):
        chosen = True
    decision = decide(project, model, progress.part(0.8, 0.95), chosen=chosen)
    lead = f"Trained on {_sources(project, model)}"
    if automatic:
        lead += f", after {counted(len(automatic.trees), 'automatic tree')} of run {automatic.run}"
    if not decision.takes_over and models.current_id == old_id:
        return Retrained(
            adopted=False, message=f"{lead}, but the present model stays in use. {decision.reason}"
        )
    new_id = store_model(project, model, AUTOMATIC, progress.part(0.95, 1))
    with project.transaction():
        if models.current_id not in (old_id, new_id):
            models.remove(new_id)
            return Retrained(
                adopted=False,
                message=f"{lead}. Another model took over meanwhile, and stays in use.",
            )
        _take_over(project, new_id, old_id)
        if stands_in:
            project.put(_STAND_IN, new_id)
        if automatic:
            note_heir(project, new_id, automatic)
    message = f"{lead}, and now in use. {decision.reason}"
    if offer(project):
        message += " To measure it, keep some trees aside: see Parsers."
    return Retrained(adopted=True, message=message.strip())


def _take_over(project: Project, new_id: int, old_id: int | None) -> None:
    project.models.adopt(new_id)
    for stored in project.models.list():
        if (stored.id, stored.name) == (old_id, AUTOMATIC):
            project.models.remove(stored.id)


def _sources(project: Project, model: "Model") -> str:
    """Say what a model has learnt."""
    from workbench.models.kinship import drew_on_borrowed

    borrowed = _borrowed(project)[0] if drew_on_borrowed(model) else 0
    sources = [(model.trained_on, "tree"), (borrowed, "borrowed tree")]
    named = [counted(*source) for source in sources if source[0]]
    if begun := sum(1 for _ in entries_without_arcs(project)):
        named.append(f"the checked words or tags of {counted(begun)}")
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))


def _borrowed(project: Project) -> list[int]:
    """Return how many trees are borrowed, and a number that changes when any come or go."""
    query = "SELECT count(*), coalesce(sum(id), 0) FROM corpus WHERE split = 'borrowed'"
    return list(project.query(query)[0])
