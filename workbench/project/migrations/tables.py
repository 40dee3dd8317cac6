"""Format 1 to 2: the project's identity, authors, source files and batches."""

from sqlite3 import Connection


def upgrade(db: Connection) -> None:
    db.execute("ALTER TABLE steps ADD COLUMN author TEXT NOT NULL DEFAULT ''")
