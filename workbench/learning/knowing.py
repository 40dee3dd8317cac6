"""What a model learns of the user's facts, and takes with it when it leaves the project."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.project.columns import describe_columns, set_unannotated
from workbench.project.entry import Filter
from workbench.project.exchange import offered
from workbench.project.exchange.facts import facts_to_share, take_in
from workbench.project.knowledge import UNANNOTATED
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, Knowledge, describe_facts

if TYPE_CHECKING:
    from workbench.models.model import Model


@dataclass(frozen=True)
class FactsByFold:
    """The facts for cross-validating a list of trees, some of which may have prompted facts."""

    knowledge: Knowledge
    #: These are the trees' ids in their project, in the same order. Trees of a file have none.
    ids: Sequence[int] = ()

    def without(self, places: Iterable[int]) -> Knowledge:
        """Return what a model may know if it is to be tested on the trees at these places."""
        if not self.ids:
            return self.knowledge
        return self.knowledge.without_those_from({self.ids[place] for place in places})


NO_FACTS = FactsByFold(NO_KNOWLEDGE)


def with_answers_of(project: Project, model: "Model", ids: Iterable[int]) -> "Model":
    """Record that the model has facts from these sentences, so that it is never scored on them."""
    from workbench.models.learnt import Learnt

    sentences = [entry.sentence for entry in project.entries(Filter(ids=sorted(ids)))]
    return replace(model, learnt=Learnt.of(sentences, [model.learnt])) if sentences else model


def take_columns_of(project: Project, model: "Model") -> str:
    """Follow a first model in leaving columns unannotated, unless the user has chosen already."""
    unannotated = model.knowledge.unannotated
    has_chosen = project.get(UNANNOTATED) is not None or project.models.current_id is not None
    if has_chosen or not unannotated:
        return ""
    set_unannotated(project, unannotated)
    return describe_columns(unannotated)


def take_facts_of(project: Project, model: "Model", path: Path) -> str:
    """Bring in the facts of a model that is being imported, and say what became of them.

    A project that has no model and no facts of its own takes them, in one undoable step. To any
    other they are offered, since they would bind every model that it has.
    """
    with project.transaction() as db:
        if model.knowledge.language and not project.get("language"):
            project.put("language", model.knowledge.language)
        known = project.knowledge.current()
        if project.models.current_id is not None or any(map(offered.is_stated, known)):
            new = offered.offer(project, path.name, ((fact, None) for fact in model.knowledge))
            return f"The model offers {describe_facts(new)}: see Edit ▸ Offers." if new else ""
        if new := list(filter(offered.is_stated, model.knowledge)):
            stated = [(fact, None) for fact in new]
            take_in(project, db, f"Add what {path.name} knows", str(path), stated)
    return f"Added the model's {describe_facts(new)} to the Language panel." if new else ""


def model_to_export(project: Project, model_id: int) -> "Model":
    """Return a stored model with all that the project knows."""
    known = project.knowledge.current()
    model = project.models.load(model_id).knowing(known.with_only(facts_to_share(project, known)))
    return with_answers_of(project, model, known.prompting_sentences)
