"""Driving a stored run. Each iteration is one transaction, so a run can stop at any moment."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.experiments import silver
from workbench.experiments.bootstrap.driving import following, handover
from workbench.experiments.bootstrap.driving.starting import stored_material
from workbench.experiments.bootstrap.loop.labelling import Answers, read_answers, reveal
from workbench.experiments.bootstrap.loop.loop import (
    AUTOMATIC_ROLES,
    CorrectionBatch,
    IterationResult,
    Loop,
    Withdrawn,
)
from workbench.experiments.bootstrap.loop.verdict import conclude
from workbench.experiments.bootstrap.plan import RunPlan
from workbench.learning.adoption import decide
from workbench.learning.training import dev_scores
from workbench.models.model import Model
from workbench.progress import Progress
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role, Run, State, Trees

NO_BATCH = CorrectionBatch({}, {})


def carry_on(
    project: Project,
    run_id: int,
    progress: Progress,
    on_iteration: Callable[[], object] = lambda: None,
    impatient: bool = False,
) -> Run:
    """Go on until the run ends or needs the user. `impatient` takes the batch as it stands."""
    run = runs.load_run(project, run_id)
    if run.outcome:
        return run
    runs.set_state(project, run.id, State.WAITING if run.batch else State.OPEN)
    waits = not impatient and bool(handover.remaining(project, run.batch))
    if not waits:
        if _drive(project, run, progress, on_iteration):
            silver.renew(project, progress.part(0.975, 1))
    elif run.model is None:
        runs.set_model(project, run.id, go_back(project, run.id, len(run.iterations) - 1, progress))
    return runs.load_run(project, run.id)


def _drive(
    project: Project, run: Run, progress: Progress, on_iteration: Callable[[], object]
) -> bool:
    """Run iterations until the run ends or must wait.

    Return whether it has finished and was no trial, so that the project's model may have changed.
    """
    loop = _restore(project, run)
    plan = loop.plan
    # If the run that this one repeats has been deleted, loading it raises an error that says so.
    original = None if plan.repeat_of is None else runs.load_run(project, plan.repeat_of)
    answers = read_answers(Path(plan.answers)) if plan.answers and not original else {}
    unanswered: set[int] = set()
    while True:
        number = len(loop.iterations)
        run = runs.load_run(project, run.id)
        if original:
            _withdraw_as(original, loop)
        else:
            now = following.withdrawn(project, loop)
            loop.withdraw(replace(now, gone=now.gone | unanswered))
        batch, corrections = NO_BATCH, None
        checked: Trees = {}
        if run.batch:
            checked, corrections = following.take_back(project, run, loop)
            if not checked and handover.remaining(project, run.batch):
                raise WorkbenchError("Nothing in this batch has been corrected yet.")
            if not checked and not unanswered.issuperset(run.batch):
                # It was all removed, skipped or set aside: another batch takes its place.
                unanswered.update(run.batch)
                continue
        if not checked and loop.emptied:
            runs.set_state(project, run.id, State.EMPTIED)
            return False
        repeated = original and original.outcome and number == len(original.iterations)
        if not checked and (loop.ended or repeated):
            _finish(project, run, loop, progress.part(0.95, 0.975))
            return not plan.trial
        part = _iteration_progress(loop, progress)
        if checked:
            batch = CorrectionBatch(run.batch, {})
        elif number and plan.asks and original:
            done = original.iterations[number]
            batch = CorrectionBatch(asked={entry: [] for entry in done.asked}, proposed={})
            corrections = done.corrections
            checked = runs.run_trees(project, original.id, Role.CHECKED, number)
        elif number and plan.asks:
            batch = loop.propose(part.part(0, 0.1))
            if answers:
                checked = reveal(answers, batch.asked, loop.pool, batch.proposed)
            elif _hand_over(project, run, loop, batch, part.quiet()):
                return False
            else:
                continue
        result = loop.advance(batch, checked, part.part(0.1, 1), corrections)
        student = loop.models(number, part)[0]
        with project.transaction():
            runs.add_iteration(project, run.id, result.record, result.trees)
            if answers and not plan.trial:
                handover.enter_answers(project, checked, student, f"Answers for run {run.id}")
        if not plan.trial and project.models.current_id is None:
            project.models.adopt(_store_model(project, run, number, student))
        on_iteration()


def _withdraw_as(original: Run, loop: Loop) -> None:
    """Withdraw from a repeat the sentences that its original lacked at the same iteration."""
    if so_far := original.iterations[: len(loop.iterations) + 1]:
        done = so_far[-1]
        loop.withdraw(Withdrawn(held_out=frozenset(done.held_out), gone=frozenset(done.gone)))


def play(loop: Loop, answers: Answers, progress: Progress) -> None:
    """Run to the end, with no project."""
    while not loop.ended:
        part = _iteration_progress(loop, progress)
        batch = loop.propose(part.part(0, 0.1)) if loop.iterations and loop.plan.asks else NO_BATCH
        loop.advance(
            batch, reveal(answers, batch.asked, loop.pool, batch.proposed), part.part(0.1, 1)
        )


def _iteration_progress(loop: Loop, progress: Progress) -> Progress:
    """Return the part of a run's progress that its next iteration covers."""
    number, total = len(loop.iterations), loop.method.iterations
    name = f"Iteration {number} of {total}" if number else "Training the baseline"
    part = progress.part(0.95 * number / (total + 1), 0.95 * (number + 1) / (total + 1))
    part.step(0, name)
    return part.named(name)


def go_back(project: Project, run_id: int, number: int, progress: Progress) -> int:
    """Train the student as it was after an iteration, store it, and return the model's id."""
    run = runs.load_run(project, run_id)
    if not 0 <= number < len(run.iterations):
        raise WorkbenchError(f"Run {run.id} has no iteration {number}.")
    loop = _restore(project, run)
    loop.withdraw(following.withdrawn(project, loop))
    return _store_model(project, run, number, loop.models(number, progress)[0])


def _restore(project: Project, run: Run) -> Loop:
    roles = (Role.CHECKED, *AUTOMATIC_ROLES)
    iterations = [
        IterationResult(
            each, {role: runs.run_trees(project, run.id, role, each.number) for role in roles}
        )
        for each in run.iterations
    ]
    return Loop(RunPlan.from_json(run.plan), stored_material(project, run), iterations)


def _hand_over(
    project: Project, run: Run, loop: Loop, batch: CorrectionBatch, progress: Progress
) -> bool:
    """Give the linguist a batch and the model that proposed it.

    Return whether any is left to do.
    """
    number = len(loop.iterations)
    student = loop.models(number - 1, progress)[0]
    takes_over = decide(project, student, progress).takes_over
    model = _store_model(project, run, number - 1, student)
    handover.hand_over(project, batch.asked, student, f"Parse batch {number} of run {run.id}")
    with project.transaction():
        runs.open_batch(project, run.id, batch.asked, model)
        _keep_only(project, run, model, takes_over=takes_over)
    return bool(handover.remaining(project, runs.load_run(project, run.id).batch))


def _finish(project: Project, run: Run, loop: Loop, progress: Progress) -> None:
    outcome, trees = conclude(loop, progress)
    if loop.plan.trial:
        runs.finish_run(project, run.id, outcome, trees)
        return
    student = loop.models(outcome.kept, progress.quiet())[0]
    decision = decide(project, student, progress.quiet())
    model = _store_model(project, run, outcome.kept, student)
    with project.transaction():
        was_in_use = project.models.current_id == model
        _keep_only(project, run, model, takes_over=decision.takes_over)
        outcome = replace(
            outcome,
            model=model,
            adopted=project.models.current_id == model,
            reason="" if was_in_use else decision.reason,
        )
        runs.finish_run(project, run.id, outcome, trees)


def _name(run: Run, number: int) -> str:
    return f"Run {run.id}, iteration {number}"


def _store_model(project: Project, run: Run, number: int, model: Model) -> int:
    """Store an iteration's model and return its id.

    A model that is stored already under that name is reused, if it has learnt as many trees.
    """
    for stored in project.models.list():
        if (stored.name, stored.trees) == (_name(run, number), model.trained_on):
            return stored.id
    return project.models.add(model, _name(run, number), dev_scores(project, model))


def _keep_only(project: Project, run: Run, model: int, takes_over: bool) -> None:
    """Keep `model`, and remove the run's other models unless they are in use or were renamed.

    They can be trained again whenever they are wanted.
    """
    if takes_over:
        project.models.adopt(model)
    names = {_name(run, each.number) for each in run.iterations}
    for stored in project.models.list():
        if stored.name in names and stored.id not in (model, project.models.current_id):
            project.models.remove(stored.id)
