"""What the migrations from format 2 make of rows that the fixture does not hold."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from workbench.project.db import journal, names
from workbench.project.db.migrations import headers, keys
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project
from workbench.treebank.io import conllu

FIXTURE = Path(__file__).parents[1] / "format2" / "project.treebank"
STALE_KEYS = "UPDATE versions SET word_key = id; UPDATE sentences SET word_key = version"


def add(project, text, split=Split.TRAIN, comments=""):
    rows = [
        f"{number}\t{form}\t_\tX\t_\t_\t{number - 1}\tdep\t_\t_\n"
        for number, form in enumerate(text.split(), 1)
    ]
    (tree,) = conllu.loads(f"{comments}{''.join(rows)}\n")
    project.extend("Import", [Entry(0, tree, split, Status.ACCEPTED)])


def upgrade(project, migration, as_it_was):
    with project.transaction() as db:
        for statement in as_it_was.split("; "):
            db.execute(statement)
        migration.upgrade(db)


def test_a_header_becomes_part_of_what_its_sentence_opens(project):
    add(project, "dogs bark", comments="# global.Entity = eid-etype\n")
    add(project, "cats purr", comments="# note = a global. warning\n")
    upgrade(project, headers, as_it_was="UPDATE sentences SET opens = NULL")
    (first,), (second,) = project.query("SELECT opens FROM sentences ORDER BY id")
    assert "# global.Entity = eid-etype" in str(names.opening_in(first))
    assert second is None


@pytest.mark.parametrize("private", ["35202-1234567-1", "@sana"])
def test_words_with_something_private_get_the_key_that_they_would_get_now(project, private):
    add(project, f"my card is {private} now")
    add(project, "dogs bark")
    (wanted,), _ = project.query("SELECT word_key FROM sentences ORDER BY id")
    upgrade(project, keys, as_it_was=STALE_KEYS)
    for table in ("sentences", "versions"):
        assert project.query(f"SELECT word_key FROM {table} ORDER BY id") == [(wanted,), (2,)]


def test_a_damaged_row_keeps_its_key_and_does_not_stop_the_others(project):
    add(project, "ask @sana about it")
    add(project, "ask @bilal about that")
    _, (wanted,) = project.query("SELECT word_key FROM sentences ORDER BY id")
    damage = "UPDATE versions SET conllu = CAST(x'40ff09' AS TEXT) WHERE id = 1"
    upgrade(project, keys, as_it_was=f"{STALE_KEYS}; {damage}")
    assert project.query("SELECT word_key FROM sentences ORDER BY id") == [(1,), (wanted,)]


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("Take Sana's version", journal.StepKind.FROM_COLLEAGUE),
        ("Accept Sana and Bilal's trees", journal.StepKind.FROM_COLLEAGUE),
        ("Settle between Sana and Bilal", journal.StepKind.FROM_COLLEAGUE),
        ("Accept", journal.StepKind.ORDINARY),
    ],
)
def test_a_colleagues_step_gets_its_kind_from_its_label(tmp_path, label, kind):
    path = Path(shutil.copy(FIXTURE, tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE steps SET label = ? WHERE NOT is_import", (label,))
    with Project.open(path) as project:
        assert project.query("SELECT DISTINCT kind FROM steps WHERE NOT is_import") == [(kind,)]
