"""From format 1 to 2, new tables are added, with columns for authors, sent_ids and documents."""

from sqlite3 import Connection

from workbench.project.db import names, outline, schema

_CHANGES = """
ALTER TABLE steps ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE sentences ADD COLUMN sent_id TEXT;
ALTER TABLE sentences ADD COLUMN document TEXT;
ALTER TABLE sentences ADD COLUMN opens TEXT;
ALTER TABLE sentences ADD COLUMN comments TEXT;
ALTER TABLE silver RENAME TO old_silver;
"""


def upgrade(db: Connection) -> None:
    for statement in (_CHANGES + schema.NEW_IN_FORMAT_2).split(";\n"):
        db.execute(statement)
    texts = db.execute(
        "SELECT sentences.id, conllu FROM sentences JOIN versions ON versions.id = version"
    )
    db.executemany(
        f"UPDATE sentences SET ({names.COLUMNS}) = (?, ?, ?) WHERE id = ?",
        [(*names.names_in(text), id) for id, text in texts],
    )
    outline.name_documents(db)
