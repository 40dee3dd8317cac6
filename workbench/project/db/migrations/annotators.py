"""From format 1 to 2, colleagues' trees move from one preference into tables of their own."""

import json
from sqlite3 import Connection

from workbench.project.db import rows
from workbench.treebank.io import conllu


def upgrade(db: Connection) -> None:
    stored = db.execute("SELECT value FROM preferences WHERE key = 'colleagues'").fetchone()
    for annotator, copies in (json.loads(stored[0]) if stored else {}).items():
        for id, copy in copies.items():
            # Format 1 stored the user's own tree ("mine") only after she had taken something from
            # the colleague's. Until then, her tree is the one in the corpus.
            own = _accepted_tree(db, int(id)) if copy["mine"] is None else copy["mine"]
            theirs, kept = copy["theirs"], json.dumps(copy["kept"])
            db.execute(
                "INSERT INTO returned_trees VALUES (NULL, ?, ?, NULL, ?, '', ?)",
                (annotator, int(id), rows.checksum(b"", theirs), theirs),
            )
            db.execute(
                "INSERT INTO comparisons VALUES (?, ?, ?, ?, ?)",
                (annotator, int(id), rows.checksum(b"", own, kept), own, kept),
            )
    db.execute("DELETE FROM preferences WHERE key = 'colleagues'")


def _accepted_tree(db: Connection, sentence: int) -> str | None:
    found = db.execute(
        "SELECT conllu, columns FROM sentences CROSS JOIN versions ON versions.id = version"
        " WHERE sentences.id = ? AND versions.status = 'accepted'",
        (sentence,),
    ).fetchone()
    return conllu.dumps(conllu.loads(found[0], rows.columns_of(found[1]))) if found else None
