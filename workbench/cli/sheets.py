"""The commands that make tables and charts share these options and functions."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import show
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.figures.tables import Table
    from workbench.project.project import Project

TableFile = Annotated[Path | None, typer.Option("--table", help="Save the table: .csv or .tex.")]
ChartFile = Annotated[
    Path | None, typer.Option("--chart", help="Save the chart: .svg, .png or .pdf.")
]
Originals = Annotated[
    bool, typer.Option("--originals", help="Use no stand-ins, though the project is private.")
]


def anonymising(anonymise: bool, originals: bool) -> bool | None:
    """Say whether to anonymise. None leaves that to whether the project is private."""
    if anonymise and originals:
        raise WorkbenchError("Choose either --anonymise or --originals.")
    if anonymise:
        return True
    if originals:
        return False
    return None


def stand_ins(project: "Project | None", originals: bool) -> Callable[[str], str] | None:
    """Return what hides the text of a table or chart, if it comes from a private project."""
    from workbench.project import privacy

    return privacy.label_hider_if_private(project, originals=originals) if project else None


def check_sheet_files(
    *inputs: Path | None, table: Path | None = None, chart: Path | None = None
) -> None:
    """Refuse at once what could not be saved after the long work, or would replace an input."""
    from workbench.figures import save, tables
    from workbench.project.guard import check_output

    for path, kind_of in ((table, tables.kind_of), (chart, save.kind_of)):
        if path:
            check_output(path, *inputs)
            kind_of(path)


def show_table(table: "Table", file: Path | None, as_json: bool, value: object = None) -> None:
    """Save the table if asked to, and print it; as JSON, `value` may stand in for it."""
    if file:
        table.save(file)
    if not as_json:
        show(table.to_text())
    elif value is None:
        show(table.as_json())
    else:
        show(value)
