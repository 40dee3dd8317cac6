"""This module tells which format a file of trees is in, and reads it."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import Fault, WorkbenchError
from workbench.files import opening
from workbench.treebank.io import conllu, conllx
from workbench.treebank.io.foreign import office_kind
from workbench.treebank.sentence import Sentence

_TREE_LINE = re.compile(
    r"#\s*(global\.columns|sent_id|text)\s*=|1(\t[^\t]*){5}\t(\d+|_)(\t[^\t]*){3}\s*$"
)


def is_conllx(path: Path) -> bool:
    return path.suffix.lower() in (".conll", ".conllx")


def holds_trees(path: Path, encoding: str) -> bool:
    """Say whether it is CoNLL, by its name or, since editors add `.txt`, by its first lines."""
    if office_kind(path):
        return False
    if is_conllx(path) or path.suffix.lower() in (".conllu", ".conllup"):
        return True
    return any(map(_TREE_LINE.match, opening(path, encoding).text.splitlines()))


def stream_trees(
    path: Path, encoding: str = "utf-8", faults: list[Fault] | None = None
) -> Iterator[Sentence]:
    """Do as `conllu.stream` does, but read CoNLL-X if the file's name says so."""
    check_text(path)
    sentences = conllu.stream(path, encoding, faults)
    if is_conllx(path):
        sentences = conllx.converted(sentences)
    # CoNLL-X's mark is read under any name, or renaming the file would make its trees gold.
    return map(conllx.read_mark, sentences)


def check_text(path: Path) -> None:
    """Refuse by its name a format that cannot hold trees."""
    if kind := office_kind(path):
        raise WorkbenchError(f"{path}: this is {kind}, not CoNLL-U.")
