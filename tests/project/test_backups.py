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


def delete_one(project):
    project.commit("Delete", removed=project.ids()[:1])


def test_the_backup_with_lost_work_is_offered_and_kept(project, bring, trees):
    bring(trees, Split.TRAIN)
    older = project.path.read_bytes()
    delete_one(project)
    backups.Keeper(project).keep_up()
    (made,), ids = backups.list_backups(project.path), project.ids()
    project.close()
    project.path.write_bytes(older)
    with Project.open(project.path) as again:
        # Other work has made as many steps as were lost.
        again.commit("Delete", removed=ids[-2:])
        assert backups.gone_back(again) == made
        note_and_back_up(again, *range(8))
        assert not backups.gone_back(again)
    with Project.open(backups.restore(made, project.path)) as restored:
        assert restored.ids() == ids


def test_undoing_copying_and_restoring_are_not_going_back(project, bring, trees, tmp_path):
    bring(trees, Split.TRAIN)
    first, path = backups.back_up(project), project.path
    copy = shutil.copy(path, tmp_path / "copy")
    delete_one(project)
    backups.back_up(project)
    project.undo()
    delete_one(project)
    project.close()

    def has_gone_back(path):
        with Project.open(path) as opened:
            return bool(backups.gone_back(opened))

    assert not has_gone_back(path)
    assert not has_gone_back(copy)
    backups.restore(first, path).replace(path)
    assert not has_gone_back(path)
    assert backups.list_backups(path)[0].lasting


def test_a_damaged_model_is_noticed_and_pushes_out_no_sound_backup(project, model):
    id = project.models.add(model, "Small", {})
    sound = note_and_back_up(project, "sound")
    with project.transaction() as db:
        (data,) = db.execute("SELECT data FROM model_parts").fetchone()
        middle = len(data) // 2
        db.execute(
            "UPDATE model_parts SET data = ?", (data[:middle] + b"?!?!" + data[middle + 4 :],)
        )
    for number in range(7):
        with pytest.raises(WorkbenchError, match=r"“Small”.* is damaged"):
            note_and_back_up(project, number)
    assert notes(project.path) == [6, 5, 4, 3, 2, "sound"]
    with Project.open(backups.restore(sound, project.path)) as restored:
        assert restored.models.load(id).trained_on == model.trained_on
