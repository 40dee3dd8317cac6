"""Beginning a run: its copy of the corpus, and its first record in the project."""

import random
from dataclasses import fields, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.labelling import read_answers
from workbench.experiments.bootstrap.loop import CANDIDATES, Material, heads_given
from workbench.experiments.bootstrap.plan import Plan
from workbench.experiments.training import MOST_RAW
from workbench.project import datasets, runs
from workbench.project.entry import Filter, Split
from workbench.project.runs import Role, Run, State
from workbench.project.store import Project
from workbench.treebank import conllu
from workbench.treebank.sentence import tree_fault


def gather(project: Project, plan: Plan) -> Material:
    """The project's sentences as a run may see them."""
    method = plan.method
    ids = datasets.pool_ids(project)
    # Of a large pool, a run copies only what its word clusters and its batches can use.
    most = max(MOST_RAW, method.iterations * (CANDIDATES * method.batch + method.mixed))
    if len(ids) > most:
        ids = random.Random(method.seed).sample(ids, most)
    pool = {}
    for entry in project.entries(Filter(ids=ids)):
        bare = entry.sentence.unparsed(keep_checked=True)
        if method.tags == "automatic" and not heads_given(bare):
            bare = bare.unparsed(keep_tags=False)
        if tree_fault(bare.heads) is None:
            pool[entry.id] = bare
    if not pool:
        raise WorkbenchError(
            "The pool has no sentence to add. Import raw text into the pool first."
        )
    if plan.answers:
        answers = read_answers(Path(plan.answers))
        pool = {entry: sentence for entry, sentence in pool.items() if sentence.forms in answers}
        if not pool:
            raise WorkbenchError(f"{plan.answers}: no tree has the words of a pool sentence.")
    seed = {e.id: e.sentence for e in datasets.training_entries(project) if e.id not in pool}
    if not seed:
        raise WorkbenchError("There are no trees to start from. Import some as train first.")
    dev, test = (dict(enumerate(datasets.gold_trees(project, s))) for s in (Split.DEV, Split.TEST))
    if not any(map(heads_given, dev.values())):
        raise WorkbenchError(
            "A run is scored on dev trees, and there are none. Import some as dev."
        )
    return Material(seed, pool, dev, test if any(map(heads_given, test.values())) else {})


def stored_material(project: Project, run: int) -> Material:
    return Material(*(runs.run_trees(project, run, Role(part.name)) for part in fields(Material)))


def start_run(project: Project, plan: Plan, material: Material | None = None) -> int:
    """Store a new run, which `running.carry_on` then drives."""
    parts = vars(material or gather(project, plan))
    trees = {Role(name): each for name, each in parts.items()}
    return runs.add_run(project, plan.name, plan.to_json(), trees)


def repeat_run(project: Project, run: int) -> int:
    """A new run with another's settings, seed, sentences and corrections."""
    original = runs.load_run(project, run)
    plan = replace(Plan.from_json(original.plan), trial=True, repeat_of=run)
    if plan.asks and not original.outcome:
        raise WorkbenchError(f"Run {run} can be repeated once it has all its corrections.")
    return start_run(project, plan, stored_material(project, run))


def unfinished_like(project: Project, plan: Plan) -> Run | None:
    """The run of this plan that waits for the linguist, or that was interrupted."""
    for run in reversed(runs.list_runs(project)):
        if run.state in (State.OPEN, State.WAITING) and Plan.from_json(run.plan) == plan:
            under_way = run.batch or any(each.asked for each in run.iterations)
            if under_way or _text(stored_material(project, run.id)) == _text(gather(project, plan)):
                return run
    return None


def _text(material: Material) -> list[str]:
    return [conllu.dumps(trees.values()) for trees in vars(material).values()]
