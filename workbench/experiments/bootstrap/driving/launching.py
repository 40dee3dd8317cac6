"""From a strategy's name and some settings to runs that have gone as far as they can."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from workbench.experiments.bootstrap.driving import starting
from workbench.experiments.bootstrap.driving.running import carry_on
from workbench.experiments.bootstrap.driving.seeds import repeat_over_seeds
from workbench.experiments.bootstrap.plan import RunPlan, make_plan
from workbench.learning.training import project_recipe
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.project import Project
from workbench.project.stored.runs import Run
from workbench.settings import Value
from workbench.wording import counted


def plan_for(
    project: Project,
    strategy: str,
    parser: str | None,
    values: Mapping[str, Value],
    answers: Path | None,
) -> RunPlan:
    """Make a plan whose student is `parser`, or else the project's parser."""
    student = Recipe(parser) if parser else project_recipe(project)
    plan = make_plan(strategy, student, values)
    return replace(plan, answers=os.path.realpath(answers)) if answers and plan.asks else plan


def run_plan(
    project: Project,
    plan: RunPlan,
    seeds: int,
    scheduler: str | None,
    progress: Progress,
    tell: Callable[[str], None],
) -> list[Run]:
    """Run trials with several seeds, or else resume the plan's unfinished run or start one."""
    if seeds > 1 or scheduler:
        return repeat_over_seeds(project, plan, seeds, scheduler, progress)
    if unfinished := starting.unfinished_like(project, plan):
        tell(f"Going on with run {unfinished.id}.")
        return [carry_on(project, unfinished.id, progress)]
    corpus = starting.gather(project, plan)
    if plan.answers:
        tell(f"{plan.answers} has the trees of {counted(len(corpus.pool))} of the pool.")
    return [carry_on(project, starting.start_run(project, plan, corpus), progress)]
