import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from workbench.errors import WorkbenchError
from workbench.project import backups
from workbench.project.entry import Split
from workbench.project.project import Project


def notes(path):
    """What each backup holds, in the order listed."""
    found = []
    for backup in backups.list_backups(path):
        with Project.open(backups.restore(backup, path)) as restored:
            found.append(restored.get("note"))
    return found


def note_and_back_up(project, *values):
    for value in values:
        project.put("note", value)
        made = backups.back_up(project)
    return made


@pytest.mark.parametrize(
    "happen",
    [
        lambda path: path.write_bytes(b"ruined") and path,
        lambda path: path.unlink() or path,
        lambda path: path.rename(path.with_name("renamed")),
        lambda path: (
            path.write_bytes(bytes(200) + path.read_bytes()[200:])
            and path.rename(path.with_name("renamed and damaged"))
        ),
    ],
)
def test_backups_follow_the_project(project, happen):
    note_and_back_up(project, 1, 2)
    project.close()
    assert notes(happen(project.path)) == [2, 1]


def test_backups_rotate_but_keep_earlier_days(project, monkeypatch):
    now = time.time()
    for days in range(11, 1, -1):
        monkeypatch.setattr(time, "time", lambda days=days: now - days * 86400)
        note_and_back_up(project, -days)
    monkeypatch.setattr(time, "time", lambda: now)
    newest = note_and_back_up(project, *range(8))
    assert backups.back_up(project) == newest
    assert notes(project.path) == [7, 6, 5, 4, 3, -2, -3, -4, -5, -6, -7]


def test_a_copy_does_not_push_out_the_backups_of_the_original(project, tmp_path):
    note_and_back_up(project, "original")
    with Project.open(shutil.copy(project.path, tmp_path / "copy")) as copy:
        note_and_back_up(copy, *range(7))
    assert notes(project.path) == ["original", 6, 5, 4, 3, 2]


def test_backups_together_are_smaller_than_the_project(project, bring, trees):
    bring(trees * 100, Split.POOL)
    made = note_and_back_up(project, *range(5))
    assert made.path.stat().st_size < made.size == project.path.stat().st_size


def test_keeping_up_pushes_out_no_checked_backup(project):
    keeper = backups.Keeper(project)
    project.put("note", "checked")
    keeper.back_up()
    for number in range(8):
        keeper.keep_up()
        project.put("note", number)
    keeper.keep_up()
    assert notes(project.path) == [7, "checked"]


def test_a_damaged_backup_is_refused_and_the_next_mends_it(project):
    made = note_and_back_up(project, 1)
    with closing(sqlite3.connect(made.path)) as db, db:
        db.execute("UPDATE blocks SET data = x'00'")
    with pytest.raises(WorkbenchError, match="damaged"):
        notes(project.path)
    backups.back_up(project)
    assert notes(project.path) == [1]
    made.path.write_bytes(b"ruined" * 100)
    note_and_back_up(project, 2)
    assert notes(project.path) == [2]
