"""Commands that make what goes into a paper or a release."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import Anonymise, ProjectPath, open_project, say, show_progress
from workbench.cli.sheets import ChartFile, TableFile, check_sheet_files, project_if_one
from workbench.errors import WorkbenchError

app = typer.Typer()


@app.command()
def release(
    path: ProjectPath,
    folder: Annotated[Path, typer.Option("--output", "-o", help="A new folder.")],
    name: Annotated[str, typer.Option(help="The treebank's name, such as Tweets.")],
    lang: Annotated[
        str | None,
        typer.Option(metavar="LANGUAGE", help="A name or code. By default, the project's."),
    ] = None,
    anonymise: Anonymise = False,
    draft: Annotated[bool, typer.Option("--draft", help="Write it even if not valid.")] = False,
) -> None:
    """Write the gold trees as a validated UD release folder."""
    from workbench.project.checking import project_rules
    from workbench.project.exchange.release.folder import InvalidRelease, Release, write_release
    from workbench.treebank.languages import language_code

    with open_project(path, read_only=True) as project, show_progress(kernels=False) as progress:
        wanted = Release(
            language_code(lang or project_rules(project).language), name, anonymise, draft
        )
        try:
            notes = write_release(project, wanted, folder, progress)
        except InvalidRelease as error:
            raise WorkbenchError(
                f"{error}\n--draft writes it anyway, and lists them all."
            ) from None
    say("\n".join(notes))


@app.command()
def report(
    path: ProjectPath,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The HTML page.")] = None,
    run: Annotated[int | None, typer.Option(help="Which run; by default the latest.")] = None,
    table: TableFile = None,
    chart: ChartFile = None,
) -> None:
    """Write a run as one HTML page, a chart or a table."""
    from workbench.experiments.bootstrap.report import run_curves, write_run_report
    from workbench.experiments.bootstrap.views import iteration_table
    from workbench.figures.save import save_figure
    from workbench.project.stored import runs

    if not (output or table or chart):
        raise WorkbenchError("Say what to write with -o, --table or --chart.")
    check_sheet_files(table, chart)
    with open_project(path, read_only=True) as project, show_progress(kernels=False) as progress:
        every = runs.list_runs(project)
        if not every:
            raise WorkbenchError(f"{path}: there is no run yet. Start one with `bootstrap`.")
        chosen = every[-1] if run is None else runs.load_run(project, run)
        if output:
            write_run_report(project, chosen.id, output, progress)
    if chart:
        save_figure(run_curves(chosen), chart)
    if table:
        iteration_table(chosen).save(table)


@app.command()
def draw(
    source: Annotated[Path, typer.Argument(help="A project, or a file of trees.")],
    output: Annotated[Path, typer.Option("--output", "-o", help=".svg, .png, .pdf or .tex.")],
    sentence: Annotated[
        str | None, typer.Option(help="A sent_id, or else a place from 1. By default the first.")
    ] = None,
    system: Annotated[
        Path | None, typer.Option(help="Other trees of the same text: mark how they differ.")
    ] = None,
    anonymise: Anonymise = False,
    rtl: Annotated[
        bool | None,
        typer.Option("--rtl/--ltr", help="Which way the words run. By default as the language."),
    ] = None,
) -> None:
    """Draw one tree as a picture, or for tikz-dependency."""
    from workbench.figures.trees.export import save_tree
    from workbench.learning.files import evaluate_file, place_of, read_trees
    from workbench.project.direction import project_direction
    from workbench.project.guard import check_output
    from workbench.scoring.attachment import STANDARD
    from workbench.treebank import anonymise as hiding
    from workbench.treebank.text.direction import Direction

    check_output(output, source, system)
    with project_if_one(source) as project:
        trees = [entry.sentence for entry in project.entries()] if project else read_trees(source)
        texts = (tree.text for tree in trees[:100])
        usual = project_direction(project) if project else Direction.of(texts)
    place = place_of(trees, sentence, source)
    shown = [trees[place]]
    if system:
        shown.append(evaluate_file(trees, source, system, STANDARD).system_sentence(place))
    first, *other = map(hiding.anonymise, shown) if anonymise else shown
    direction = usual if rtl is None else Direction(forced=rtl)
    save_tree(first, output, other[0] if other else None, direction)
