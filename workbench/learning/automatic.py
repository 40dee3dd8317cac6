"""A run's automatic trees, which retraining goes on learning so that the run's gain lasts."""

from typing import NamedTuple

from workbench.project import datasets
from workbench.project.entry import UNFINISHED, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role, Run, Trees
from workbench.treebank.provenance import split_by_model
from workbench.treebank.sentence import Sentence

#: Under this key, a project notes the latest retrained model that learnt a run's trees, and the
#: id of that run.
_HEIR = "heir of a run"


class AutomaticTrees(NamedTuple):
    run: int
    trees: list[Sentence]
    weight: float


def learnt_by(project: Project, model: int) -> AutomaticTrees | None:
    """Return the automatic trees that this model learnt from a run, if they may still be learnt.

    The model is either the run's own, or the latest that was retrained from it (see `note_heir`).
    """
    heir = project.get(_HEIR)
    for run in runs.list_runs(project):
        method = run.plan["method"]
        if not (run.outcome and run.outcome.kept and method.get("gold_last")):
            continue
        if run.outcome.model != model and heir != [model, run.id]:
            continue
        if trees := _still_usable(project, run, last=run.outcome.kept):
            return AutomaticTrees(run=run.id, trees=trees, weight=method["weight"])
    return None


def note_heir(project: Project, model: int, automatic: AutomaticTrees) -> None:
    """Record that this model learnt a run's trees, so that the next one learns them too."""
    project.put(_HEIR, [model, automatic.run])


def _still_usable(project: Project, run: Run, last: int) -> list[Sentence]:
    """Return the run's automatic trees, up to iteration `last`, of still unfinished sentences.

    There are none if the model that made them learnt a tree that is now in dev or test, or had
    a fact that was stated from one.
    """
    is_held_out = datasets.held_out(project)
    held = datasets.held_out_ids(project)
    # `taught` gathers every tree that the run's labelling models may have learnt.
    taught = runs.run_trees(project, run.id, Role.SEED)
    taught |= runs.run_trees(project, run.id, Role.BORROWED)
    begun = runs.read_trees(project, run.id, Role.POOL, only=held)
    taught |= {id: tree for id, tree in begun if any(head is not None for head in tree.heads)}
    labelled: Trees = {}
    for number in range(1, last + 1):
        taught |= runs.run_trees(project, run.id, Role.CHECKED, number)
        earlier = {} if run.plan["method"]["relabel"] else labelled
        labelled = earlier | runs.run_trees(project, run.id, Role.FOR_STUDENT, number)
    if any(id in held or is_held_out(tree) for id, tree in taught.items()):
        return []
    prompting = runs.knowledge_at_start(project, run.basis).prompting_sentences
    if project.knowledge.held_out_among(prompting):
        return []
    # Skipped sentences stay in, since an encoder is tuned again whenever one of its trees leaves.
    unfinished = project.ids(Filter((Split.TRAIN, Split.POOL), (*UNFINISHED, Status.SKIPPED)))
    wanted = set(unfinished).difference(held, (e.id for e in datasets.training_entries(project)))
    return [
        split_by_model(tree)
        for id, tree in labelled.items()
        if id in wanted and not is_held_out(tree)
    ]
