"""The trees that colleagues returned, kept beside the corpus as they came."""

import json
from dataclasses import dataclass
from sqlite3 import Connection

from workbench.project.db.rows import checksum
from workbench.project.file.connection import DamagedProject
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

# Deleting or merging a sentence does not take back that it was annotated. Undoing its import does.
_IN_PROJECT = """EXISTS (SELECT 1 FROM sentences CROSS JOIN steps ON steps.id = origin
    WHERE sentences.id = sentence AND state IN ('done', 'settled'))"""


@dataclass(frozen=True)
class Adjudication:
    """The user's side of one sentence that a colleague returned."""

    #: The user's tree when the colleague's first came, as CoNLL-U. None if none was accepted,
    #: and "" if the colleague's was then accepted.
    own: str | None = None
    #: The differences that were settled for the user's version.
    kept: tuple[str, ...] = ()


def add_tree(db: Connection, annotator: str, sentence: int, text: str, time: float | None) -> None:
    db.execute(
        "INSERT INTO returned_trees (annotator, sentence, time, checksum, note, conllu)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (annotator, sentence, time, checksum(b"", text), "", text),
    )


def put_comparison(db: Connection, annotator: str, sentence: int, comparison: Adjudication) -> None:
    own, kept = comparison.own, json.dumps(comparison.kept)
    db.execute(
        "REPLACE INTO comparisons VALUES (?, ?, ?, ?, ?)",
        (annotator, sentence, checksum(b"", own, kept), own, kept),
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
    rows = project.query(
        f"SELECT checksum, sentence, {texts} FROM {table}"
        f" WHERE annotator = ? AND {_IN_PROJECT} ORDER BY rowid",
        (annotator,),
    )
    if any(row[0] != checksum(b"", *row[2:]) for row in rows):
        raise DamagedProject(project.path)
    return [row[1:] for row in rows]
