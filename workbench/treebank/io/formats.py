"""Which format a file of trees is in."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from workbench.errors import Fault
from workbench.files import read_lines
from workbench.treebank.io import conllu, conllx
from workbench.treebank.sentence import Sentence

_TREE_LINE = re.compile(
    r"#\s*(global\.columns|sent_id|text)\s*=|1(\t[^\t]*){5}\t(\d+|_)(\t[^\t]*){3}$"
)
_LINES_TO_RECOGNISE = 200


def is_conllx(path: Path) -> bool:
    return path.suffix.lower() in (".conll", ".conllx")


def holds_trees(path: Path, encoding: str) -> bool:
    """Whether it is CoNLL, by its name or, as editors add `.txt`, by its first lines."""
    if is_conllx(path) or path.suffix.lower() in (".conllu", ".conllup"):
        return True
    return any(map(_TREE_LINE.match, islice(read_lines(path, encoding), _LINES_TO_RECOGNISE)))


def stream_trees(
    path: Path, encoding: str = "utf-8", faults: list[Fault] | None = None
) -> Iterator[Sentence]:
    """As `conllu.stream`, but CoNLL-X if the file's name says so."""
    return as_named(path, conllu.stream(path, encoding, faults))


def as_named(path: Path, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Sentences read as CoNLL-U, in the format of their file. Every file of trees passes here.

    CoNLL-X's mark is read under any name, or renaming the file would make its trees gold.
    """
    return map(conllx.read_mark, conllx.converted(sentences) if is_conllx(path) else sentences)
