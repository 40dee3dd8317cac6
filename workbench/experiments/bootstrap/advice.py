"""Which strategy is likely to help a project, and why."""

from typing import NamedTuple

from workbench.experiments.bootstrap.plan import RunPlan, strongest_parser
from workbench.learning.training import project_recipe
from workbench.models.recipe import DEFAULT_PARSER, PARSERS
from workbench.project.entry import UNFINISHED, Split, Status
from workbench.project.project import Project
from workbench.project.stored import runs

#: With fewer trees, a few corrections cost little and bring more than any automatic strategy.
FEW_TREES = 100
#: An automatic strategy needs at least this many pool sentences for each tree.
POOL_PER_TREE = 2
#: The same automatic run is worth repeating once the trees have grown by this factor.
GROWTH = 1.25
#: Parsers that are not listed are weaker than all of these.
_BY_STRENGTH = (DEFAULT_PARSER, "encoder", "fine-tuned")


class Recommendation(NamedTuple):
    strategy: str
    reason: str


def recommend(project: Project) -> Recommendation:
    counts = project.counts()
    trees = counts[Split.TRAIN, Status.ACCEPTED]
    pool = sum(counts[Split.POOL, status] for status in UNFINISHED)
    if trees < FEW_TREES:
        return _correct("With so few trees, your corrections bring most.")
    if pool < POOL_PER_TREE * trees:
        return _correct("The pool is too small for a parser to gain from it alone.")
    student, teacher = project_recipe(project).parser, strongest_parser()
    if _strength(teacher) > _strength(student):
        title = PARSERS[teacher].title
        advice = Recommendation("teacher", f"A stronger parser, {title}, can teach yours.")
    else:
        teacher = student
        advice = Recommendation(
            "noisy-student", "No stronger parser is installed, but the pool can bring a small gain."
        )
    for run in runs.list_runs(project):
        plan = RunPlan.from_json(run.plan)
        same = (plan.learners[0].parser, plan.voters[0].parser) == (student, teacher)
        done = run.outcome and len(run.iterations) > 1 and plan.method.gold_last and not plan.trial
        if same and done and trees < GROWTH * run.iterations[0].sentences:
            return _correct(f"Run {run.id} has learnt from the pool, so corrections come next.")
    return advice


def _correct(reason: str) -> Recommendation:
    """Whole trees take fewer keys than an active run for the same gain, and they become gold."""
    return Recommendation("supervised", reason)


def _strength(parser: str) -> int:
    return _BY_STRENGTH.index(parser) if parser in _BY_STRENGTH else -1
