"""One plan under several seeds, to show how much of a gain is luck."""

from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.driving.running import play
from workbench.experiments.bootstrap.driving.starting import gather, start_run
from workbench.experiments.bootstrap.loop.labelling import Answers, read_answers
from workbench.experiments.bootstrap.loop.loop import IterationResult, Loop, RunCorpus
from workbench.experiments.bootstrap.loop.verdict import conclude
from workbench.experiments.bootstrap.plan import RunPlan
from workbench.learning.parallel import run_each
from workbench.progress import Progress
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role, Run, RunResult, Trees

Trial = tuple[list[IterationResult], RunResult, dict[Role, Trees]]


def trial(plan: RunPlan, material: RunCorpus, answers: Answers, progress: Progress) -> Trial:
    loop = Loop(plan, material)
    play(loop, answers, progress)
    return loop.iterations, *conclude(loop, progress.quiet())


def repeat_over_seeds(
    project: Project, plan: RunPlan, count: int, scheduler: str | None, progress: Progress
) -> list[Run]:
    """Run trials side by side, with seeds from the plan's upwards. Each is stored as it ends."""
    if plan.asks and not plan.answers:
        raise WorkbenchError("To repeat this strategy over seeds, give a gold file as the answers.")
    answers = read_answers(Path(plan.answers)) if plan.answers else {}
    plans = [replace(plan.with_seed(plan.method.seed + n), trial=True) for n in range(count)]
    material = gather(project, plan)
    stored: dict[int, int] = {}

    def store(place: int, result: Trial) -> None:
        iterations, outcome, trees = result
        with project.transaction():
            run = stored[place] = start_run(project, plans[place], material)
            for each in iterations:
                runs.add_iteration(project, run, each.record, each.trees)
            runs.finish_run(project, run, outcome, trees)

    tasks = [(each, material, answers) for each in plans]
    run_each(trial, tasks, on_result=store, scheduler=scheduler, progress=progress, unit="seeds")
    return [runs.load_run(project, stored[place]) for place in range(count)]
