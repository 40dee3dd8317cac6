"""Retraining the project's model as accepted trees add up."""

from dataclasses import dataclass
from datetime import datetime

from workbench.experiments.training import dev_scores, train_project
from workbench.progress import Progress
from workbench.project.store import Project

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
    """Train the project's model again as it was trained. One that is worse on dev is dropped.

    Of the models that this makes only the latest is kept, unless she has renamed one.
    """
    models, old = project.models, project.models.current
    if old is None:
        return Retrained(False, "There is no model to retrain.")
    project.put(_LAST_TRY, datetime.now().timestamp())
    # The old model's stored score may be of a dev set that has changed since.
    before = dev_scores(project, models.load(old.id)).get("LAS")
    new_id = train_project(project, old.recipe, progress)
    new = next(stored for stored in models.list() if stored.id == new_id)
    after = new.scores.get("LAS")
    lead = f"Retrained on {new.trees:,} trees"
    if models.current_id != old.id:
        return Retrained(False, f"{lead}. The model that you chose meanwhile stays in use.")
    if before is None or after is None:
        outcome = "There is no dev set to check it on; the Parsers panel keeps your own model."
    elif after < before:
        models.remove(new_id)
        change = f"dev LAS fell from {before:.2f} to {after:.2f}"
        return Retrained(False, f"{lead}, but {change}. The present model stays in use.")
    else:
        outcome = f"Dev LAS went from {before:.2f} to {after:.2f}."
    with project.transaction():
        models.rename(new_id, _NAME)
        models.adopt(new_id)
        if old.name == _NAME:
            models.remove(old.id)
    return Retrained(True, f"{lead}, and now in use. {outcome}")
