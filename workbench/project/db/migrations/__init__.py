"""Bringing a project of an older format up to the present one.

A step is a module with `upgrade(db)`. All steps run in one transaction, with foreign keys off,
so a step neither commits nor calls `executescript`. The result must have the schema of a new
project.
"""

from importlib import import_module
from sqlite3 import Connection

from workbench.project.file.identity import FORMAT

#: For each old format, the steps that lead to the next, in order.
_STEPS = {
    1: [
        "tables",
        "annotators",
        "sentences",
        "runs",
    ],
}


def upgrade(db: Connection) -> None:
    """Inside a transaction: rewrite the project in the present format."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    for old in range(found, FORMAT):
        for step in _STEPS[old]:
            import_module(f"{__name__}.{step}").upgrade(db)
    db.execute(f"PRAGMA user_version = {FORMAT}")
