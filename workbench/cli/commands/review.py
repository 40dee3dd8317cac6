"""This command checks the gold trees against parsers."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.sheets import (
    Originals,
    TableFile,
    check_sheet_files,
    show_table,
    stand_ins,
)
from workbench.project.entry import Split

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
    originals: Originals = False,
    as_json: common.AsJson = False,
    encoding: common.Encoding = "utf-8",
) -> None:
    """List the likeliest errors in gold trees."""
    from workbench.annotation.suspects import queue
    from workbench.annotation.suspects.finding import PARSER, find_suspects, suspects_table
    from workbench.treebank.gold import Use

    check_sheet_files(source, table=table)
    recipe = common.make_recipe(parser or PARSER, assignments, seed)
    with common.project_if_one(source) as project, common.show_progress() as progress:
        if project:
            listed = queue.search(project, Split(split), recipe, progress)
        else:
            trees = common.usable_trees(source, Use.SCORE, encoding)
            listed = [(each, trees[each.number]) for each in find_suspects(trees, recipe, progress)]
        found = suspects_table(listed[:top]).hidden(stand_ins(project, originals))
    show_table(found, table, as_json)
