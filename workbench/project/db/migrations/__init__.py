"""This package brings a project of an older format up to the present one.

A migration is a module with a function `upgrade(db)`. All of them run in one transaction, with
foreign keys off, so none may commit or call `executescript`, which commits. The result must have
the same tables and columns as a new project.

Three modules are not migrations. `opening` runs the migrations on a copy of the file. `format1` and
`whole_copies` read what format 1 kept outside the file: its log and its backups.
"""

from sqlite3 import Connection

from workbench.project.db.migrations import (
    annotators,
    headers,
    keys,
    language,
    places,
    runs,
    sentences,
    silver,
    sources,
    tables,
)
from workbench.project.file.identity import FORMAT

#: This lists, for each old format, the migrations that lead to the next, in the order in which they
#: run.
_MIGRATIONS = {
    1: [tables, annotators, sentences, runs],
    2: [headers, keys, sources, places, language, silver],
}


def upgrade(db: Connection) -> None:
    """Rewrite the project in the present format. Call this inside a transaction."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    for old in range(found, FORMAT):
        for migration in _MIGRATIONS[old]:
            migration.upgrade(db)
    db.execute(f"PRAGMA user_version = {FORMAT}")
