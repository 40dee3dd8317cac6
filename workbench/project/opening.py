"""The window and the commands open what the user names through these functions."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project import backups
from workbench.project.entry import EVERYTHING, Filter, Split, Status
from workbench.project.file.identity import SUFFIX, is_project
from workbench.project.file.lock import NoLocks, ProjectInUse
from workbench.project.project import Project
from workbench.treebank.borrowing import tree_files
from workbench.treebank.io.formats import stream_trees
from workbench.treebank.knowledge.writing import USUAL_WRITING, Writing, writing_of
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.project.exchange.document import Document


def names_project(path: Path) -> bool:
    """Say whether the user means a project by this path, even a damaged or missing one."""
    return path.suffix.lower() == SUFFIX or is_project(path)


def open_for_editing(path: Path, encoding: str, progress: Progress) -> "Project | Document":
    """Open a project, a folder of CoNLL-U files or one such file, as the window edits it."""
    from workbench.project.exchange.document import Document
    from workbench.project.exchange.sync.working import open_folder

    if path.is_dir():
        return open_folder(path, progress)
    if names_project(path):
        return Project.open(path)
    return Document.open(path, encoding, progress)


def open_project(path: Path, tell: Callable[[str], None], *, read_only: bool = False) -> Project:
    """Open a project for one command. Whatever is written to it is backed up when it closes.

    `tell` is given a notice if an older copy has taken the project's place.
    """
    project = backups.KeptProject.open(path, read_only=read_only)
    if lost := backups.gone_back(project):
        tell(backups.lost_work(project, lost))
    return project


def open_writable_if_possible(path: Path, tell: Callable[[str], None]) -> Project:
    """Open a project for writing, or only for reading if it is in use or cannot be written."""
    may_write = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    try:
        return open_project(path, tell, read_only=not may_write)
    except (ProjectInUse, NoLocks):
        return open_project(path, tell, read_only=True)


@contextmanager
def project_if_one(path: Path, tell: Callable[[str], None]) -> Iterator[Project | None]:
    """Open a project for reading, or give None if the path is another file or a folder."""
    if is_project(path):
        with open_project(path, tell, read_only=True) as project:
            yield project
    else:
        yield None


def located_trees(
    path: Path, encoding: str, tell: Callable[[str], None], *, borrowed: bool = False
) -> Iterator[tuple[str, Iterator[Sentence]]]:
    """Give the trees of a project, a file, or each file of a folder.

    With them comes the text that goes before a tree's `line` to say where it is. In a project,
    `line` is the sentence's number. With `borrowed`, the trees are those that a project borrows.
    """
    with project_if_one(path, tell) as project:
        if borrowed:
            if not project or not project.counts()[Split.BORROWED, Status.ACCEPTED]:
                raise WorkbenchError(f"{path}: this is not a project that has borrowed trees.")
            yield "", _numbered(project, Filter(Split.BORROWED))
        elif project:
            yield "", _numbered(project, EVERYTHING)
        else:
            for file in tree_files(path):
                yield f"{file}:" if path.is_dir() else "", stream_trees(file, encoding)


def writing_in(path: Path) -> Writing:
    """Return a project's writing, or the usual one for any other file or a folder."""
    # Whoever goes on to read the trees says if the project has gone back in time.
    with project_if_one(path, tell=lambda _: None) as project:
        return writing_of(project.knowledge.current()) if project else USUAL_WRITING


def _numbered(project: Project, wanted: Filter) -> Iterator[Sentence]:
    for entry in project.entries(wanted):
        entry.sentence.line = entry.id
        yield entry.sentence
