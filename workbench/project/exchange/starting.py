"""These functions make a new project, with its language and its first files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.progress import SILENT, Progress
from workbench.project.db import journal
from workbench.project.entry import Split
from workbench.project.exchange.importing import Imported, import_file
from workbench.project.exchange.preview import preview_file
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project
from workbench.treebank.io.foreign import Office, office_kind


@dataclass(frozen=True)
class NewProject:
    project: Project
    reports: list[Imported]
    #: This is the text file, if it is still to be imported because the user must say how to read
    #: it.
    unread: Path | None = None


def create_project(
    path: Path,
    language: str,
    files: Sequence[tuple[InputFile, Split]],
    progress: Progress = SILENT,
) -> tuple[Project, list[Imported]]:
    """Return the open project and what each import did. If one fails, no project is left.

    `language` is a code. Undo does not reach back into these imports.
    """
    project, reports = Project.create(path), []
    try:
        with project.transaction() as db:
            project.put("language", language)
            for place, (source, split) in enumerate(files):
                part = progress.part(place / len(files), (place + 1) / len(files))
                reports.append(import_file(project, source, split, progress=part))
            journal.settle(db)
    except BaseException:
        project.close()
        path.unlink()
        raise
    return project, reports


def create_from_text(
    path: Path, language: str, text: Path | None, borrowed: Sequence[Path], progress: Progress
) -> NewProject:
    """Make a project, and import the text too if that can be done without asking anything.

    Trees need a set, and some text needs an encoding, a layout or a choice of columns. Such a file
    is left `unread`, for the user to import.
    """
    if text:
        office_kind(text)  # A format that is not read is refused before there is a project.
    borrowed_files = [(InputFile(each), Split.BORROWED) for each in borrowed]
    with suppress(WorkbenchError):
        if text and _needs_no_choice(source := InputFile(text)):
            project, reports = create_project(
                path, language, [(source, Split.POOL), *borrowed_files], progress
            )
            return NewProject(project, reports)
    project, reports = create_project(path, language, borrowed_files, progress)
    return NewProject(project, reports, unread=text)


def _needs_no_choice(source: InputFile) -> bool:
    """Tell whether it is plainly posts, of which importing would lose no column she might want."""
    # A Word document is as likely to be prose as a list of sentences.
    if source.holds_trees or office_kind(source.path) is Office.DOCUMENT or source.may_be_prose:
        return False
    seen = preview_file(source)
    return len(seen.others) == len(seen.source.comments or ())
