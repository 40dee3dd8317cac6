"""`StoredKnowledge` keeps what the user knows about the language inside the project's file.

Each row of the table `knowledge` says what one step stated and withdrew. A row counts while its
step is in force, so undo and redo need not touch the table.
"""

import json
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from workbench.project.db import repeats
from workbench.project.db.database import DamagedProject, Database
from workbench.project.db.rows import checksum
from workbench.treebank.knowledge.facts import (
    KINDS,
    Fact,
    Facts,
    Knowledge,
    by_kind,
    kind_of,
    subject_of,
)
from workbench.treebank.sentence import Cell
from workbench.treebank.unannotated import columns_named

#: This preference lists the names of the columns that the project does not annotate.
UNANNOTATED = "unannotated"

_LISTED = "SELECT json_group_array(json_array(id, step, kind, checksum)) FROM ({} ORDER BY id)"
_IN_FORCE = """SELECT id, step, kind, checksum FROM knowledge WHERE EXISTS (
    SELECT 1 FROM steps WHERE steps.id = step AND state IN ('done', 'settled'))"""
_CHOSEN = """SELECT id, step, kind, checksum FROM knowledge
    WHERE id IN (SELECT value FROM json_each(?))"""
_ROWS = """SELECT id, step, kind, sentence, checksum, added, removed FROM knowledge
    WHERE id IN (SELECT value FROM json_each(?))"""
_KEPT_RESULTS = 16


class _RowKey(NamedTuple):
    """An id alone would not do: erasing alters rows, and a rollback gives ids out again."""

    id: int
    step: int
    kind: str
    checksum: int


class FactRow(NamedTuple):
    id: int
    step: int
    kind: str
    #: This is the sentence from which the facts were stated, if there was one.
    sentence: int | None
    added: list[Fact]
    removed: list[Fact]


class StoredKnowledge:
    """It is changed through `Project.commit`. Reading it again is quick while it is unchanged."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows: dict[_RowKey, FactRow] = {}
        self._facts: dict[tuple[str, tuple[_RowKey, ...]], Facts[Any]] = {}

    def current(self) -> Knowledge:
        """Return all that is known, which is what binds a proposal."""
        return self._knowledge(self._listed(_IN_FORCE))

    def unannotated(self) -> frozenset[Cell]:
        """Return the columns that the project does not annotate, without reading any facts."""
        return columns_named(self._database.get(UNANNOTATED, []))

    def without_held_out(self) -> Knowledge:
        """Return what may be learnt or scored with.

        A fact that was stated from a dev or test sentence would give that sentence's answer away.
        """
        known = self.current()
        return known.without_those_from(self.held_out_among(known.prompting_sentences))

    def held_out_among(self, ids: Iterable[int]) -> set[int]:
        """Return those of these sentences that are in dev or test, or repeat one that is."""
        wanted = list(ids)
        found = (
            self._database.query(repeats.HELD_OUT_AMONG, (json.dumps(wanted),)) if wanted else []
        )
        return {id for (id,) in found}

    def prompted_by(self, fact: Fact) -> int | None:
        """Return the sentence from which a standing fact was stated, if there was one."""
        return self.current().of_kind(kind_of(fact)).prompted_by.get(fact)

    def rows(self) -> list[FactRow]:
        """Return the rows that are in force, oldest first."""
        return self._read(self._listed(_IN_FORCE))

    def as_of(self, row_ids: Sequence[int]) -> Knowledge:
        """Return what these rows leave, whether or not their steps have since been undone."""
        return self._knowledge(self._listed(_CHOSEN, (json.dumps(list(row_ids)),)))

    def _listed(self, rows: str, parameters: tuple[str, ...] = ()) -> list[_RowKey]:
        ((listed,),) = self._database.query(_LISTED.format(rows), parameters)
        return list(map(_RowKey._make, json.loads(listed)))

    def _knowledge(self, listed: Iterable[_RowKey]) -> Knowledge:
        keys: dict[str, list[_RowKey]] = {kind: [] for kind in KINDS}
        for key in listed:
            if key.kind not in keys:
                raise DamagedProject(self._database.path)
            keys[key.kind].append(key)
        facts: dict[str, Any] = {kind: self._after(kind, tuple(keys[kind])) for kind in KINDS}
        return Knowledge(
            language=self._database.get("language", ""),
            scheme=self._database.get("scheme", "ud"),
            unannotated=self.unannotated(),
            **facts,
        )

    def _after(self, kind: str, keys: tuple[_RowKey, ...]) -> Facts[Any]:
        """Return the facts that these rows leave. The same rows give the same object again."""
        known = self._facts.get((kind, keys))
        if known is None:
            standing: dict[Fact, int | None] = {}
            for row in self._read(keys):
                replay(row, standing)
            known = Facts(standing, {fact: id for fact, id in standing.items() if id is not None})
        others = [each for each in self._facts.items() if each[1] is not known]
        self._facts = dict([*others[-_KEPT_RESULTS:], ((kind, keys), known)])
        return known

    def _read(self, keys: Sequence[_RowKey]) -> list[FactRow]:
        rows = {key.id: self._rows.get(key) for key in keys}
        if unread := [id for id, row in rows.items() if row is None]:
            for id, step, kind, sentence, check, *texts in self._database.query(
                _ROWS, (json.dumps(unread),)
            ):
                if kind not in KINDS or check != _checksum(sentence, *texts):
                    raise DamagedProject(self._database.path)
                added, removed = (facts_in(kind, text) for text in texts)
                row = FactRow(id, step, kind, sentence, added, removed)
                rows[id] = self._rows[_RowKey(id, step, kind, check)] = row
        return [row for row in rows.values() if row]


def replay(row: FactRow, standing: dict[Fact, int | None]) -> None:
    """Apply a row to the standing facts, each of which maps to the sentence that prompted it.

    A fact that takes the place of one about the same subject is an edit of it, and so is still
    from the same sentence.
    """
    edited = {}
    for fact in row.removed:
        if (sentence := standing.pop(fact, None)) is not None:
            edited[subject_of(fact)] = sentence
    for fact in row.added:
        inherited = edited.get(subject_of(fact)) if edited else None
        standing.setdefault(fact, row.sentence or inherited)


def facts_in(kind: str, text: str) -> list[Fact]:
    """Read the column `added` or `removed`."""
    return [KINDS[kind](*fields) for fields in json.loads(text)]


def record(
    db: Connection,
    step: int,
    added: Iterable[Fact],
    removed: Iterable[Fact],
    sentence: int | None = None,
) -> None:
    """Write the facts that a step states and withdraws. `sentence` is what prompted them."""
    stated, withdrawn = by_kind(added), by_kind(removed)
    for kind in stated | withdrawn:
        write(db, None, step, kind, sentence, stated.get(kind, []), withdrawn.get(kind, []))


def write(
    db: Connection,
    id: int | None,
    step: int,
    kind: str,
    sentence: int | None,
    added: Sequence[Fact],
    removed: Sequence[Fact],
) -> None:
    """Write a new row, or with `id` write over one."""
    texts = [json.dumps(facts, ensure_ascii=False) for facts in (added, removed)]
    db.execute(
        "REPLACE INTO knowledge VALUES (?, ?, ?, ?, ?, ?, ?)",
        (id, step, kind, sentence, _checksum(sentence, *texts), *texts),
    )


def _checksum(sentence: int | None, added: str, removed: str) -> int:
    return checksum(b"", str(sentence), added, removed)
