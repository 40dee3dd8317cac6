"""Keeping a run abreast of what the user has done to the corpus since the run began."""

from workbench.experiments.bootstrap.driving import handover
from workbench.experiments.bootstrap.loop.loop import Loop, Withdrawn
from workbench.project import datasets
from workbench.project.entry import UNFINISHED, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Run, Trees
from workbench.treebank.io import conllu
from workbench.treebank.repeats import unseen


def withdrawn(project: Project, loop: Loop) -> Withdrawn:
    """Find the run's sentences that the user has since moved to dev or test, removed or skipped."""
    own = {*loop.material.pool, *loop.checked}
    held = datasets.held_out_ids(project)
    is_held_out = datasets.held_out(project)
    held_out = (held & own).union(
        entry for entry, tree in loop.learnable() if entry in held or is_held_out(tree)
    )
    held_out |= project.knowledge.held_out_among(loop.material.knowledge.prompting_sentences)
    usable = project.ids(Filter((Split.TRAIN, Split.POOL), (*UNFINISHED, Status.ACCEPTED)))
    return Withdrawn(frozenset(held_out), frozenset(own.difference(usable, held_out)))


def take_back(project: Project, run: Run, loop: Loop) -> tuple[Trees, int]:
    """Return the new or changed trees of all the run's batches, and the corrections so far.

    A sentence whose checked arcs have all been undone is withdrawn from the loop.
    """
    asked = {*run.batch, *(entry for result in loop.iterations for entry in result.record.asked)}
    ids = runs.kin(project, asked, run.since)
    trees, known = handover.collect(project, ids), loop.checked
    # A tree that repeats one of the run's own dev or test trees is never learnt, even if that tree
    # has left dev or test since.
    scored_on = [*loop.material.dev.values(), *loop.material.test.values()]
    allowed = set(map(id, unseen(trees.values(), scored_on)))
    trees = {entry: tree for entry, tree in trees.items() if id(tree) in allowed}
    lost = {entry for entry in ids if entry in known and entry not in trees}
    loop.withdraw(Withdrawn(loop.withdrawn.held_out, loop.withdrawn.gone | lost))
    changed = {
        entry: tree
        for entry, tree in trees.items()
        if entry not in known or conllu.dump(tree) != conllu.dump(known[entry])
    }
    return changed, project.corrections(ids, run.since)
