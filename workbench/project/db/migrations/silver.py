"""Format 2 to 3: the record of how the silver treebank was made gets all of today's fields."""

import json
from sqlite3 import Connection

#: Older formats did not count how the dev trees behind a score had been checked.
_NO_COUNTS = {"from_proposal": 0, "unchanged": 0, "unaided": 0, "unchecked": 0}


def upgrade(db: Connection) -> None:
    for (stored,) in db.execute("SELECT record FROM silver_source").fetchall():
        # A record that was written in format 1 does not say which dev trees judged it.
        record = {"versions": [], "basis": {}} | json.loads(stored)
        if record["basis"]:
            record["basis"] = _NO_COUNTS | record["basis"]
        db.execute("UPDATE silver_source SET record = ?", (json.dumps(record),))
