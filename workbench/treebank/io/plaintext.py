"""Sentences as plain text, one to a line."""

from collections.abc import Iterable
from pathlib import Path

from workbench.files import atomic_write
from workbench.treebank.sentence import Sentence


def write(path: Path, sentences: Iterable[Sentence]) -> None:
    with atomic_write(path) as file:
        file.writelines(f"{sentence.text}\n".encode() for sentence in sentences)
