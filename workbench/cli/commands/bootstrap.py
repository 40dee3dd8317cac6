"""These commands drive runs, draw the learning curve and make the silver treebank."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.cli.sheets import ChartFile, TableFile, check_sheet_files
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.strategies import DEFAULT_STRATEGY, STRATEGIES, strategy_named

if TYPE_CHECKING:
    from workbench.project.stored.runs import Run

app = typer.Typer()

_STRATEGIES = ", ".join(
    f"{name} (default)" if name == DEFAULT_STRATEGY else name for name in STRATEGIES
)


@app.command()
def bootstrap(
    path: common.ProjectPath,
    strategy: Annotated[str | None, typer.Option(metavar="NAME", help=f"{_STRATEGIES}.")] = None,
    iterations: Annotated[int | None, typer.Option(help="How often to add and retrain.")] = None,
    batch: Annotated[int | None, typer.Option(help="Sentences parsed each time.")] = None,
    correct: Annotated[int | None, typer.Option(help="Sentences corrected each time.")] = None,
    answers: Annotated[
        Path | None, typer.Option(metavar="GOLD", help="Trees that stand in for the linguist.")
    ] = None,
    parser: common.ParserName = None,
    assignments: common.Assignments = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same run.")] = None,
    repeats: Annotated[
        int, typer.Option(min=1, max=100, help="Try so many seeds, changing nothing.")
    ] = 1,
    scheduler: common.Scheduler = None,
    as_json: common.AsJson = False,
) -> None:
    """Grow the training trees from the pool.

    Dev is scored each time, and test at the end. Give the same command again to go on with a run
    that was interrupted, or that waited for corrections. `--set parser.NAME=VALUE` changes a
    setting of the parser; `partner.`, `third.` and `teacher.` do so for the others.
    """
    from workbench.experiments.bootstrap.driving.launching import plan_for, run_plan

    named = {"iterations": iterations, "batch": batch, "correct": correct, "seed": seed}
    values = common.read_assignments(assignments)
    values |= {name: value for name, value in named.items() if value is not None}
    strategy = (strategy or DEFAULT_STRATEGY).lower()
    if not strategy_named(strategy).asks:
        cause = f"The strategy {strategy} asks for no corrections"
        if values.pop("correct", None) is not None:
            common.say(f"{cause}, so --correct is not used.")
        if answers:
            common.say(f"{cause}, so {answers} is not read.")
    with common.open_project(path) as project, common.show_progress() as progress:
        plan = plan_for(project, strategy, parser, values, answers)
        done = run_plan(project, plan, repeats, scheduler, progress, common.say)
    _show(done, as_json)


@app.command("runs")
def stored_runs(
    path: common.ProjectPath,
    number: Annotated[int | None, typer.Argument(metavar="[RUN]", help="Which run.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with it.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Give it up.")] = False,
    repeat: Annotated[bool, typer.Option("--repeat", help="Run it again, exactly.")] = False,
    adopt: Annotated[
        int | None,
        typer.Option(metavar="ITERATION", help="Make that iteration's model the project's."),
    ] = None,
    table: TableFile = None,
    chart: ChartFile = None,
    measure: Annotated[
        str | None, typer.Option(metavar="NAME", help="Chart only LAS, UAS or LA.")
    ] = None,
    as_json: common.AsJson = False,
) -> None:
    """List a project's runs, or show, resume, cancel or repeat one."""
    from workbench.experiments.bootstrap import views
    from workbench.project.stored import runs
    from workbench.scoring.attachment import MEASURES

    if (table or chart) and number is None:
        raise WorkbenchError("Name the run whose table or chart is to be saved.")
    if measure and measure.upper() not in MEASURES:
        raise WorkbenchError(
            f"There is no measure {measure!r}. Choose from: {', '.join(MEASURES)}."
        )
    if table or chart:
        check_sheet_files(path, table=table, chart=chart)
    acts = [resume, cancel, repeat, adopt is not None].count(True)
    if acts > 1 or (acts and number is None):
        raise WorkbenchError("Name one run, and one of --resume, --cancel, --repeat and --adopt.")
    with common.open_project(path, read_only=not acts) as project:
        if number is None:
            every = runs.list_runs(project)
            if as_json:
                common.print_json([views.as_json(run) for run in every])
            else:
                common.show(views.runs_table(every).to_text())
            return
        if cancel:
            runs.set_state(project, number, runs.State.CANCELLED)
        elif acts:
            from workbench.experiments.bootstrap.driving.running import carry_on, go_back
            from workbench.experiments.bootstrap.driving.starting import repeat_run

            with common.show_progress() as progress:
                if adopt is not None:
                    project.models.adopt(go_back(project, number, adopt, progress))
                    common.say(views.adopted_note(adopt))
                else:
                    if repeat:
                        number = repeat_run(project, number)
                    carry_on(project, number, progress)
        run = runs.load_run(project, number)
    if table:
        views.iteration_table(run).save(table)
    if chart:
        from workbench.experiments.bootstrap.report import run_curves
        from workbench.figures.save import save_figure

        save_figure(run_curves(run, [measure.upper()] if measure else MEASURES), chart)
    _show([run], as_json)


@app.command()
def silver(
    path: common.ProjectPath,
    posts: Annotated[
        Path | None, typer.Argument(metavar="[POSTS]", help="Raw posts; by default, the pool.")
    ] = None,
    confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Keep only trees at least this sure.")
    ] = 0.0,
    layout: common.TextLayout = None,
    column: common.TextColumn = None,
    comments: common.Comments = None,
    encoding: common.Encoding = "utf-8",
    as_json: common.AsJson = False,
) -> None:
    """Parse raw posts into the silver treebank."""
    from workbench.experiments import silver

    source = common.make_source(posts, encoding, layout, column, comments) if posts else None
    with common.open_project(path) as project, common.show_progress() as progress:
        made = silver.build(project, source, confidence, progress)
        kept = silver.estimate(made, silver.confidences(project), confidence)
    if as_json:
        common.print_json(kept.as_json())
    else:
        print(f"{kept}\n{kept.notes}".strip())


@app.command()
def forecast(path: common.ProjectPath, as_json: common.AsJson = False) -> None:
    """Estimate what 100 more corrected trees would bring."""
    from workbench.experiments.forecast import forecast

    with common.open_project(path, read_only=True) as project, common.show_progress() as progress:
        found = forecast(project, progress)
    if as_json:
        common.print_json(found.as_json())
    else:
        print(found, found.note)


def _show(done: "list[Run]", as_json: bool) -> None:
    from workbench.experiments.bootstrap import views
    from workbench.project.stored.runs import State

    if as_json:
        results = list(map(views.as_json, done))
        if len(done) > 1:
            common.print_json(results[0] | {"repeats": results})
        else:
            common.print_json(results[0])
    tell = common.say if as_json else print
    for run in done:
        if not as_json:
            print(f"Run {run.id}: {run.name}, seed {run.plan['method']['seed']}")
            print(views.iteration_table(run).to_text())
            if (tested := views.test_table(run)).rows:
                print(f"\n{tested.to_text()}\n")
        tell(views.score_note(run))
        tell(views.ending(run) or f"Run {run.id}: {views.state_of(run)}.")
        if run.state == State.EMPTIED:
            tell(views.standing(run, []))
        elif run.batch:
            tell(
                f"Its batch has {len(run.batch):,} sentences. Open the project in the window, "
                "and choose “Correct the batch” in the Iterations panel."
            )
    if len(done) > 1:
        tell(views.summary(done))
