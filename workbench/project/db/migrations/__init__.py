"""Bringing a project of an older format up to the present one.

A migration is a module with `upgrade(db)`. All run in one transaction, with foreign keys off,
so one neither commits nor calls `executescript`. The result must have the schema of a new
project.
"""

from sqlite3 import Connection

from workbench.project.db.migrations import (
    annotators,
    headers,
    keys,
    places,
    runs,
    sentences,
    sources,
    tables,
)
from workbench.project.file.identity import FORMAT

#: For each old format, the migrations that lead to the next, in order.
_MIGRATIONS = {1: [tables, annotators, sentences, runs], 2: [headers, keys, sources, places]}


def upgrade(db: Connection) -> None:
    """Inside a transaction: rewrite the project in the present format."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    for old in range(found, FORMAT):
        for migration in _MIGRATIONS[old]:
            migration.upgrade(db)
    db.execute(f"PRAGMA user_version = {FORMAT}")
