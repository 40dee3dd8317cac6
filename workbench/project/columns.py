"""These functions keep the choice of which columns a project annotates, and advise on it."""

from collections.abc import Collection, Iterable

from workbench.project.entry import OWN_SETS, Filter, Split, Status
from workbench.project.knowledge import UNANNOTATED
from workbench.project.project import Project
from workbench.treebank.sentence import Cell
from workbench.treebank.unannotated import OPTIONAL, column_names, columns_named, filled_columns

#: About this many trees are read to see which columns a set fills.
_SAMPLE = 200


def set_unannotated(project: Project, cells: Iterable[Cell]) -> None:
    """Say which columns the project does not annotate. No sentence is changed."""
    project.put(UNANNOTATED, column_names(columns_named(column_names(cells))))


def describe_columns(unannotated: Collection[Cell]) -> str:
    if not unannotated:
        return f"Annotated: {', '.join(column_names(OPTIONAL))}."
    return (
        f"Not annotated, so neither proposed nor counted: {', '.join(column_names(unannotated))}."
    )


def borrowed_columns_note(project: Project) -> str:
    """Point out the columns that the borrowed trees fill and hers do not, if she has any trees."""
    borrowed = _filled(project, Filter(Split.BORROWED))
    own = _filled(project, Filter(OWN_SETS, Status.ACCEPTED))
    if not borrowed or own is None:
        return ""
    names = " and ".join(column_names(borrowed - own - project.knowledge.unannotated()))
    return names and f"The borrowed trees have {names}, which none of yours has."


def _filled(project: Project, wanted: Filter) -> set[Cell] | None:
    """Return the optional columns that these trees fill, or None if there are no trees."""
    ids = project.ids(wanted)
    sample = Filter(ids=ids[:: len(ids) // _SAMPLE + 1])
    return filled_columns(entry.sentence for entry in project.entries(sample)) if ids else None
