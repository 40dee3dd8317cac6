"""This command says which columns a project annotates."""

from typing import Annotated

import typer

from workbench.cli import common
from workbench.errors import WorkbenchError

app = typer.Typer()


@app.command()
def columns(
    path: common.ProjectPath,
    without: common.Without = None,
    again: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="COLUMN", help="Annotate it again; may be repeated."),
    ] = None,
) -> None:
    """Show or choose which of LEMMA, XPOS and FEATS a project annotates."""
    from workbench.project.columns import describe_columns, set_unannotated
    from workbench.treebank.unannotated import columns_named

    off, on = columns_named(without or ()), columns_named(again or ())
    if both := off & on:
        raise WorkbenchError(f"{min(both).name} is given with both --with and --without.")
    with common.open_project(path, read_only=not (off or on)) as project:
        if off or on:
            set_unannotated(project, (project.knowledge.unannotated() | off) - on)
        print(describe_columns(project.knowledge.unannotated()))
