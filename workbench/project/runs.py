"""Stored bootstrapping runs. Their trees never mix with the corpus."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.treebank import conllu
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.project.store import Project

SCHEMA = """
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    plan TEXT NOT NULL,
    state TEXT NOT NULL,
    created TEXT NOT NULL,
    batch TEXT,
    outcome TEXT
);
CREATE TABLE run_iterations (
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE TABLE run_trees (
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    role TEXT NOT NULL,
    ids TEXT NOT NULL,
    conllu BLOB NOT NULL,
    PRIMARY KEY (run, number, role)
);
"""

#: Sentences by their id in the corpus, or by their place where they have none.
Trees = dict[int, Sentence]
#: The words of each sentence that the linguist is asked about; none means the whole tree.
Asked = dict[int, list[int]]


class State(StrEnum):
    #: Running or paused: only the process that drives it knows which.
    OPEN = "open"
    WAITING = "waiting"
    CANCELLED = "cancelled"
    FINISHED = "finished"


class Role(StrEnum):
    """What a stored set of trees is to its run. The first six are kept under iteration 0."""

    SEED = "seed"
    POOL = "pool"
    DEV = "dev"
    TEST = "test"
    TEST_BEFORE = "test before"
    TEST_AFTER = "test after"
    DEV_PARSE = "dev parse"
    PROPOSED = "proposed"
    CHECKED = "checked"
    FOR_STUDENT = "for student"
    FOR_PARTNER = "for partner"
    FOR_THIRD = "for third"


@dataclass(frozen=True)
class Iteration:
    number: int
    #: Dev "LAS", "UAS", "LA" and the "low" and "high" ends of LAS, by parser; the student first.
    scores: dict[str, dict[str, float]]
    #: The student's training sentences; this and the next two count from the start of the run.
    sentences: int
    words_checked: int
    corrections: int
    #: The pool sentences that this iteration gave to the linguist, and to the parsers.
    asked: list[int]
    taken: list[int]

    @property
    def dev(self) -> dict[str, float]:
        return next(iter(self.scores.values()))


@dataclass(frozen=True)
class Outcome:
    #: The iteration whose model was tested and stored, and that model's id; None in a trial.
    kept: int
    model: int | None
    adopted: bool
    #: Why the run ended before its last iteration, or "".
    stopped: str
    #: "before", "after", "gain", "p", "mcnemar_z", "low" and "high"; None without a test set.
    test: dict[str, Any] | None
    verdict: str


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    plan: dict[str, Any]
    state: State
    created: str
    iterations: list[Iteration]
    batch: Asked
    outcome: Outcome | None


def add_run(project: Project, name: str, plan: dict[str, Any], trees: Mapping[Role, Trees]) -> int:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    packed = _pack(trees)
    with project.transaction() as db:
        ((run,),) = db.execute(
            "INSERT INTO runs (name, plan, state, created) VALUES (?, ?, ?, ?) RETURNING id",
            (name, json.dumps(plan), State.OPEN, created),
        ).fetchall()
        _put_trees(db, run, 0, packed)
    return run


def list_runs(project: Project) -> list[Run]:
    iterations: dict[int, list[Iteration]] = {}
    rows = list(
        project.query("SELECT id, name, plan, state, created, batch, outcome FROM runs ORDER BY id")
    )
    for run, record in project.query("SELECT run, record FROM run_iterations ORDER BY run, number"):
        iterations.setdefault(run, []).append(Iteration(**json.loads(record)))
    return [
        Run(
            run, name, json.loads(plan), State(state), created, iterations.get(run, []),
            _asked(batch), Outcome(**json.loads(outcome)) if outcome else None,
        )
        for run, name, plan, state, created, batch, outcome in rows
    ]  # fmt: skip


def load_run(project: Project, run: int) -> Run:
    for each in list_runs(project):
        if each.id == run:
            return each
    raise WorkbenchError(f"This project has no run {run}.")


def run_trees(project: Project, run: int, role: Role, number: int = 0) -> Trees:
    """One stored set of a run's trees; empty if the run has none in that role."""
    query = "SELECT ids, conllu FROM run_trees WHERE run = ? AND number = ? AND role = ?"
    for ids, packed in project.query(query, (run, number, role)):
        sentences = conllu.loads(zlib.decompress(packed).decode())
        return dict(zip(json.loads(ids), sentences, strict=True))
    return {}


def add_iteration(
    project: Project, run: int, iteration: Iteration, trees: Mapping[Role, Trees]
) -> None:
    """Store an iteration whole, and close the batch that it waited for."""
    packed = _pack(trees)
    with project.transaction() as db:
        _update(db, run, State.OPEN)
        record = json.dumps(asdict(iteration))
        db.execute("INSERT INTO run_iterations VALUES (?, ?, ?)", (run, iteration.number, record))
        _put_trees(db, run, iteration.number, packed)


def open_batch(project: Project, run: int, number: int, asked: Asked, proposed: Trees) -> None:
    packed = _pack({Role.PROPOSED: proposed})
    with project.transaction() as db:
        _update(db, run, State.WAITING, batch=json.dumps(asked))
        _put_trees(db, run, number, packed)


def finish_run(project: Project, run: int, outcome: Outcome, trees: Mapping[Role, Trees]) -> None:
    packed = _pack(trees)
    with project.transaction() as db:
        _update(db, run, State.FINISHED, outcome=json.dumps(asdict(outcome)))
        _put_trees(db, run, 0, packed)


def set_state(project: Project, run: int, state: State) -> None:
    """Cancel an unfinished run, or take it up again. It keeps its iterations and its batch."""
    with project.transaction() as db:
        db.execute("UPDATE runs SET state = ? WHERE id = ? AND outcome IS NULL", (state, run))


def remove_run(project: Project, run: int) -> None:
    with project.transaction() as db:
        db.execute("DELETE FROM run_trees WHERE run = ?", (run,))
        db.execute("DELETE FROM run_iterations WHERE run = ?", (run,))
        db.execute("DELETE FROM runs WHERE id = ?", (run,))


def asked_words(project: Project, entry: int) -> list[int]:
    """The words of a sentence that a waiting run asks about, in reading order."""
    batches = project.query("SELECT batch FROM runs WHERE state = ?", (State.WAITING,))
    return sorted({word for (batch,) in batches for word in _asked(batch).get(entry, ())})


def _asked(batch: str | None) -> Asked:
    return {int(entry): words for entry, words in json.loads(batch or "{}").items()}


def _update(
    db: sqlite3.Connection,
    run: int,
    state: State,
    batch: str | None = None,
    outcome: str | None = None,
) -> None:
    query = "UPDATE runs SET state = ?, batch = ?, outcome = ? WHERE id = ?"
    db.execute(query, (state, batch, outcome, run))


def _pack(trees: Mapping[Role, Trees]) -> list[tuple[Role, str, bytes]]:
    return [
        (role, json.dumps(list(each)), zlib.compress(conllu.dumps(each.values()).encode()))
        for role, each in trees.items()
        if each
    ]


def _put_trees(
    db: sqlite3.Connection, run: int, number: int, packed: list[tuple[Role, str, bytes]]
) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO run_trees VALUES (?, ?, ?, ?, ?)",
        [(run, number, *row) for row in packed],
    )
