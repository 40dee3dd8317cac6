"""These commands make what goes into a paper or a release."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    Anonymise,
    Encoding,
    ProjectPath,
    open_project,
    project_if_one,
    say,
    show_progress,
)
from workbench.cli.sheets import (
    ChartFile,
    Originals,
    TableFile,
    anonymising,
    check_sheet_files,
)
from workbench.errors import WorkbenchError

app = typer.Typer()

#: A file's direction of writing is judged from this many of its first trees.
_TREES_FOR_DIRECTION = 100


@app.command()
def release(
    path: ProjectPath,
    folder: Annotated[Path, typer.Option("--output", "-o", help="The release's folder.")],
    name: Annotated[str, typer.Option(help="The treebank's name, such as Tweets.")],
    lang: Annotated[
        str | None,
        typer.Option(metavar="LANGUAGE", help="A name or code. By default, the project's."),
    ] = None,
    licence: Annotated[
        str, typer.Option("--licence", "--license", help="Such as 'CC BY-SA 4.0'.")
    ] = "",
    summary: Annotated[str, typer.Option(help="A sentence or two on the treebank.")] = "",
    genre: Annotated[str, typer.Option(help="UD's genres, such as 'social news'.")] = "",
    contributors: Annotated[str, typer.Option(help="Such as 'Khan, Sana; Ali, Omar'.")] = "",
    contact: Annotated[str, typer.Option(help="An e-mail address.")] = "",
    meta: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Another line of the README's metadata."),
    ] = None,
    anonymise: Anonymise = False,
    originals: Originals = False,
    resplit: Annotated[
        bool, typer.Option("--resplit", help="Split by document into sets of UD's sizes.")
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="Update an existing folder.")] = False,
    withdraw: Annotated[
        bool,
        typer.Option(
            "--withdraw", help="Remove published sentences that the project skips or lacks."
        ),
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail if UD would not accept it.")
    ] = False,
    draft: Annotated[bool, typer.Option("--draft", help="Write it even if not valid.")] = False,
) -> None:
    """Write the gold trees as a UD release folder, checked as UD checks one."""
    from workbench.project.checking import project_rules
    from workbench.project.exchange.release import folder as releases
    from workbench.treebank.languages import language_code

    values = {
        "License": licence,
        "Summary": summary,
        "Genre": genre,
        "Contributors": contributors,
        "Contact": contact,
    }
    for each in meta or ():
        key, _, value = each.partition("=")
        values[key.strip()] = value
    with open_project(path, read_only=True) as project, show_progress(kernels=False) as progress:
        language = language_code(lang or project_rules(project).language)
        wanted = releases.Release(
            language,
            name,
            anonymise=anonymising(anonymise, originals),
            draft=draft,
            metadata=values,
            resplit=resplit,
            update=update or check,
            withdraw=withdraw,
        )
        if check:
            prepared = releases.prepare(project, wanted, folder, progress)
            notes = prepared.summary(None)
        else:
            try:
                notes = releases.write_release(project, wanted, folder, progress)
            except releases.InvalidRelease as error:
                raise WorkbenchError(
                    f"{error}\n--draft writes it anyway, and lists them all."
                ) from None
    text = "\n".join(notes).replace(releases.RESPLITTING, "--resplit")
    say(text.replace(releases.WITHDRAWING, "--withdraw"))
    if check and not prepared.passes:
        raise typer.Exit(1)


@app.command("ud-data")
def ud_data(
    folder: Annotated[
        Path | None, typer.Argument(help="UD's tools repository, or its docs-automation.")
    ] = None,
    forget: Annotated[
        bool, typer.Option("--forget", help="Go back to the validator's own lists.")
    ] = False,
) -> None:
    """Load newer lists of each language's relations, features and auxiliaries."""
    from workbench.treebank import standing
    from workbench.treebank.language_data import origin
    from workbench.treebank.validation import load_language_data

    if folder or forget:
        load_language_data(folder)
    say(f"Trees are checked against {origin()}.")
    if standing.is_loaded():
        say("Releases are checked against UD's dispensations and past releases, as loaded.")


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
    check_sheet_files(table=table, chart=chart)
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
    originals: Originals = False,
    rtl: Annotated[
        bool | None,
        typer.Option("--rtl/--ltr", help="Which way the words run. By default as the language."),
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draw one tree as a picture, or for tikz-dependency."""
    from workbench.figures.trees.export import save_tree
    from workbench.learning.files import evaluate_file, place_of, read_trees
    from workbench.project import privacy
    from workbench.project.direction import project_direction
    from workbench.project.guard import check_output
    from workbench.scoring.attachment import STANDARD
    from workbench.treebank.anonymise import Anonymiser
    from workbench.treebank.text.direction import Direction

    chosen = anonymising(anonymise, originals)
    check_output(output, source, system)
    with project_if_one(source) as project:
        if project:
            trees = [entry.sentence for entry in project.entries()]
            direction = project_direction(project)
        else:
            trees = read_trees(source, encoding)
            direction = Direction.of(tree.text for tree in trees[:_TREES_FOR_DIRECTION])
        place = place_of(trees, sentence, source)
        shown = [trees[place]]
        if system:
            scored = evaluate_file(trees, source, system, STANDARD, encoding)
            shown.append(scored.system_sentence(place))
        if project and privacy.uses_stand_ins(project, chosen):
            shown = list(map(privacy.hider(project), shown))
        elif anonymise:
            shown = list(map(Anonymiser(trees), shown))
    if rtl is not None:
        direction = Direction(forced=rtl)
    save_tree(shown[0], output, shown[1] if system else None, direction)
