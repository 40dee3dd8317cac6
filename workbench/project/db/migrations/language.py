"""From format 2 to 3, a language that is stored by its name gets its code instead.

Format 1 stored the name as the user typed it, and format 2 left such names as they were.
"""

import json
from contextlib import suppress
from sqlite3 import Connection

from workbench.errors import WorkbenchError
from workbench.treebank.languages import language_code

_LONGEST_CODE = 3


def upgrade(db: Connection) -> None:
    stored = db.execute("SELECT value FROM preferences WHERE key = 'language'").fetchone()
    language = json.loads(stored[0]) if stored else ""
    if len(language) > _LONGEST_CODE:
        # A name that is unknown, or that several languages share, stays as it is.
        with suppress(WorkbenchError):
            code = json.dumps(language_code(language))
            db.execute("UPDATE preferences SET value = ? WHERE key = 'language'", (code,))
