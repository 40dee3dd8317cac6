"""From format 2 to 3, the repeat key of a sentence's words ignores more kinds of private number."""

from contextlib import suppress
from sqlite3 import Connection

from workbench.errors import WorkbenchError
from workbench.project.db import rows
from workbench.treebank import repeats
from workbench.treebank.io import conllu
from workbench.treebank.text.frozen import NUMBER_HINT


def upgrade(db: Connection) -> None:
    keys = []
    for id, layout, data in db.execute("SELECT id, columns, CAST(conllu AS BLOB) FROM versions"):
        text = data.decode(errors="replace")
        if "@" in text or NUMBER_HINT.search(text):
            # A damaged row keeps its key, and is reported when it is read.
            with suppress(WorkbenchError, ValueError):
                (sentence,) = conllu.loads(text, rows.columns_of(layout))
                keys.append((repeats.key_columns(sentence).words, id))
    db.executemany("UPDATE versions SET word_key = ? WHERE id = ?", keys)
    db.execute(
        "UPDATE sentences SET word_key = (SELECT word_key FROM versions WHERE id = version)"
        " WHERE version IN (SELECT id FROM versions)"
    )
