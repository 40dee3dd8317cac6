"""From format 2 to 3, the column `opens` also records headers such as `global.Entity`."""

from sqlite3 import Connection

from workbench.project.db import names


def upgrade(db: Connection) -> None:
    texts = db.execute(
        "SELECT sentences.id, conllu FROM sentences JOIN versions ON versions.id = version"
        " WHERE instr(comments, 'global.')"
    )
    db.executemany(
        "UPDATE sentences SET opens = ? WHERE id = ?",
        [(names.names_in(text).opens, id) for id, text in texts],
    )
