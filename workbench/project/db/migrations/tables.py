"""Format 1 to 2: the new tables, the steps' authors and the sentences' names."""

from sqlite3 import Connection

from workbench.project.db import names, schema

_CHANGES = """
ALTER TABLE steps ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE sentences ADD COLUMN sent_id TEXT;
ALTER TABLE sentences ADD COLUMN document TEXT;
ALTER TABLE silver RENAME TO old_silver;
"""


def upgrade(db: Connection) -> None:
    for statement in (_CHANGES + schema.NEW_IN_FORMAT_2).split(";\n"):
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
