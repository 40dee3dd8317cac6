"""Format 2 to 3: what a file's place stands for, and the notes that wait for their sentences."""

import json
from sqlite3 import Connection

from workbench.treebank.text.frozen import fold

_NOTES = "notes to keep"


def upgrade(db: Connection) -> None:
    # An unfinished sentence in a file named for no set was recorded as if it lay in the pool's.
    db.execute("UPDATE synced SET split = '' WHERE split = 'pool' AND file NOT LIKE '%pool%'")
    for (stored,) in db.execute(
        "SELECT value FROM preferences WHERE key = ?", (_NOTES,)
    ).fetchall():
        # A note was kept under its sentence's id, or else under its text.
        notes = [
            [key, "".join(fold(key).split()), note, flagged]
            for key, (note, flagged) in json.loads(stored).items()
        ]
        db.execute("UPDATE preferences SET value = ? WHERE key = ?", (json.dumps(notes), _NOTES))
