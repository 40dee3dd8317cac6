"""Retraining the project's model as accepted trees add up."""

from dataclasses import dataclass
from datetime import datetime

from workbench.learning.adoption import decide
from workbench.learning.keeping_aside import offer
from workbench.learning.training import recipe_name, store_model, train_model
from workbench.progress import Progress
from workbench.project.project import Project

#: Retraining waits for this many new trees, and for a twentieth of those already learnt from.
FEWEST_TREES = 10
_SHARE = 20
_NAME = "Retrained while correcting"
_LAST_TRY = "retrained at"


@dataclass(frozen=True)
class Retrained:
    adopted: bool
    message: str


def is_due(project: Project) -> bool:
    if (current := project.models.current) is None:
        return False
    since = max(current.created.timestamp(), project.get(_LAST_TRY, 0))
    new = sum(effort.time.timestamp() > since for effort in project.efforts())
    return new >= max(FEWEST_TREES, current.trees // _SHARE)


def retrain(project: Project, progress: Progress) -> Retrained:
    """Train the project's model again in the same way. One that may not take over is dropped.

    Of the models that this makes only the latest is kept, unless the user has renamed one.
    """
    models, old = project.models, project.models.current
    if old is None:
        return Retrained(False, "There is no model to retrain.")
    project.put(_LAST_TRY, datetime.now().timestamp())
    model = train_model(project, old.recipe, progress.part(0, 0.8))
    decision = decide(project, model, progress.part(0.8, 0.95))
    lead = f"Retrained on {model.trained_on:,} trees"
    if not decision.takes_over and models.current_id == old.id:
        return Retrained(False, f"{lead}, but the present model stays in use. {decision.reason}")
    new_id = store_model(project, model, recipe_name(old.recipe), progress.part(0.95, 1))
    with project.transaction():
        if models.current_id not in (old.id, new_id):
            return Retrained(False, f"{lead}. The model that you chose meanwhile stays in use.")
        models.rename(new_id, _NAME)
        models.adopt(new_id)
        if any(stored.id == old.id and stored.name == _NAME for stored in models.list()):
            models.remove(old.id)
    hint = " To measure it, keep some trees aside: see Parsers." * bool(offer(project))
    return Retrained(True, f"{lead}, and now in use. {decision.reason}{hint}")
