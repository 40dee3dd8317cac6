"""Format 1 to 2: the project's identity, authors, documents, source files and batches."""

from sqlite3 import Connection

from workbench.project.db import names

_CHANGES = """
ALTER TABLE steps ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE sentences ADD COLUMN sent_id TEXT;
ALTER TABLE sentences ADD COLUMN document TEXT;
CREATE TABLE identity (stamp TEXT NOT NULL);
CREATE TABLE sources (id INTEGER PRIMARY KEY, path TEXT NOT NULL, digest TEXT NOT NULL);
CREATE TABLE synced (sentence INTEGER PRIMARY KEY, source INTEGER NOT NULL, base TEXT NOT NULL);
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    annotator TEXT NOT NULL,
    dealt REAL NOT NULL,
    sentences TEXT NOT NULL
)"""


def upgrade(db: Connection) -> None:
    for statement in _CHANGES.split(";"):
        db.execute(statement)
    sentences = db.execute(
        "SELECT sentences.id, origin, anchor = sentences.id, conllu FROM sentences"
        " JOIN versions ON versions.id = version ORDER BY anchor, rank"
    )
    found, document, last_origin = [], None, None
    for id, origin, is_anchor, text in sentences:
        if is_anchor and origin != last_origin:
            document, last_origin = None, origin
        document = names.document(text, id, document)
        found.append((names.sent_id(text), document, id))
    db.executemany("UPDATE sentences SET sent_id = ?, document = ? WHERE id = ?", found)
