"""This module stores the silver treebank, whose trees never enter the corpus."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from workbench.errors import WorkbenchError
from workbench.project.project import Project
from workbench.treebank import documents
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

TREES_PER_BLOCK = 1000
#: A block is one row of the table: its trees' confidences as JSON, and their compressed CoNLL-U.
Block = tuple[str, bytes]


def block(trees: Sequence[tuple[float, str]]) -> Block:
    """Pack trees into one block. Each is given as its confidence and its CoNLL-U text."""
    text = "".join(text for _, text in trees)
    return json.dumps([sure for sure, _ in trees]), zlib.compress(text.encode())


def replace_all(project: Project, blocks: Iterable[Block], made: dict[str, Any]) -> None:
    """Store the trees, and the record of how they were made."""
    with project.transaction() as db:
        db.execute("DELETE FROM silver")
        db.executemany("INSERT INTO silver (confidences, conllu) VALUES (?, ?)", blocks)
        put_record(project, made)


def record(project: Project) -> dict[str, Any] | None:
    records = project.query("SELECT record FROM silver_source")
    return json.loads(records[0][0]) if records else None


def put_record(project: Project, made: dict[str, Any]) -> None:
    with project.transaction() as db:
        db.execute("DELETE FROM silver_source")
        db.execute("INSERT INTO silver_source VALUES (?)", (json.dumps(made),))


def confidences(project: Project) -> list[float]:
    blocks = project.query("SELECT confidences FROM silver ORDER BY position")
    return [sure for (listed,) in blocks for sure in json.loads(listed)]


def silver_trees(project: Project) -> Iterator[Sentence]:
    """Give the trees that reach the chosen confidence, with their `newdoc` lines mended."""
    if (made := record(project)) is None:
        raise WorkbenchError(
            "This project has no silver treebank yet. Make one in the Iterations panel, "
            "or with `workbench silver`."
        )
    blocks = project.query("SELECT confidences, conllu FROM silver ORDER BY position")
    return documents.selected(
        (conllu.loads(text)[0], sure >= made["threshold"])
        for each in blocks
        for sure, text in _trees(each)
    )


def _trees(stored: Block) -> Iterator[tuple[float, str]]:
    texts = zlib.decompress(stored[1]).decode().split("\n\n")[:-1]
    return zip(json.loads(stored[0]), texts, strict=True)
