"""Driving a stored run. Each iteration is one transaction, so a run can stop at any moment."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.experiments import silver
from workbench.experiments.bootstrap import handover
from workbench.experiments.bootstrap.labelling import Answers, read_answers, reveal
from workbench.experiments.bootstrap.loop import LESSONS, Batch, Loop, Step
from workbench.experiments.bootstrap.plan import Plan
from workbench.experiments.bootstrap.starting import stored_material
from workbench.experiments.bootstrap.verdict import conclude
from workbench.experiments.training import dev_scores
from workbench.models.model import Model
from workbench.progress import Progress
from workbench.project import runs
from workbench.project.runs import Role, Run, State, Trees
from workbench.project.store import Project

NO_BATCH = Batch({}, {})


def carry_on(
    project: Project,
    run_id: int,
    progress: Progress,
    on_iteration: Callable[[], object] = lambda: None,
    impatient: bool = False,
) -> Run:
    """Go on until the run ends or needs the linguist. `impatient` takes her batch as it stands."""
    run = runs.load_run(project, run_id)
    if run.outcome:
        return run
    runs.set_state(project, run.id, State.WAITING if run.batch else State.OPEN)
    if run.batch and not impatient and handover.remaining(project, run.batch):
        return runs.load_run(project, run.id)
    loop = _restore(project, run)
    plan = loop.plan
    answers = read_answers(Path(plan.answers)) if plan.answers and plan.repeat_of is None else {}
    while not loop.ended:
        number = len(loop.steps)
        part = stage(loop, progress)
        batch = NO_BATCH
        checked: Trees = {}
        if run.batch and number == len(run.iterations):
            batch = Batch(run.batch, runs.run_trees(project, run.id, Role.PROPOSED, number))
            checked = handover.collect(project, batch.asked)
        elif number and plan.asks:
            batch = loop.propose(part.part(0, 0.1))
            if plan.repeat_of is not None:
                # Loading it says so if the original has been deleted.
                original = runs.load_run(project, plan.repeat_of)
                checked = runs.run_trees(project, original.id, Role.CHECKED, number)
            elif answers:
                checked = reveal(answers, batch.asked, loop.pool)
            elif _wait(project, run, loop, batch):
                return runs.load_run(project, run.id)
            else:
                checked = handover.collect(project, batch.asked)
        step = loop.advance(batch, checked, part.part(0.1, 1))
        student = loop.models(number, part)[0]
        entered = checked if answers and not plan.trial else {}
        completed = student.parse(list(entered.values()), keep_heads=True)
        with project.transaction():
            runs.add_iteration(project, run.id, step.iteration, step.trees)
            handover.enter_answers(project, entered, completed, f"Answers for run {run.id}")
        if not plan.trial and project.models.current_id is None:
            project.models.adopt(_shelve(project, run, number, student))
        on_iteration()
    _finish(project, run, loop, progress.part(0.95, 1))
    return runs.load_run(project, run.id)


def play(loop: Loop, answers: Answers, progress: Progress) -> None:
    """Run to the end, with no project."""
    while not loop.ended:
        part = stage(loop, progress)
        batch = loop.propose(part.part(0, 0.1)) if loop.steps and loop.plan.asks else NO_BATCH
        checked = reveal(answers, batch.asked, loop.pool)
        loop.advance(batch, checked, part.part(0.1, 1))


def stage(loop: Loop, progress: Progress) -> Progress:
    """The part of a run's progress that its next iteration covers."""
    number, total = len(loop.steps), loop.method.iterations
    name = f"Iteration {number} of {total}" if number else "Training the baseline"
    part = progress.part(0.95 * number / (total + 1), 0.95 * (number + 1) / (total + 1))
    part.step(0, name)
    return part.named(name)


def go_back(project: Project, run_id: int, number: int, progress: Progress) -> int:
    """Train the student as it was after an iteration, and store it; the id of that model."""
    run = runs.load_run(project, run_id)
    if not 0 <= number < len(run.iterations):
        raise WorkbenchError(f"Run {run.id} has no iteration {number}.")
    return _shelve(project, run, number, _restore(project, run).models(number, progress)[0])


def _restore(project: Project, run: Run) -> Loop:
    roles = (Role.CHECKED, Role.DEV_PARSE, *LESSONS)
    steps = [
        Step(each, {role: runs.run_trees(project, run.id, role, each.number) for role in roles})
        for each in run.iterations
    ]
    return Loop(Plan.from_json(run.plan), stored_material(project, run.id), steps)


def _wait(project: Project, run: Run, loop: Loop, batch: Batch) -> bool:
    """Hand the batch over; whether anything in it is left to do."""
    number = len(loop.steps)
    # The editor re-parses with the project's model, which should be as good as can be had.
    student = loop.models(number - 1, Progress())[0]
    if _beats_current(project, student):
        project.models.adopt(_shelve(project, run, number - 1, student))
    with project.transaction():
        runs.open_batch(project, run.id, number, batch.asked, batch.proposed)
        handover.hand_over(project, batch.proposed, f"Parse batch {number} of run {run.id}")
    return bool(handover.remaining(project, batch.asked))


def _finish(project: Project, run: Run, loop: Loop, progress: Progress) -> None:
    outcome, trees = conclude(loop, progress.part(0, 0.5))
    if loop.plan.trial:
        runs.finish_run(project, run.id, outcome, trees)
        return
    student = loop.models(outcome.kept, progress.quiet())[0]
    better = _beats_current(project, student)
    with project.transaction():
        model = _shelve(project, run, outcome.kept, student)
        if better:
            project.models.adopt(model)
        adopted = project.models.current_id == model
        runs.finish_run(project, run.id, replace(outcome, model=model, adopted=adopted), trees)
    silver.renew(project, progress.part(0.5, 1))


def _shelve(project: Project, run: Run, number: int, model: Model) -> int:
    name = f"Run {run.id}, iteration {number}"
    for stored in project.models.list():
        if stored.name == name:
            return stored.id
    return project.models.add(model, name, dev_scores(project, model))


def _beats_current(project: Project, model: Model) -> bool:
    current = project.models.current_id
    if current is None:
        return True
    new, old = (dev_scores(project, each) for each in (model, project.models.load(current)))
    return new.get("LAS", 0) > old.get("LAS", 0)
