"""Dev scores of stored models that may stand side by side, since they are of the same trees."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.learning.evaluation import GoldSet, score_model
from workbench.progress import Progress
from workbench.project.entry import Split
from workbench.project.project import Project

if TYPE_CHECKING:
    from workbench.models.model import Model

ScoresByModel = Mapping[int, dict[str, Any]]


def are_comparable(own: ScoresByModel) -> bool:
    """Return whether the scores stored with the models are known to be of the same trees."""
    scored = [scores for scores in own.values() if scores["trees"]]
    return len(scored) < 2 or not any(scores["left_out"] for scores in scored)


def comparable_scores(project: Project, own: ScoresByModel, progress: Progress) -> ScoresByModel:
    """Return each model's scores on the dev trees that none of them has learnt. Nothing is stored.

    A model that has learnt all of dev, or that cannot be run, is left out.
    """
    if are_comparable(own):
        return own

    def models() -> Iterator[tuple[int, "Model"]]:
        """Load the models one at a time, since all of them may not fit in memory."""
        for id in (id for id, scores in own.items() if scores["trees"]):
            progress.check()
            with suppress(WorkbenchError):
                yield id, project.models.load(id)

    gold = GoldSet.of(project, Split.DEV)
    for _, model in models():
        gold = gold.unlearnt(model)
    found = {}
    for id, model in models():
        if own[id]["trees"] == len(gold.trees):
            found[id] = own[id]
        else:
            with suppress(WorkbenchError):
                found[id] = score_model(model, gold, progress=progress).as_json()
    return found
