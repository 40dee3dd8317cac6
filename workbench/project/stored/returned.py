"""This module keeps the trees and notes that colleagues returned, just as they came."""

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

# A returned tree still counts after its sentence is deleted or merged, since the work was done. It
# stops counting if the sentence's import is undone.
_IN_PROJECT = """EXISTS (SELECT 1 FROM sentences CROSS JOIN steps ON steps.id = origin
    WHERE sentences.id = sentence AND state IN ('done', 'settled'))"""


@dataclass(frozen=True)
class Adjudication:
    """This is the user's side of the comparison with one tree that a colleague returned."""

    #: This is the user's tree, as CoNLL-U, at the time when the colleague's first came. It is None
    #: if she had accepted none, and becomes "" if she then accepts the colleague's.
    own: str | None = None
    #: These are the keys of the differences in which the user chose to keep her own version.
    kept: tuple[str, ...] = ()


class Returned(NamedTuple):
    """This is one sentence as a colleague returned it.

    `time` is when the colleague last changed it, or when it arrived if that is not known.
    """

    time: float | None
    note: str
    #: This is its CoNLL-U, or is empty if the colleague did not finish the tree.
    text: str


class ReturnedTrees(NamedTuple):
    """These are a colleague's first and latest trees of one sentence.

    Each is a list, because the colleague may have split the sentence.
    """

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
    """Record that the user chose to keep her own version in these differences."""
    if keys:
        with project.transaction() as db:
            before = comparisons(project, annotator, sentence)[sentence]
            put_comparison(db, annotator, sentence, replace(before, kept=(*before.kept, *keys)))


def forget(db: Connection, annotator: str) -> None:
    for table in ("returned_trees", "comparisons"):
        db.execute(f"DELETE FROM {table} WHERE annotator = ?", (annotator,))


def annotators(project: Project) -> list[str]:
    """Return the colleagues' names, in the order in which they first returned anything."""
    found = project.query("SELECT annotator FROM returned_trees GROUP BY 1 ORDER BY min(id)")
    return [name for (name,) in found]


def versions(project: Project, annotator: str, id: int | None = None) -> dict[int, list[Returned]]:
    """Return all that the annotator returned, by sentence and oldest first.

    If an `id` is given, only that sentence is read.
    """
    found: dict[int, list[Returned]] = {}
    for sentence, *version in _rows(project, "returned_trees", "time, note, conllu", annotator, id):
        found.setdefault(sentence, []).append(Returned(*version))
    return found


def latest(versions: Sequence[Returned]) -> Returned:
    return max(reversed(versions), key=lambda each: each.time or 0)


def trees(project: Project, annotator: str, id: int | None = None) -> dict[int, ReturnedTrees]:
    found = {}
    for sentence, returned in versions(project, annotator, id).items():
        if done := [each for each in returned if each.text]:
            first, last = conllu.loads(done[0].text), latest(done)
            found[sentence] = ReturnedTrees(
                first, first if last is done[0] else conllu.loads(last.text)
            )
    return found


def finished(project: Project, annotator: str | None) -> set[int]:
    """Return the ids of the sentences whose tree this annotator, or if None anybody, returned."""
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
    """Return whose version the user chose in each difference between two colleagues.

    The result maps a sentence's id, and then a difference's key, to a name.
    """
    return {int(id): made for id, made in project.get(_pair(one, other), {}).items()}


def put_choices(project: Project, one: str, other: str, made: dict[int, dict[str, str]]) -> None:
    project.put(_pair(one, other), made)


def check(project: Project) -> None:
    """Raise `DamagedProject` if any returned tree or comparison fails its checksum."""
    for annotator in annotators(project):
        versions(project, annotator)
        comparisons(project, annotator)


def _pair(*names: str) -> str:
    return "\t".join(["choices", *sorted(names)])


def _rows(project: Project, table: str, columns: str, annotator: str, id: int | None) -> list[Any]:
    """Read an annotator's rows of a table, and test their checksums.

    The checksum must be of the last two of `columns`.
    """
    # A single condition that served both cases would keep SQLite from using its index.
    condition = "annotator = :annotator"
    if id is not None:
        condition += " AND sentence = :id"
    rows = project.query(
        f"SELECT checksum, sentence, {columns} FROM {table}"
        f" WHERE {condition} AND {_IN_PROJECT} ORDER BY rowid",
        {"annotator": annotator, "id": id},
    )
    if any(row[0] != checksum(b"", *row[-2:]) for row in rows):
        raise DamagedProject(project.path)
    return [row[1:] for row in rows]
