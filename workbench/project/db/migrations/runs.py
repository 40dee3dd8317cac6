"""From format 1 to 2, runs get new columns and the silver treebank is compressed.

Newer runs refer to versions in the corpus, but a migrated run keeps its own copies of the sentences
that it began with.
"""

import json
import zlib
from datetime import datetime
from sqlite3 import Connection

_TREES_PER_BLOCK = 1000


def upgrade(db: Connection) -> None:
    _upgrade_runs(db)
    _upgrade_silver(db)


def _upgrade_runs(db: Connection) -> None:
    db.execute("ALTER TABLE runs ADD COLUMN since INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE runs ADD COLUMN model INTEGER")
    db.execute("ALTER TABLE runs ADD COLUMN basis TEXT NOT NULL DEFAULT '{}'")
    # The corpus has these trees too, and nothing reads the run's copy any more.
    db.execute("DELETE FROM run_trees WHERE role = 'proposed'")
    for run, plan, created in db.execute("SELECT id, plan, created FROM runs").fetchall():
        start = "given tags" if json.loads(plan)["method"]["tags"] == "given" else "words"
        db.execute(
            "UPDATE runs SET basis = ?,"
            " since = (SELECT coalesce(max(id), 0) FROM steps WHERE time < ?) WHERE id = ?",
            (json.dumps({"start": start}), datetime.fromisoformat(created).timestamp(), run),
        )
    # A run that waits for the user is linked to its model, which format 1 knew only by name. If
    # there is no such model, the run will train it again.
    db.execute(
        """UPDATE runs SET model = (
            SELECT max(models.id) FROM models WHERE models.name = 'Run ' || runs.id
            || ', iteration ' || (SELECT max(number) FROM run_iterations WHERE run = runs.id)
        ) WHERE batch IS NOT NULL"""
    )


def _upgrade_silver(db: Connection) -> None:
    trees = db.execute("SELECT confidence, conllu FROM old_silver ORDER BY position")
    while some := trees.fetchmany(_TREES_PER_BLOCK):
        confidences, texts = zip(*some, strict=True)
        block = json.dumps(confidences), zlib.compress("".join(texts).encode())
        db.execute("INSERT INTO silver (confidences, conllu) VALUES (?, ?)", block)
    db.execute("DROP TABLE old_silver")
