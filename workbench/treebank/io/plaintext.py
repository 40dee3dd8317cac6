"""This module writes sentences as plain text, one to a line."""

from collections.abc import Iterable
from pathlib import Path

from workbench.files import write_whole
from workbench.treebank.sentence import Sentence


def write(path: Path, sentences: Iterable[Sentence]) -> None:
    write_whole(path, (f"{sentence.text}\n".encode() for sentence in sentences))
