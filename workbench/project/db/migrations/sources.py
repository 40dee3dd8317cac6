"""From format 2 to 3, new tables and columns are added, and each step gets a source and a kind."""

from sqlite3 import Connection

from workbench.project.db import journal, schema


def upgrade(db: Connection) -> None:
    for statement in schema.NEW_IN_FORMAT_3.split(";\n"):
        db.execute(statement)
    db.execute(
        "UPDATE steps SET source = ? WHERE is_import AND label = 'Changes from the folder'",
        (journal.FOLDER,),
    )
    # Older formats knew a colleague's steps only by their labels.
    db.execute(
        "UPDATE steps SET kind = ? WHERE NOT is_import AND (label GLOB 'Take *''s version'"
        " OR label GLOB 'Accept *''s trees' OR label GLOB 'Settle between *')",
        (journal.StepKind.FROM_COLLEAGUE,),
    )
    # Only the name of an imported file was kept, in the step's label.
    db.execute(
        "UPDATE steps SET source = substr(label, length('Import ') + 1)"
        " WHERE is_import AND label GLOB 'Import *'"
    )
