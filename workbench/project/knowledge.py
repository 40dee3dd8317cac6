"""`StoredKnowledge` keeps what the user knows about the language inside the project's file."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

from workbench.project.db.database import Database
from workbench.treebank.knowledge.facts import KINDS, Fact, Facts, Knowledge, by_kind

# A row counts while its step is in force, so undo and redo need not touch this table.
_IN_FORCE = """SELECT knowledge.id, knowledge.kind, coalesce(split IN ('dev', 'test'), 0)
    FROM knowledge CROSS JOIN steps ON steps.id = step
    LEFT JOIN sentences ON sentences.id = sentence
    WHERE state IN ('done', 'settled') ORDER BY step, knowledge.id"""
_KEPT_RESULTS = 16


class StoredKnowledge:
    """It is changed through `Project.commit`. Reading it again is quick while it is unchanged."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows: dict[int, tuple[list[Fact], list[Fact]]] = {}
        self._facts: dict[tuple[str, tuple[int, ...]], Facts[Any]] = {}

    def current(self) -> Knowledge:
        """Return all that is known, which is what binds a proposal."""
        return self._read(held_out=True)

    def without_held_out(self) -> Knowledge:
        """Return what may be learnt or scored with.

        A fact that was stated from a dev or test sentence would give that sentence's answer away.
        """
        return self._read(held_out=False)

    def _read(self, *, held_out: bool) -> Knowledge:
        rows: dict[str, list[int]] = {kind: [] for kind in KINDS}
        for id, kind, is_held_out in self._database.query(_IN_FORCE):
            if held_out or not is_held_out:
                rows[kind].append(id)
        facts: dict[str, Any] = {kind: self._after(kind, tuple(ids)) for kind, ids in rows.items()}
        return Knowledge(
            language=self._database.get("language", ""),
            scheme=self._database.get("scheme", "ud"),
            **facts,
        )

    def _after(self, kind: str, ids: tuple[int, ...]) -> Facts[Any]:
        """Return the facts that these rows leave. The same rows give the same object again."""
        known = self._facts.pop((kind, ids), None)
        if known is None:
            standing: dict[Fact, None] = {}
            for id in ids:
                added, removed = self._row(kind, id)
                for fact in removed:
                    standing.pop(fact, None)
                standing.update(dict.fromkeys(added))
            known = Facts(standing)
        recent = list(self._facts.items())[-_KEPT_RESULTS:]
        self._facts = dict([*recent, ((kind, ids), known)])
        return known

    def _row(self, kind: str, id: int) -> tuple[list[Fact], list[Fact]]:
        if id not in self._rows:
            (texts,) = self._database.query(
                "SELECT added, removed FROM knowledge WHERE id = ?", (id,)
            )
            added, removed = ([KINDS[kind](*each) for each in json.loads(text)] for text in texts)
            self._rows[id] = added, removed
        return self._rows[id]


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
        texts = [json.dumps(each.get(kind, []), ensure_ascii=False) for each in (stated, withdrawn)]
        db.execute(
            "INSERT INTO knowledge (step, kind, sentence, added, removed) VALUES (?, ?, ?, ?, ?)",
            (step, kind, sentence, *texts),
        )
