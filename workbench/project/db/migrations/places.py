"""From format 2 to 3, two records that a sync or a plain file keeps get a new form."""

import json
from sqlite3 import Connection

from workbench.treebank.text.frozen import fold

_NOTES = "notes to keep"


def upgrade(db: Connection) -> None:
    # If a synced file's name mentioned no set, format 2 recorded its unfinished sentences as lying
    # in the pool's file. Such a file now stands for no set.
    db.execute("UPDATE synced SET split = '' WHERE split = 'pool' AND file NOT LIKE '%pool%'")
    for (stored,) in db.execute(
        "SELECT value FROM preferences WHERE key = ?", (_NOTES,)
    ).fetchall():
        # These notes wait while a plain file is read again. Format 2 kept each under one key, which
        # was its sentence's id or else its text, so that key now serves as both.
        notes = [
            [key, "".join(fold(key).split()), note, flagged]
            for key, (note, flagged) in json.loads(stored).items()
        ]
        db.execute("UPDATE preferences SET value = ? WHERE key = ?", (json.dumps(notes), _NOTES))
