"""The trees of a file, a folder or a project, for the commands that take any of them."""

from collections.abc import Iterator
from pathlib import Path

from workbench.project.exchange.sync.files import language_named
from workbench.project.file.identity import is_project
from workbench.project.project import Project
from workbench.treebank.borrowing import tree_files
from workbench.treebank.io.formats import stream_trees
from workbench.treebank.sentence import Sentence


def located_trees(path: Path, encoding: str) -> Iterator[tuple[str, Iterator[Sentence]]]:
    """Runs of trees, each with what goes before a tree's `line` to say where it is.

    In a project, `line` is the sentence's number.
    """
    if is_project(path):
        with Project.open(path, read_only=True) as project:
            yield "", _numbered(project)
    else:
        for file in tree_files(path):
            yield f"{file}:" * path.is_dir(), stream_trees(file, encoding)


def _numbered(project: Project) -> Iterator[Sentence]:
    for entry in project.entries():
        entry.sentence.line = entry.id
        yield entry.sentence


def language_of(path: Path) -> str:
    """The language that a folder's files are named for. A single file is given none."""
    named = {language_named(file.name) for file in tree_files(path) if path.is_dir()} - {""}
    return named.pop() if len(named) == 1 else ""
