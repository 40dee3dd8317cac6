"""Format 1 to 2: runs that refer to the corpus, and a compressed silver treebank.

A run of format 1 keeps its own copies of the sentences that it began with.
"""

import json
from datetime import datetime
from sqlite3 import Connection

from workbench.project.stored import silver


def upgrade(db: Connection) -> None:
    _upgrade_runs(db)
    _upgrade_silver(db)


def _upgrade_runs(db: Connection) -> None:
    db.execute("ALTER TABLE runs ADD COLUMN since INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE runs ADD COLUMN model INTEGER")
    db.execute("ALTER TABLE runs ADD COLUMN basis TEXT NOT NULL DEFAULT '{}'")
    db.execute(
        """CREATE TABLE run_sources (
    run INTEGER NOT NULL,
    role TEXT NOT NULL,
    ids TEXT NOT NULL,
    versions TEXT NOT NULL,
    PRIMARY KEY (run, role)
)"""
    )
    # The corpus has these trees too, and nothing reads the run's copy any more.
    db.execute("DELETE FROM run_trees WHERE role = 'proposed'")
    for run, plan, created in db.execute("SELECT id, plan, created FROM runs").fetchall():
        start = "given tags" if json.loads(plan)["method"]["tags"] == "given" else "words"
        db.execute(
            "UPDATE runs SET basis = ?,"
            " since = (SELECT coalesce(max(id), 0) FROM steps WHERE time < ?) WHERE id = ?",
            (json.dumps({"start": start}), datetime.fromisoformat(created).timestamp(), run),
        )
    # Where a waiting run's model was not stored, the run trains it again.
    db.execute(
        """UPDATE runs SET model = (
            SELECT max(models.id) FROM models WHERE models.name = 'Run ' || runs.id
            || ', iteration ' || (SELECT max(number) FROM run_iterations WHERE run = runs.id)
        ) WHERE batch IS NOT NULL"""
    )


def _upgrade_silver(db: Connection) -> None:
    trees = db.execute("SELECT confidence, conllu FROM silver ORDER BY position")
    blocks = []
    while some := trees.fetchmany(silver.TREES_PER_BLOCK):
        blocks.append(silver.block(some))
    db.execute("DROP TABLE silver")
    db.execute(
        """CREATE TABLE silver (
    position INTEGER PRIMARY KEY,
    confidences TEXT NOT NULL,
    conllu BLOB NOT NULL
)"""
    )
    db.executemany("INSERT INTO silver (confidences, conllu) VALUES (?, ?)", blocks)
