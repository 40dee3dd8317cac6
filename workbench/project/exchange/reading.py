"""The names of a folder's files may tell the language of their trees."""

from pathlib import Path

from workbench.project.exchange.sync.files import language_named
from workbench.treebank.borrowing import tree_files


def language_of(path: Path) -> str:
    """Return the language that a folder's files are named for, or "" for a single file."""
    named = {language_named(file.name) for file in tree_files(path) if path.is_dir()} - {""}
    return named.pop() if len(named) == 1 else ""
