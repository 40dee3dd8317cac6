"""The model that goes with a batch to a colleague."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.datasets import training_trees
from workbench.project.entry import Entry, Status
from workbench.project.exchange.team.facts import without_answers_to
from workbench.project.project import Project
from workbench.treebank.repeats import unseen

if TYPE_CHECKING:
    from workbench.models.model import Model


def model_to_send(
    project: Project, progress: Progress, dealt: Sequence[Entry]
) -> tuple["Model | None", str]:
    """Return the model to send with a batch, and what to tell the user about it.

    A model that has learnt the user's tree of a dealt sentence would propose that very tree, and
    agreement would measure nothing. In that case another is trained without those trees.
    """
    from workbench.models.training import TrainingData, train

    if (current := project.models.current_id) is None:
        return None, "There is no model to send yet. Each batch trains its own as trees are made."
    model = project.models.load(current)
    sentences, own = [entry.sentence for entry in dealt], training_trees(project)
    trees = unseen(own, sentences)
    # A dealt retweet of a training tree would give that tree away too.
    worked_on = [e.sentence for e in dealt if e.status not in (Status.RAW, Status.AUTOMATIC)]
    kept = set(map(id, trees))
    worked_on += [tree for tree in own if id(tree) not in kept]
    if not any(map(model.has_learnt, worked_on)):
        return model, "Your model goes with each batch."
    cause = "Your model has learnt some of these sentences, and would give your trees away"
    if not trees:
        return None, f"{cause}. No model goes with the batches."
    borrowed = model.borrowed
    if model.tuned or (borrowed and any(map(borrowed.has_learnt, worked_on))):
        borrowed = None
    # Tuning an encoder again would take hours.
    recipe = Recipe() if model.tuned else model.recipe
    known = project.knowledge.without_held_out()
    data = TrainingData(trees, knowledge=without_answers_to(project, known, dealt))
    twin = train(
        recipe, data, borrowed=borrowed, progress=progress.named("Training a model to send")
    )
    return twin, f"{cause}. One trained without them goes with each batch."
