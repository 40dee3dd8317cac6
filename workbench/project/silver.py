"""The stored silver treebank. Its trees never mix with the corpus."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.treebank import conllu
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.project.store import Project

SCHEMA = """
CREATE TABLE silver (
    position INTEGER PRIMARY KEY,
    confidence REAL NOT NULL,
    conllu TEXT NOT NULL
);
CREATE TABLE silver_source (
    record TEXT NOT NULL
);
"""


def replace_all(project: Project, rows: Iterable[tuple[float, str]], made: dict[str, Any]) -> None:
    """Store each tree's confidence and CoNLL-U text, and the record of how they were made."""
    with project.transaction() as db:
        db.execute("DELETE FROM silver")
        db.executemany("INSERT INTO silver (confidence, conllu) VALUES (?, ?)", rows)
        put_record(project, made)


def record(project: Project) -> dict[str, Any] | None:
    records = project.query("SELECT record FROM silver_source")
    return json.loads(records[0][0]) if records else None


def put_record(project: Project, made: dict[str, Any]) -> None:
    with project.transaction() as db:
        db.execute("DELETE FROM silver_source")
        db.execute("INSERT INTO silver_source VALUES (?)", (json.dumps(made),))


def confidences(project: Project) -> list[float]:
    return json.loads(project.query("SELECT json_group_array(confidence) FROM silver")[0][0])


def silver_trees(project: Project) -> Iterator[Sentence]:
    """The trees that reach the chosen confidence."""
    if (made := record(project)) is None:
        raise WorkbenchError(
            "This project has no silver treebank yet. Make one in the Iterations panel, "
            "or with `workbench silver`."
        )
    rows = project.query(
        "SELECT conllu FROM silver WHERE confidence >= ? ORDER BY position", (made["threshold"],)
    )
    return (conllu.loads(text)[0] for (text,) in rows)
