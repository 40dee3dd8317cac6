"""The trees that colleagues returned, kept beside the corpus as they came."""

from __future__ import annotations

import json
import zlib
from dataclasses import dataclass
from sqlite3 import Connection
from typing import TYPE_CHECKING

from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.project.project import Project

STATEMENTS = (
    """CREATE TABLE returned_trees (
    -- A row is never altered: a tree that comes back changed is another row.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    annotator TEXT NOT NULL,
    sentence INTEGER NOT NULL,
    -- NULL if it was returned under format 1.
    time REAL,
    -- The CRC-32 of note and conllu, joined.
    checksum INTEGER NOT NULL,
    note TEXT NOT NULL,
    conllu TEXT NOT NULL
)""",
    "CREATE INDEX returned_by_annotator ON returned_trees (annotator, sentence)",
    """CREATE TABLE comparisons (
    annotator TEXT NOT NULL,
    sentence INTEGER NOT NULL,
    -- The CRC-32 of own and kept, joined.
    checksum INTEGER NOT NULL,
    own TEXT,
    kept TEXT NOT NULL,
    PRIMARY KEY (annotator, sentence)
)""",
)
SCHEMA = "".join(f"{statement};\n" for statement in STATEMENTS)

# Deleting or merging a sentence does not take back that it was annotated. Undoing its import does.
_IN_PROJECT = """EXISTS (SELECT 1 FROM sentences CROSS JOIN steps ON steps.id = origin
    WHERE sentences.id = sentence AND state IN ('done', 'settled'))"""


@dataclass(frozen=True)
class Adjudication:
    """The user's side of one sentence that a colleague returned."""

    #: Her tree when the colleague's first came, as CoNLL-U. None if she had not accepted one,
    #: and "" if she then accepted the colleague's.
    own: str | None = None
    #: The differences that she settled for her own version.
    kept: tuple[str, ...] = ()


def _checksum(*texts: str | None) -> int:
    return zlib.crc32("".join(filter(None, texts)).encode())


def add_tree(
    db: Connection, annotator: str, sentence: int, text: str, time: float | None, note: str = ""
) -> None:
    db.execute(
        "INSERT INTO returned_trees (annotator, sentence, time, checksum, note, conllu)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (annotator, sentence, time, _checksum(note, text), note, text),
    )


def put_comparison(db: Connection, annotator: str, sentence: int, comparison: Adjudication) -> None:
    own, kept = comparison.own, json.dumps(comparison.kept)
    db.execute(
        "REPLACE INTO comparisons VALUES (?, ?, ?, ?, ?)",
        (annotator, sentence, _checksum(own, kept), own, kept),
    )


def forget(db: Connection, annotator: str) -> None:
    for table in ("returned_trees", "comparisons"):
        db.execute(f"DELETE FROM {table} WHERE annotator = ?", (annotator,))


def annotators(project: Project) -> list[str]:
    """In the order in which they first returned a tree."""
    found = project.query("SELECT annotator FROM returned_trees GROUP BY 1 ORDER BY min(id)")
    return [name for (name,) in found]


def trees(project: Project, annotator: str) -> dict[int, list[Sentence]]:
    """By sentence, each tree that the annotator returned for it, the first first."""
    found: dict[int, list[Sentence]] = {}
    for sentence, _, text in _rows(project, "returned_trees", "note, conllu", annotator):
        found.setdefault(sentence, []).extend(conllu.loads(text))
    return found


def comparisons(project: Project, annotator: str) -> dict[int, Adjudication]:
    found = _rows(project, "comparisons", "own, kept", annotator)
    return {sentence: Adjudication(own, tuple(json.loads(kept))) for sentence, own, kept in found}


def check(project: Project) -> None:
    """Raise `DamagedProject` unless all reads as it was written."""
    for annotator in annotators(project):
        _rows(project, "returned_trees", "note, conllu", annotator)
        comparisons(project, annotator)


def _rows(project: Project, table: str, texts: str, annotator: str) -> list[tuple[int, str, str]]:
    from workbench.project.db.database import DamagedProject

    rows = project.query(
        f"SELECT checksum, sentence, {texts} FROM {table}"
        f" WHERE annotator = ? AND {_IN_PROJECT} ORDER BY rowid",
        (annotator,),
    )
    if any(row[0] != _checksum(*row[2:]) for row in rows):
        raise DamagedProject(project.path)
    return [row[1:] for row in rows]
