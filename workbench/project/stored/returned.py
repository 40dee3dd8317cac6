"""The trees and notes that colleagues returned, kept beside the corpus as they came."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Any, NamedTuple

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


class Returned(NamedTuple):
    """One sentence as it came. `time` is of its last change, or else of its coming."""

    time: float | None
    note: str
    #: CoNLL-U; empty if there was no finished tree.
    text: str


class Trees(NamedTuple):
    """A colleague's first tree of a sentence, and their latest. Each may be cut into pieces."""

    first: list[Sentence]
    latest: list[Sentence]


def add(db: Connection, annotator: str, sentence: int, version: Returned) -> None:
    time, note, text = version
    db.execute(
        "INSERT INTO returned_trees (annotator, sentence, time, checksum, note, conllu)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (annotator, sentence, time, checksum(b"", note, text), note, text),
    )


def put_comparison(db: Connection, annotator: str, sentence: int, comparison: Adjudication) -> None:
    own, kept = comparison.own, json.dumps(comparison.kept)
    db.execute(
        "REPLACE INTO comparisons VALUES (?, ?, ?, ?, ?)",
        (annotator, sentence, checksum(b"", own, kept), own, kept),
    )


def keep(project: Project, annotator: str, sentence: int, keys: Sequence[str]) -> None:
    """Record that these differences were settled for the user's version."""
    if keys:
        with project.transaction() as db:
            before = comparisons(project, annotator, sentence)[sentence]
            put_comparison(db, annotator, sentence, replace(before, kept=(*before.kept, *keys)))


def forget(db: Connection, annotator: str) -> None:
    for table in ("returned_trees", "comparisons"):
        db.execute(f"DELETE FROM {table} WHERE annotator = ?", (annotator,))


def annotators(project: Project) -> list[str]:
    """In the order in which they first returned anything."""
    found = project.query("SELECT annotator FROM returned_trees GROUP BY 1 ORDER BY min(id)")
    return [name for (name,) in found]


def versions(project: Project, annotator: str, id: int | None = None) -> dict[int, list[Returned]]:
    """By sentence, or of the one with this `id`, all that the annotator returned, in that order."""
    found: dict[int, list[Returned]] = {}
    for sentence, *version in _rows(project, "returned_trees", "time, note, conllu", annotator, id):
        found.setdefault(sentence, []).append(Returned(*version))
    return found


def latest(versions: Sequence[Returned]) -> Returned:
    return max(reversed(versions), key=lambda each: each.time or 0)


def trees(project: Project, annotator: str, id: int | None = None) -> dict[int, Trees]:
    found = {}
    for sentence, returned in versions(project, annotator, id).items():
        if done := [each for each in returned if each.text]:
            first, last = conllu.loads(done[0].text), latest(done)
            found[sentence] = Trees(first, first if last is done[0] else conllu.loads(last.text))
    return found


def finished(project: Project, annotator: str | None) -> set[int]:
    """The sentences of which this annotator, or else anybody, has returned a tree."""
    found = project.query_list(
        "SELECT json_group_array(sentence) FROM returned_trees"
        " WHERE annotator = coalesce(?, annotator) AND conllu != ''",
        (annotator,),
    )
    return set(found)


def comparisons(project: Project, annotator: str, id: int | None = None) -> dict[int, Adjudication]:
    found = _rows(project, "comparisons", "own, kept", annotator, id)
    return {sentence: Adjudication(own, tuple(json.loads(kept))) for sentence, own, kept in found}


def choices(project: Project, one: str, other: str) -> dict[int, dict[str, str]]:
    """By sentence and by difference between two annotators, whose version the user chose."""
    return {int(id): made for id, made in project.get(_pair(one, other), {}).items()}


def put_choices(project: Project, one: str, other: str, made: dict[int, dict[str, str]]) -> None:
    project.put(_pair(one, other), made)


def check(project: Project) -> None:
    """Raise `DamagedProject` unless all reads as it was written."""
    for annotator in annotators(project):
        versions(project, annotator)
        comparisons(project, annotator)


def _pair(*names: str) -> str:
    return "\t".join(["choices", *sorted(names)])


def _rows(project: Project, table: str, columns: str, annotator: str, id: int | None) -> list[Any]:
    """The checksum is of the last two of `columns`."""
    # One sentence is named outright, so that the index finds it.
    one, wanted = ("", ()) if id is None else (" AND sentence = ?", (id,))
    rows = project.query(
        f"SELECT checksum, sentence, {columns} FROM {table} WHERE annotator = ?"
        f"{one} AND {_IN_PROJECT} ORDER BY rowid",
        (annotator, *wanted),
    )
    if any(row[0] != checksum(b"", *row[-2:]) for row in rows):
        raise DamagedProject(project.path)
    return [row[1:] for row in rows]
