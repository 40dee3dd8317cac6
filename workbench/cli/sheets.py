"""What the commands that make tables and charts share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
    """What these two options ask for. None leaves it to whether the project is private."""
    if anonymise and originals:
        raise WorkbenchError("Choose either --anonymise or --originals.")
    return anonymise if anonymise or originals else None


def stand_ins(project: "Project | None", originals: bool) -> Callable[[str], str] | None:
    """What hides the text of a table or chart, if it comes from a private project."""
    from workbench.project import privacy

    if project and not originals and privacy.is_private(project):
        return privacy.label_hider(project)
    return None


@contextmanager
def project_if_one(path: Path) -> Iterator["Project | None"]:
    from workbench.project.file.identity import is_project
    from workbench.project.project import Project

    if is_project(path):
        with Project.open(path, read_only=True) as project:
            yield project
    else:
        yield None


def check_sheet_files(table: Path | None, chart: Path | None, *inputs: Path | None) -> None:
    """Refuse at once what could not be saved after the long work."""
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
    show((table.as_json() if value is None else value) if as_json else table.to_text())
