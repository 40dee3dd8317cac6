"""Commands that check the gold trees: against parsers, and against a second annotator."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.sheets import TableFile, check_sheet_files, project_if_one, show_table
from workbench.project.entry import Filter, Split, Status

app = typer.Typer()


@app.command()
def suspects(
    source: Annotated[Path, typer.Argument(help="A project, or a file of gold trees.")],
    split: Annotated[
        common.OwnSet,
        typer.Option("--in", case_sensitive=False, help="Which of the project's sets."),
    ] = "train",
    top: Annotated[int, typer.Option(min=1, help="How many to list.")] = 50,
    parser: common.ParserName = None,
    assignments: common.Assignments = None,
    seed: common.Seed = 0,
    table: TableFile = None,
    as_json: common.AsJson = False,
) -> None:
    """List the likeliest errors in gold trees."""
    from workbench.annotation.suspects import queue
    from workbench.annotation.suspects.finding import PARSER, find_suspects, suspects_table
    from workbench.treebank.gold import Use

    check_sheet_files(table, None, source)
    recipe = common.make_recipe(parser or PARSER, assignments, seed)
    with project_if_one(source) as project, common.show_progress() as progress:
        if project:
            listed = queue.search(project, Split(split), recipe, progress)
        else:
            trees = common.usable_trees(source, Use.SCORE)
            listed = [(each, trees[each.number]) for each in find_suspects(trees, recipe, progress)]
    show_table(suspects_table(listed[:top]), table, as_json)


@app.command()
def batch(
    path: common.ProjectPath,
    output: common.Output,
    split: Annotated[
        common.OwnSet, typer.Option("--set", case_sensitive=False, help="The set to draw from.")
    ] = "train",
    status: Annotated[list[Status] | None, typer.Option(help="Only in this status.")] = None,
    size: Annotated[int, typer.Option(min=1, help="How many sentences, at random.")] = 50,
    with_trees: Annotated[
        bool, typer.Option("--with-trees", help="Include your accepted trees.")
    ] = False,
    seed: common.Seed = 0,
) -> None:
    """Write sentences for a second annotator."""
    from workbench.project.exchange.annotators import export_batch
    from workbench.wording import counted

    with common.open_project(path, read_only=True) as project:
        count = export_batch(
            project, Filter(Split(split), status or None), output, size, with_trees, seed
        )
    common.say(f"Wrote {counted(count)} to {output}.")


@app.command()
def agreement(
    path: common.ProjectPath,
    version: Annotated[Path, typer.Argument(help="A colleague's trees of the same sentences.")],
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose they are. By default the file's name.")
    ] = None,
    differences: Annotated[
        bool, typer.Option("--differences", help="List the open differences instead.")
    ] = False,
    encoding: common.Encoding = "utf-8",
    table: TableFile = None,
    as_json: common.AsJson = False,
) -> None:
    """Keep a colleague's trees beside yours, and measure agreement."""
    from workbench.analysis.sheets.agreement import agreement_table, differences_table
    from workbench.learning.files import read_trees
    from workbench.project.exchange import annotators

    check_sheet_files(table, None, version)
    trees, name = read_trees(version, encoding), annotators.name_of(annotator or version.stem)
    with common.open_project(path) as project:
        common.say("\n".join(annotators.import_version(project, name, trees)))
        review = annotators.review(project, name)
    if differences:
        show_table(differences_table(review), table, as_json)
    else:
        show_table(agreement_table(review), table, as_json, review.agreement.as_json())
