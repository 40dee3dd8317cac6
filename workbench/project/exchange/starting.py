"""A new project, with its language and its first files."""

from collections.abc import Sequence
from pathlib import Path

from workbench.progress import SILENT, Progress
from workbench.project.db import journal
from workbench.project.entry import Split
from workbench.project.exchange.importing import Imported, import_file
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project


def create_project(
    path: Path,
    language: str,
    files: Sequence[tuple[InputFile, Split]],
    progress: Progress = SILENT,
) -> tuple[Project, list[Imported]]:
    """The open project, and what each import did. If one fails, no project is left.

    `language` is a code. Undo does not reach back into these imports.
    """
    project, reports = Project.create(path), []
    try:
        with project.transaction() as db:
            for place, (source, split) in enumerate(files):
                part = progress.part(place / len(files), (place + 1) / len(files))
                reports.append(import_file(project, source, split, progress=part))
            journal.settle(db)
            project.put("language", language)
    except BaseException:
        project.close()
        path.unlink()
        raise
    return project, reports
