"""Beginning a run: the sentences that it takes from the corpus, and its first record."""

import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.loop.labelling import read_answers
from workbench.experiments.bootstrap.loop.loop import CANDIDATES, RunCorpus
from workbench.experiments.bootstrap.loop.pool import Pool, heads_given
from workbench.experiments.bootstrap.plan import RunPlan
from workbench.learning.evaluation import SAMPLE, GoldSet, Start, help_given, help_note
from workbench.learning.from_test import idle_test_trees, nothing_to_learn
from workbench.learning.keeping_aside import EVERY, OFFERED_FROM
from workbench.learning.training import MOST_RAW
from workbench.learning.unchecked import Checking, checked_entries, nothing_to_score
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Basis, Role, Run, State
from workbench.treebank.io import conllu
from workbench.treebank.provenance import is_tools_arc
from workbench.treebank.sentence import Sentence
from workbench.treebank.tree import tree_fault
from workbench.treebank.unannotated import column_names


def gather(project: Project, plan: RunPlan) -> RunCorpus:
    """Return the project's sentences as a run may see them."""
    method = plan.method
    ids = datasets.pool_ids(project)
    if not ids:
        raise WorkbenchError(
            "The pool has no sentence to add. Import raw text into the pool first."
        )
    # Of a large pool, a run takes only what its word clusters and its batches can use.
    most = max(MOST_RAW, method.iterations * (CANDIDATES * method.batch + method.mixed))
    if len(ids) > most:
        ids = random.Random(method.seed).sample(ids, most)
    versions = runs.versions_of(project, ids)
    sentences = runs.read_versions(project, versions)
    if plan.answers:
        answers = read_answers(Path(plan.answers))
        sentences = (each for each in sentences if each[1].forms in answers)
    pool = _pool(plan, sentences)
    if plan.answers and not pool:
        raise WorkbenchError(f"{plan.answers}: no tree has the words of a pool sentence.")
    for_dev, dev_checking = _scored_against(project, Split.DEV)
    for_test, test_checking = _scored_against(project, Split.TEST)
    chosen = {
        Role.SEED: [e.id for e in datasets.training_entries(project) if e.id not in pool],
        Role.DEV: for_dev,
        Role.TEST: for_test,
    }
    sources = {role: runs.versions_of(project, each) for role, each in chosen.items()}
    seed, dev, test = (dict(runs.read_versions(project, each)) for each in sources.values())
    if not seed and idle_test_trees(project):
        raise nothing_to_learn(project)
    if not seed:
        raise WorkbenchError(
            "There are no trees to start from. Accept some in the Editor, or import some as train."
        )
    if dev_checking.unchecked and not dev:
        raise nothing_to_score("the dev set", dev_checking.unchecked)
    if not any(map(heads_given, dev.values())):
        raise WorkbenchError(_without_dev(project))
    if not any(map(heads_given, test.values())):
        test, sources[Role.TEST] = {}, {}
    sources[Role.POOL] = {entry: versions[entry] for entry in pool}
    if borrowed := datasets.borrowed_trees(project):
        sources[Role.BORROWED] = runs.versions_of(project, list(borrowed))
    basis = _basis(project, plan, pool, {Split.DEV: dev_checking, Split.TEST: test_checking})
    return RunCorpus(
        seed=seed,
        pool=pool,
        dev=dev,
        test=test,
        basis=basis,
        sources=sources,
        borrowed=borrowed,
        knowledge=runs.knowledge_at_start(project, basis),
    )


def _scored_against(project: Project, split: Split) -> tuple[list[int], Checking]:
    kept, checking = checked_entries(project, list(project.entries(Filter(split, Status.ACCEPTED))))
    return [entry.id for entry in kept], checking


def can_keep_aside(project: Project) -> bool:
    """Return whether there is no dev set for a run, but enough accepted trees to spare one."""
    counts = project.counts()
    dev, train = (counts[split, Status.ACCEPTED] for split in (Split.DEV, Split.TRAIN))
    return not dev and train >= OFFERED_FROM


def _without_dev(project: Project) -> str:
    lack = "A run is scored on dev trees, and there are none."
    if can_keep_aside(project):
        return (
            f"{lack} `workbench keep-aside PROJECT` keeps one in {EVERY} of your accepted trees "
            "aside as dev."
        )
    return (
        f"{lack} Once you have accepted {OFFERED_FROM} trees in the Editor, the workbench can "
        "keep some of them aside as dev. Or import some as dev."
    )


def _pool(plan: RunPlan, sentences: Iterable[tuple[int, Sentence]]) -> Pool:
    hide_tags = plan.method.tags == "automatic"
    return Pool(
        (entry, each.unparsed(keep_tags=False) if hide_tags and not heads_given(each) else each)
        for entry, each in sentences
        if tree_fault(each.heads) is None
    )


def _basis(project: Project, plan: RunPlan, pool: Pool, checking: dict[Split, Checking]) -> Basis:
    """Decide whether dev and test are parsed from raw text, from words or from given tags.

    They start as the pool did. But if the run is an experiment, with a gold file for answers or a
    pool of hidden trees, they start from given tags.
    """
    ids = list(pool)[:: len(pool) // SAMPLE + 1]
    sample = [entry.sentence for entry in project.entries(Filter(ids=ids))]
    hidden_trees = sum(any(map(is_tools_arc, each.words)) for each in sample)
    dev = GoldSet.of(project, Split.DEV)
    start = Start.TAGS if plan.answers or 2 * hidden_trees > len(ids) else dev.start
    if start == Start.TAGS and plan.method.tags == "automatic":
        start = Start.WORDS
    notes = [f"{split.title()}: {each}" for split, each in checking.items() if str(each)]
    known = project.knowledge.current()
    held_out = project.knowledge.held_out_among(known.prompting_sentences)
    notes.append(help_note(help_given(known.without_those_from(held_out))))
    return Basis(
        start,
        note=" ".join([dev.unlike, *notes]).strip(),
        fact_rows=[row.id for row in project.knowledge.rows()],
        held_out=sorted(held_out),
        language=known.language,
        scheme=known.scheme,
        unannotated=column_names(known.unannotated),
    )


def stored_material(project: Project, run: Run) -> RunCorpus:
    pool = _pool(RunPlan.from_json(run.plan), runs.read_trees(project, run.id, Role.POOL))
    seed, dev, test = (runs.run_trees(project, run.id, r) for r in (Role.SEED, Role.DEV, Role.TEST))
    borrowed = runs.run_trees(project, run.id, Role.BORROWED)
    known = runs.knowledge_at_start(project, run.basis)
    return RunCorpus(seed, pool, dev, test, run.basis, borrowed=borrowed, knowledge=known)


def start_run(project: Project, plan: RunPlan, material: RunCorpus | None = None) -> int:
    """Store a new run, which `running.carry_on` then drives."""
    material = material or gather(project, plan)
    return runs.add_run(project, plan.name, plan.to_json(), material.sources, material.basis)


def repeat_run(project: Project, run: int) -> int:
    """Store a new run with another's settings, seed, sentences and corrections."""
    original = runs.load_run(project, run)
    plan = replace(RunPlan.from_json(original.plan), trial=True, repeat_of=run)
    if plan.asks and not original.outcome:
        raise WorkbenchError(f"Run {run} can be repeated once it has all its corrections.")
    return runs.add_repeat(project, original, plan.to_json())


def unfinished_like(project: Project, plan: RunPlan) -> Run | None:
    """Return the run of this plan that waits for the linguist, or that was interrupted."""
    for run in reversed(runs.list_runs(project)):
        if run.state in (State.OPEN, State.WAITING) and RunPlan.from_json(run.plan) == plan:
            under_way = run.batch or any(each.asked for each in run.iterations)
            if under_way or _text(stored_material(project, run)) == _text(gather(project, plan)):
                return run
    return None


def _text(material: RunCorpus) -> list[object]:
    sets = material.seed, material.dev, material.test, material.borrowed
    texts = [conllu.dumps(trees.values()) for trees in sets]
    return [material.pool.texts, material.knowledge.digest, *texts]
