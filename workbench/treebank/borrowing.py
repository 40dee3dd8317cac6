"""These functions find other people's trees to borrow, in a file or a folder of files."""

import os
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.treebank.gold import is_gold
from workbench.treebank.sentence import EMPTY, Sentence

_SUFFIXES = (".conllu", ".conllup", ".conll", ".conllx")
#: Universal Dependencies keeps sources and drafts in this folder of a treebank.
_UNRELEASED = "not-to-release"

NOT_BORROWABLE = "Left out, being unfinished, broken, a model's or without their words"


def tree_files(path: Path) -> list[Path]:
    """Return the file itself, or for a folder its files of trees at any depth."""
    if not path.is_dir():
        return [path]
    files = files_in(path)
    if not files:
        raise WorkbenchError(f"{path}: there are no CoNLL-U files in this folder.")
    return files


def files_in(folder: Path) -> list[Path]:
    """Return a folder's files of trees, without entering hidden folders such as git's."""
    found = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != _UNRELEASED]
        found += [Path(place, name) for name in names if name[0] != "."]
    return sorted(file for file in found if file.suffix.lower() in _SUFFIXES and file.is_file())


def is_borrowable(sentence: Sentence) -> bool:
    """Say whether it is a person's whole tree, with its words.

    Some treebanks withhold their words for copyright reasons.
    """
    return is_gold(sentence) and any(form != EMPTY for form in sentence.forms)


def nothing_to_borrow(path: Path) -> WorkbenchError:
    return WorkbenchError(f"{path}: there are no finished trees, with their words, to borrow here.")
