"""Format 1 to 2: colleagues' trees move from one JSON value into tables of their own."""

import json
from sqlite3 import Connection

from workbench.project.db import rows
from workbench.project.stored import returned
from workbench.treebank.io import conllu


def upgrade(db: Connection) -> None:
    for statement in returned.STATEMENTS:
        db.execute(statement)
    stored = db.execute("SELECT value FROM preferences WHERE key = 'colleagues'").fetchone()
    for annotator, copies in (json.loads(stored[0]) if stored else {}).items():
        for id, copy in copies.items():
            # Format 1 kept the user's tree only once she took something of the colleague's.
            own = _accepted_tree(db, int(id)) if copy["mine"] is None else copy["mine"]
            returned.add_tree(db, annotator, int(id), copy["theirs"], None)
            returned.put_comparison(
                db, annotator, int(id), returned.Adjudication(own, tuple(copy["kept"]))
            )
    db.execute("DELETE FROM preferences WHERE key = 'colleagues'")


def _accepted_tree(db: Connection, sentence: int) -> str | None:
    found = db.execute(
        "SELECT conllu, columns FROM sentences CROSS JOIN versions ON versions.id = version"
        " WHERE sentences.id = ? AND versions.status = 'accepted'",
        (sentence,),
    ).fetchone()
    return conllu.dumps(conllu.loads(found[0], rows.columns_of(found[1]))) if found else None
